tumble_sources = files(
  'tumble/bot_play.c',
  'tumble/bots.c',
  'tumble/bots_plots.c',
  'tumble/bots_report.c',
  'tumble/check.c',
  'tumble/credentials.c',
  'tumble/ctl.c',
  'tumble/ctl_call.c',
  'tumble/input_file.c',
  'tumble/json_lines.c',
  'tumble/main.c',
  'tumble/new.c',
  'tumble/schema.c',
  'tumble/schema_json.c',
  'tumble/schema_reference.c',
  'tumble/schema_stubs.c',
  'tumble/sim.c',
  'tumble/token.c',
  'tumble/watch.c',
)
tumble_dependencies = [admin_token_dep, sim_dep, client_dep]
subdir('viewer')
