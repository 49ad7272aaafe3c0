test_programs += {'match': {'sources': files('remote_queue_test.c', 'sessions_test.c'), 'dependencies': [match_dep]}}
