sim_library = static_library('sim', files(
  'hash.c',
  'input.c',
  'script_files.c',
  'sim.c',
), dependencies: [script_dep, worldfile_dep, posix_dep])
sim_dep = declare_dependency(link_with: sim_library, dependencies: [script_dep, worldfile_dep, posix_dep])
