host_dependencies = [sim_dep, replicate_dep, net_dep, dependency('libuv'), dependency('libmicrohttpd')]
host_library = static_library('host', files(
  'admin.c',
  'arrivals.c',
  'census.c',
  'daemon.c',
  'listener.c',
  'metrics.c',
  'pacer.c',
  'pilot.c',
  'profile.c',
  'reloader.c',
  'routes.c',
  'script_link.c',
  'sessions.c',
  'settings.c',
), dependencies: host_dependencies)
host_dep = declare_dependency(link_with: host_library, dependencies: host_dependencies)
tumbled_sources = files('main.c')
