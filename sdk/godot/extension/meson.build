godot_methods = custom_target(output: 'generated.c', command: find_program('../../../tools/godot_bindings.py'),
  capture: true, depend_files: '../../../client/tumble_client.h')
shared_library('tumble-godot', 'batches.c', 'methods.c', 'register.c', 'variants.c', godot_methods,
  c_args: ['-isystem', get_option('godot_interface')], dependencies: [base_dep, client_linked],
  link_args: client_link_args, gnu_symbol_visibility: 'hidden')
