# What every transport shares, and the one that needs no library.
net_library = static_library('net', files(
  'address.c',
  'drops.c',
  'simulated/link.c',
  'simulated/simulated.c',
  'web/channel.c',
  'web/dialer.c',
), dependencies: base_dep)
net_dep = declare_dependency(link_with: net_library, dependencies: base_dep)
if host_machine.system() == 'emscripten'
  subdir_done()
endif

sodium_dep = dependency('libsodium')
admission_library = static_library('admission',
  files('admission/admission.c', 'admission/guest.c', 'admission/spent.c', 'admission/token.c'), dependencies: [net_dep, sodium_dep])
admission_dep = declare_dependency(link_with: admission_library, dependencies: [net_dep, sodium_dep])

# enet/internals.h says why there is an upper bound.
enet_dep = dependency('libenet', version: ['>= 1.3.13', '< 1.4'])
udp_library = static_library('udp', files(
  'enet/batch.c',
  'enet/cipher.c',
  'enet/client_handshake.c',
  'enet/incoming.c',
  'enet/ipv6.c',
  'enet/outbox.c',
  'enet/outgoing.c',
  'enet/peers.c',
  'enet/relay.c',
  'enet/server_handshake.c',
  'enet/socket.c',
  'enet/udp.c',
), dependencies: [admission_dep, enet_dep, threads_dep])
udp_dep = declare_dependency(link_with: udp_library, dependencies: [admission_dep, enet_dep, threads_dep])

web_option = get_option('server') ? get_option('web') : false
web_uses = [dependency('gnutls', required: web_option), dependency('usrsctp', required: web_option),
  dependency('zlib', required: web_option), cc.find_library('wslay', required: web_option, has_headers: 'wslay/wslay.h')]
with_web = web_uses[0].found() and web_uses[1].found() and web_uses[2].found() and web_uses[3].found()
carriers_dep = admission_dep
if with_web and get_option('server')
  carriers_library = static_library('carriers', files(
    'web/hub.c',
    'webrtc/datagrams.c',
    'webrtc/dtls.c',
    'webrtc/sctp.c',
    'webrtc/stun.c',
    'webrtc/webrtc.c',
    'websocket/websocket.c',
  ), dependencies: [admission_dep, web_uses])
  carriers_dep = declare_dependency(link_with: carriers_library, dependencies: [admission_dep, web_uses])
endif
