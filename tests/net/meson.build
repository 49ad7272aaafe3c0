test_programs += {'net': {
  'sources': [files('address_test.c', 'cipher_test.c', 'lookup_test.c', 'screen_test.c'),
    with_web ? files('web_test.c') : []],
  'dependencies': [client_dep, carriers_dep, declare_dependency(link_args: '-Wl,--wrap=getaddrinfo')],
}}
