test_programs += {'net': {
  'sources': [files('address_test.c', 'cipher_test.c', 'screen_test.c'), with_web ? files('web_test.c') : []],
  'dependencies': [udp_dep, carriers_dep],
}}
