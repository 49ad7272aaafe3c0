test_programs += {'players': {
  'sources': files('calls_test.c', 'controller.c', 'local_test.c', 'referee_test.c', 'riding_test.c', 'rigs_test.c', 'local_scripts_test.c',
    'frame_test.c', 'inputs_test.c', 'game.c', 'meshes_test.c', 'mover_test.c',
    'driving_test.c', 'owned_test.c', 'prediction_test.c', 'shared_test.c', 'shots_test.c'),
  'dependencies': [match_dep, client_core_dep, declare_dependency(compile_args: '-DCLIENT_LUA=' + with_lua.to_string('1', '0'))],
}}
