if get_option('lua_source') != ''
  lua_files = []
  foreach name : '''api auxlib baselib code corolib ctype dblib debug do dump func gc lex mathlib mem object opcodes parser
    state string strlib table tablib tm undump utf8lib vm zio'''.split()
    lua_files += get_option('lua_source') / 'l' + name + '.c'
  endforeach
  lua_dep = declare_dependency(compile_args: '-I' + get_option('lua_source'),
    link_with: static_library('lua', lua_files, c_args: '-w'))
else
  lua_dep = dependency('lua5.4', 'lua-5.4', 'lua', version: ['>= 5.4', '< 5.5'],
    required: get_option('server') ? true : get_option('client_lua'))
endif
if not lua_dep.found()
  subdir_done()
endif

sandbox_library = static_library('sandbox', files(
  'sandbox/api.c',
  'sandbox/budget.c',
  'sandbox/cframe.c',
  'sandbox/collector.c',
  'sandbox/color.c',
  'sandbox/costs.c',
  'sandbox/environment.c',
  'sandbox/heap.c',
  'sandbox/library.c',
  'sandbox/maths.c',
  'sandbox/next.c',
  'sandbox/order.c',
  'sandbox/patterns.c',
  'sandbox/sandbox.c',
  'sandbox/show.c',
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
  'lines.c',
  'modules.c',
  'objects.c',
  'part_api.c',
  'players_api.c',
  'prediction_keys.c',
  'query_api.c',
  'runs.c',
  'runtime.c',
  'tags_api.c',
  'easing.c',
  'orphans.c',
  'remote_values.c',
  'tween_api.c',
  'tweens.c',
  'animation_api.c',
  'terrain_api.c',
  'values.c',
), dependencies: [world_dep, sandbox_dep])
bindings_dep = declare_dependency(link_with: bindings_library, dependencies: [world_dep, sandbox_dep])
