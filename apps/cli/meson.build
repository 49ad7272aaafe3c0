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
  'input_file.c',
  'json_lines.c',
  'main.c',
  'new.c',
  'replay.c',
  'replay_server.c',
  'replay_show.c',
  'schema.c',
  'schema_json.c',
  'schema_reference.c',
  'schema_stubs.c',
  'schema_values.c',
  'sim.c',
  'sim_output.c',
  'token.c',
  'view.c',
  'watch.c',
  'watch_output.c',
  with_web ? 'web_dial.c' : 'no_web_dial.c',
)
tumble_dependencies = [daemon_dep, client_dep]
if with_web
  static_library('no-web-dial', 'no_web_dial.c', dependencies: base_dep, build_by_default: false) # for the linters
endif
