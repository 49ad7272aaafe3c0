proto_library = static_library('proto', files('check.c', 'delta.c', 'mesh.c', 'messages.c', 'motion.c', 'owned.c', 'play.c', 'prefix.c',
  'records.c', 'remote.c', 'wire.c'),
  dependencies: world_dep)
proto_dep = declare_dependency(link_with: proto_library, dependencies: world_dep)
