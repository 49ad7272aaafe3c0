test_programs += {'base': {
  'sources': files('containers_test.c', 'jobs_test.c', 'maths_test.c', 'words_test.c'),
  'dependencies': [posix_dep],
}}
