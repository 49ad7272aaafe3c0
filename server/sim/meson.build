sim_library = static_library('sim', files('hash.c', 'sim.c'), dependencies: [worldfile_dep, posix_dep])
sim_dep = declare_dependency(link_with: sim_library, dependencies: [worldfile_dep, posix_dep])
