tumble_sources = files(
  'tumble/check.c',
  'tumble/json_lines.c',
  'tumble/main.c',
  'tumble/sim.c',
)
tumble_dependencies = [sim_dep]
