footage_dependencies = [sim_dep, replicate_dep, dependency('libzstd')]
footage_library = static_library('footage', files(
  'convert.c',
  'key_frame.c',
  'spectator.c',
  'stream_state.c',
), dependencies: footage_dependencies)
footage_dep = declare_dependency(link_with: footage_library, dependencies: footage_dependencies)
