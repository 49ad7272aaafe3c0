test_programs += {'geometry': {
  'sources': files('tree_test.c'),
  'dependencies': [physics_dep],
}}
