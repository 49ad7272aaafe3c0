data_values_library = static_library('data-values', files('bans.c', 'value.c'), dependencies: [world_dep, posix_dep])
data_values_dep = declare_dependency(link_with: data_values_library, dependencies: [world_dep, posix_dep])
if not get_option('server')
  subdir_done()
endif

store_uses = [data_values_dep, dependency('threads'), dependency('libpq'), dependency('sqlite3', version: '>= 3.35')]
store_library = static_library('store', files(
  'backup.c',
  'database.c',
  'entries.c',
  'link.c',
  'postgres.c',
  'presence.c',
  'queue.c',
  'reports.c',
  'schema.c',
  'sqlite.c',
  'store.c',
  'users.c',
), dependencies: store_uses)
store_dep = declare_dependency(link_with: store_library, dependencies: store_uses)
