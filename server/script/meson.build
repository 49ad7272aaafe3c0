script_library = static_library('script', files(
  'api_list.c',
  'character_api.c',
  'console.c',
  'game_api.c',
  'http_api.c',
  'json_api.c',
  'part_events.c',
  'players_api.c',
  'remote_api.c',
  'scripts.c',
  'tween_api.c',
), dependencies: [game_dep, bindings_dep])
script_dep = declare_dependency(link_with: script_library, dependencies: [game_dep, bindings_dep])
