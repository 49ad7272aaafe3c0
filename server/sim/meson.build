sim_uses = [script_dep, worldfile_dep, proto_dep, posix_dep]
sim_library = static_library('sim', files(
  'hash.c',
  'hull_cache.c',
  'input.c',
  'level_reload.c',
  'script_files.c',
  'sim.c',
), dependencies: sim_uses)
sim_dep = declare_dependency(link_with: sim_library, dependencies: sim_uses)
