tumble_sources = files(
  'tumble/check.c',
  'tumble/json_lines.c',
  'tumble/main.c',
  'tumble/schema.c',
  'tumble/schema_json.c',
  'tumble/schema_reference.c',
  'tumble/schema_stubs.c',
  'tumble/sim.c',
)
tumble_dependencies = [sim_dep]
