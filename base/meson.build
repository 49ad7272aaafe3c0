base_library = static_library('base', files(
  'arena.c',
  'block_set.c',
  'clock.c',
  'error.c',
  'flags.c',
  'ids.c',
  'map.c',
  'maths.c',
  'memory.c',
  'rotation.c',
  'sort.c',
  'suggest.c',
  'tally.c',
), include_directories: root)
base_dep = declare_dependency(link_with: base_library, include_directories: root,
  dependencies: cc.find_library('m', required: false))

# Apart from the rest, so that the client library needs nothing that Windows lacks.
has_threads = host_machine.system() != 'emscripten'
threads_dep = has_threads ? dependency('threads') : []
threaded_files = has_threads ? files('job_pool.c', 'log_queue.c') : []
posix_library = static_library('base-posix', files(
  'installed.c',
  'json/check.c',
  'json/tree.c',
  'json/walk.c',
  'json/writer.c',
  'log.c',
), threaded_files,
  c_args: '-DDATA_FOLDER="@0@"'.format(get_option('datadir')), build_by_default: false,
  dependencies: [base_dep, threads_dep])
posix_dep = declare_dependency(link_with: posix_library, dependencies: [base_dep, threads_dep])
