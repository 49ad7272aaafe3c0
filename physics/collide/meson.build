collide_sources = files(
  'shape.c',
)
