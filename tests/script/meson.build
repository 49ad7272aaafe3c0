test_programs += {'script': {
  'sources': files('easing_test.c', 'library_test.c'),
  'dependencies': [sim_dep],
}}
