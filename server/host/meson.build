# `tumble ctl` needs only this.
admin_token_dep = declare_dependency(link_with: static_library('admin_token', 'admin_token.c', dependencies: sim_dep))

host_dependencies = [sim_dep, replicate_dep, net_dep, admin_token_dep, dependency('libcurl', version: '>= 7.68'),
  dependency('libuv'), dependency('libmicrohttpd')]
host_library = static_library('host', files(
  'admin.c',
  'agones.c',
  'arrivals.c',
  'census.c',
  'control.c',
  'control_save.c',
  'control_tree.c',
  'daemon.c',
  'drain.c',
  'http_client.c',
  'http_hosts.c',
  'listener.c',
  'keeper.c',
  'metrics.c',
  'owned_feed.c',
  'pacer.c',
  'pilot.c',
  'profile.c',
  'reloader.c',
  'routes.c',
  'sample_world.c',
  'script_http.c',
  'saver.c',
  'script_link.c',
  'sessions.c',
  'settings.c',
  'systemd.c',
), dependencies: host_dependencies, c_args: '-DDATA_FOLDER="@0@"'.format(get_option('datadir')))
host_dep = declare_dependency(link_with: host_library, dependencies: host_dependencies)
tumbled_sources = files('main.c')
