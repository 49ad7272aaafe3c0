test_programs += {'daemon': {'sources': files('listener_test.c', 'log_test.c', 'overload_test.c', 'pacer_test.c'), 'dependencies': [daemon_dep]}}
