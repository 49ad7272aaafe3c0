test_programs += {'collide': {
  'sources': files('contact_test.c', 'oracle.c', 'pairs_test.c', 'surface_test.c'),
  'dependencies': [physics_dep],
}}
