replicate_library = static_library('replicate', files(
  'acks.c',
  'backlog.c',
  'bodies.c',
  'checks.c',
  'codes.c',
  'describe.c',
  'edits.c',
  'grid.c',
  'interest.c',
  'join.c',
  'known.c',
  'meshes.c',
  'remotes.c',
  'replicator.c',
  'snapshot.c',
), dependencies: proto_dep)
replicate_dep = declare_dependency(link_with: replicate_library, dependencies: proto_dep)
