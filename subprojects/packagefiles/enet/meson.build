project('enet', 'c', version: '1.3.18', default_options: ['warning_level=0', 'c_std=gnu11'])

# Linux and macOS have all that ENet's own build asks about.
features = []
foreach name : host_machine.system() == 'windows' ? [] : ['FCNTL', 'POLL', 'GETADDRINFO', 'GETNAMEINFO', 'INET_PTON',
  'INET_NTOP', 'MSGHDR_FLAGS', 'SOCKLEN_T']
  features += '-DHAS_@0@=1'.format(name)
endforeach
headers = include_directories('include', is_system: true)
enet_dep = declare_dependency(include_directories: headers,
  link_with: static_library('enet', 'callbacks.c', 'compress.c', 'host.c', 'list.c', 'packet.c', 'peer.c', 'protocol.c',
    'unix.c', 'win32.c', c_args: features, include_directories: headers))
