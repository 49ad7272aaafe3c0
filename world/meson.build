world_library = static_library('world', files(
  'assembly.c',
  'attributes.c',
  'classes/collision_group.c',
  'classes/containers.c',
  'classes/list.c',
  'classes/part.c',
  'classes/player.c',
  'classes/script.c',
  'path.c',
  'properties.c',
  'schema.c',
  'strings.c',
  'tree.c',
  'value.c',
  'world.c',
), dependencies: physics_dep)
world_dep = declare_dependency(link_with: world_library, dependencies: physics_dep)
