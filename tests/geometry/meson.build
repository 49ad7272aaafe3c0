test_programs += {'geometry': {
  'sources': files('hull_test.c', 'shape_test.c', 'surface_test.c', 'tree_test.c'),
  'dependencies': [physics_dep],
}}
