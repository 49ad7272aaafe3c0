sim_library = static_library('sim', files(
  'hash.c',
  'input.c',
  'recording/digest.c',
  'recording/events.c',
  'recording/fields.c',
  'recording/format.c',
  'recording/playback.c',
  'recording/recorder.c',
  'recording/spool.c',
  'script_files.c',
  'sim.c',
), dependencies: [script_dep, worldfile_dep, posix_dep])
sim_dep = declare_dependency(link_with: sim_library, dependencies: [script_dep, worldfile_dep, posix_dep])
