test_programs += {'recording': {
  'sources': files('events_test.c', 'footage_test.c', 'match_test.c', '../replicate/rig.c'),
  'dependencies': [recording_dep, client_dep],
}}
