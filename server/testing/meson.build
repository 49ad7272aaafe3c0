testing_library = static_library('testing', files(
  'client_api.c',
  'clients.c',
  'http_stubs.c',
  'offline.c',
  'test_api.c',
  'test_run.c',
), dependencies: match_dep)
testing_dep = declare_dependency(link_with: testing_library, dependencies: match_dep)
