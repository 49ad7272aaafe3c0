enet_dep = dependency('libenet')
sodium_dep = dependency('libsodium')
net_library = static_library('net', files(
  'address.c',
  'batch.c',
  'cipher.c',
  'drops.c',
  'gate.c',
  'incoming.c',
  'knocker.c',
  'link.c',
  'outgoing.c',
  'peers.c',
  'relay.c',
  'spent.c',
  'token.c',
  'transport.c',
), dependencies: [base_dep, enet_dep, sodium_dep])
net_dep = declare_dependency(link_with: net_library, dependencies: [base_dep, enet_dep, sodium_dep])
