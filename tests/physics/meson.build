test_programs += {'physics': {
  'sources': files('bodies_test.c', 'busy.c', 'edits_test.c', 'passive.c', 'passive_test.c', 'scene.c', 'step_test.c'),
  # step_test.c counts allocations.
  'dependencies': [physics_dep, posix_dep, declare_dependency(link_args: '-Wl,--wrap=calloc,--wrap=realloc')],
}}

executable('races', 'busy.c', 'races.c', 'scene.c', '../replicate/crowd.c', dependencies: [replicate_dep, posix_dep],
  build_by_default: false)
executable('passive', 'passive.c', 'passive_main.c', 'scene.c', dependencies: [physics_dep, posix_dep],
  build_by_default: false)
