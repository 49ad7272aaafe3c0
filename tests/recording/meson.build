test_programs += {'recording': {'sources': files('events_test.c', 'match_test.c'), 'dependencies': [sim_dep]}}
