test_programs += {'host': {'sources': files('pacer_test.c', 'sessions_test.c'), 'dependencies': [host_dep]}}
