collide_sources = files(
  'shape.c',
  'boxes.c',
  'collide.c',
  'convex.c',
  'general.c',
  'patch.c',
  'polytope.c',
  'reduce.c',
  'round.c',
  'simplex.c',
  'sweep.c',
)
