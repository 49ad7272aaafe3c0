test_programs += {'script': {
  'sources': files('allocation_test.c', 'easing_test.c', 'library_test.c', 'remote_test.c', 'served.c', 'simulated.c'),
  'dependencies': [daemon_dep, client_dep],
}}
