test_programs += {'data': {'sources': files('queue_test.c'), 'dependencies': [store_dep]}}
