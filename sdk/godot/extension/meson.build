godot_methods = custom_target(output: 'generated.c', command: find_program('../../../tools/godot_bindings.py'),
  capture: true, depend_files: '../../../client/tumble_client.h')
# The client's own copy of base is hidden inside its object.
shared_module('tumble-godot', 'batches.c', 'methods.c', 'register.c', 'variants.c', godot_methods, client_object,
  c_args: ['-isystem', get_option('godot_interface')], dependencies: [base_dep, client_requires],
  link_args: client_system_libraries, gnu_symbol_visibility: 'hidden')
