game_library = static_library('game', files(
  'character_touches.c', 'characters.c', 'jostling.c', 'life.c',
  'ragdoll.c',
  'tools.c', 'rewind.c',
  'move_bounds.c', 'referee.c', 'scene.c',
  'paths/graph.c', 'paths/jumps.c', 'paths/planner.c', 'paths/search.c', 'paths/steering.c', 'paths/survey.c', 'paths/walks.c',
  'events.c', 'explosions.c', 'fallen.c', 'nearest_owner.c', 'players.c',
), dependencies: world_dep)
game_dep = declare_dependency(link_with: game_library, dependencies: world_dep)
