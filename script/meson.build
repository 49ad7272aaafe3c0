lua_dep = dependency('lua5.4', 'lua-5.4', 'lua', version: ['>= 5.4', '< 5.5'],
  required: get_option('server') ? true : get_option('client_lua'))
if not lua_dep.found()
  subdir_done()
endif

sandbox_library = static_library('sandbox', files(
  'sandbox/api.c',
  'sandbox/budget.c',
  'sandbox/cframe.c',
  'sandbox/color.c',
  'sandbox/heap.c',
  'sandbox/library.c',
  'sandbox/maths.c',
  'sandbox/order.c',
  'sandbox/patterns.c',
  'sandbox/sandbox.c',
  'sandbox/signal.c',
  'sandbox/tables.c',
  'sandbox/task.c',
  'sandbox/threads.c',
  'sandbox/vector.c',
), dependencies: [base_dep, lua_dep])
sandbox_dep = declare_dependency(link_with: sandbox_library, dependencies: [base_dep, lua_dep])

bindings_library = static_library('bindings', files(
  'advice.c',
  'character_api.c',
  'globals.c',
  'instance_api.c',
  'objects.c',
  'part_api.c',
  'players_api.c',
  'query_api.c',
  'runs.c',
  'runtime.c',
  'terrain_api.c',
  'values.c',
), dependencies: [world_dep, sandbox_dep])
bindings_dep = declare_dependency(link_with: bindings_library, dependencies: [world_dep, sandbox_dep])
