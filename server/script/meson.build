script_uses = [game_dep, bindings_dep, worldfile_dep, data_values_dep]
script_library = static_library('script', files(
  'api_list.c',
  'character_api.c',
  'console.c',
  'data_requests.c',
  'data_store_api.c',
  'data_values.c',
  'game_api.c',
  'http_api.c',
  'join_api.c',
  'json_api.c',
  'part_events.c',
  'player_data.c',
  'players_api.c',
  'remote_api.c',
  'remote_function_api.c',
  'scripts.c',
  'local_only.c',
  'tool_api.c',
), has_threads ? files('watchdog.c') : [], dependencies: script_uses)
script_dep = declare_dependency(link_with: script_library, dependencies: script_uses)
