test_programs += {'world': {
  'sources': files('assembly_test.c', 'edits_test.c', 'events_test.c', 'tree_test.c'),
  'dependencies': [game_dep],
}}
