client_library = static_library('client', files(
  'checks.c',
  'colliders.c',
  'connection.c',
  'core.c',
  'play.c',
  'poses.c',
  'prediction.c',
  'queries.c',
  'remotes.c',
  'replica.c',
  'snapshot.c',
  'timeline.c',
  'track.c',
), dependencies: [proto_dep, net_dep])
client_dep = declare_dependency(link_with: client_library, dependencies: [proto_dep, net_dep])

# What games link. It exports the functions of tumble_client.h and nothing else.
shared_library('tumble-client', link_whole: client_library, dependencies: [proto_dep, net_dep],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', link_depends: 'exports.map',
  version: meson.project_version(), soversion: 0, install: true)
install_headers('tumble_client.h')
