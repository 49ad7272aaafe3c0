tumble_sources = files(
  'bot_play.c',
  'bots.c',
  'bots_plots.c',
  'bots_report.c',
  'bridge.c',
  'check.c',
  'credentials.c',
  'ctl.c',
  'ctl_call.c',
  'ctl_output.c',
  'import/art.c',
  'import/command.c',
  'import/extras.c',
  'import/files.c',
  'import/geometry.c',
  'import/gltf_check.c',
  'import/node_names.c',
  'import/nodes.c',
  'import/objects.c',
  'import/parts.c',
  'import/primitives.c',
  'import/report.c',
  'import/rigs.c',
  'import/scene.c',
  'input_file.c',
  'json_lines.c',
  'main.c',
  'new.c',
  'replay.c',
  'replay_server.c',
  'replay_show.c',
  'schema.c',
  'schema_json.c',
  'schema_lua.c',
  'schema_reference.c',
  'schema_typescript.c',
  'schema_values.c',
  'schema_world.c',
  'sim.c',
  'sim_output.c',
  'test.c',
  'test_report.c',
  'token.c',
  'view.c',
  'watch.c',
  'watch_output.c',
  with_web ? 'web_dial.c' : 'no_web_dial.c',
)
templates = []
foreach name : '''gitignore luarc.json main.lua coin.test.lua main.ts coin.test.ts package.json tsconfig.json server.json
    no-promises.cjs world.json index.html play.js'''.split()
  templates += files('templates' / name)
endforeach
tumble_sources += custom_target(output: 'templates.c', input: templates, capture: true,
  command: [find_program('../../tools/embed_templates.py'), '@INPUT@'])
tumble_dependencies = [daemon_dep, testing_dep, client_dep,
  dependency('assimp', version: '>= 5.2', include_type: 'system')]
if with_web
  static_library('no-web-dial', 'no_web_dial.c', dependencies: base_dep, build_by_default: false) # for the linters
endif
