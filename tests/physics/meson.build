test_programs += {'physics': {
  'sources': files('bodies_test.c', 'edits_test.c', 'scene.c', 'step_test.c'),
  # step_test.c counts allocations.
  'dependencies': [physics_dep, posix_dep, declare_dependency(link_args: '-Wl,--wrap=calloc,--wrap=realloc')],
}}
