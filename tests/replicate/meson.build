test_programs += {'replicate': {
  'sources': files('crowd.c', 'budget_test.c', 'converge_test.c', 'deferred_test.c', 'interest_test.c', 'malformed_test.c', 'rig.c', 'smooth_test.c'),
  'dependencies': [replicate_dep, client_core_dep, posix_dep],
}}
