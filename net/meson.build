enet_dep = dependency('libenet')
net_library = static_library('net', files('address.c', 'link.c', 'relay.c', 'transport.c'),
  dependencies: [base_dep, enet_dep])
net_dep = declare_dependency(link_with: net_library, dependencies: [base_dep, enet_dep])
