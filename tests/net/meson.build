test_programs += {'net': {'sources': files('cipher_test.c', 'screen_test.c'), 'dependencies': [net_dep]}}
