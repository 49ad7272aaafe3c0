base_library = static_library('base', files(
  'arena.c',
  'error.c',
  'flags.c',
  'ids.c',
  'map.c',
  'maths.c',
  'memory.c',
  'rotation.c',
  'sort.c',
  'suggest.c',
), include_directories: root)
base_dep = declare_dependency(link_with: base_library, include_directories: root,
  dependencies: cc.find_library('m', required: false))

# Apart from the rest, so that the client library needs nothing that Windows lacks.
posix_library = static_library('base-posix', files('clock.c', 'job_pool.c', 'log.c'), build_by_default: false,
  dependencies: [base_dep, dependency('threads')])
posix_dep = declare_dependency(link_with: posix_library, dependencies: [base_dep, dependency('threads')])
