subdir('collide')
physics_sources = collide_sources + files(
  'dynamics/body.c',
  'dynamics/boxes.c',
  'dynamics/collider.c',
  'dynamics/mass.c',
  'dynamics/step.c',
  'dynamics/world.c',
  'query.c',
)
physics_library = static_library('tumble-physics', physics_sources, dependencies: base_dep)
physics_dep = declare_dependency(link_with: physics_library, dependencies: base_dep)
