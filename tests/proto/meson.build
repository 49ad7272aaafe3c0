test_programs += {'proto': {'sources': files('coding_test.c', 'vectors_test.c'), 'dependencies': [proto_dep]}}
