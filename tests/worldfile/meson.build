test_programs += {'worldfile': {
  'sources': files('json_test.c', 'project_test.c'),
  'dependencies': [worldfile_dep],
}}
