test_programs += {'script': {
  'sources': files('easing_test.c', 'library_test.c', 'remote_test.c', 'served.c'),
  'dependencies': [host_dep, client_dep],
}}
