with_lua = lua_dep.found() and not get_option('client_lua').disabled()
client_logic = with_lua ? files('logic.c', 'provisional.c') : files('no_logic.c')
client_uses = [proto_dep, net_dep] + (with_lua ? [bindings_dep] : [])

client_library = static_library('client', files(
  'checks.c',
  'colliders.c',
  'connection.c',
  'core.c',
  'meshes.c',
  'lead.c',
  'local.c',
  'owned.c',
  'play.c',
  'poses.c',
  'prediction.c',
  'queries.c',
  'remotes.c',
  'replica.c',
  'scene.c',
  'shown.c',
  'snapshot.c',
  'timeline.c',
  'track.c',
  'twins.c',
), client_logic, dependencies: client_uses)
client_dep = declare_dependency(link_with: client_library, dependencies: client_uses)
if with_lua
  static_library('no-logic', 'no_logic.c', dependencies: proto_dep, build_by_default: false) # for the linters
endif

# ---- What games link. Both forms expose the functions of tumble_client.h and nothing else. ----

# Each before those that it uses.
client_parts = [client_library] + (with_lua ? [bindings_library, sandbox_library] : [])
client_parts += [proto_library, net_library, world_library, physics_library, base_library]
client_requires = [enet_dep, sodium_dep] + (with_lua ? [lua_dep] : [])
client_system_libraries = host_machine.system() == 'windows' ? ['-lws2_32', '-lwinmm'] : ['-lm']

client_object = custom_target(output: 'tumble-client.o', input: client_parts, depend_files: 'tumble_client.h',
  command: [find_program('../tools/client_object.py'), '--output', '@OUTPUT@', '--libraries', '@INPUT@',
    '--prefix=' + (cc.symbols_have_underscore_prefix() ? '_' : ''),
    host_machine.system() == 'darwin' ? [] : ['--objcopy', find_program('objcopy')], '--', cc.cmd_array(),
    # Otherwise link-time optimisation would be left to the game's linker, which would see every symbol again.
    cc.get_id() == 'gcc' ? ['-flinker-output=nolto-rel'] : []])
header_tool = find_program('../tools/client_header.py')
# Left to itself, a DLL would also export what it takes from static libraries.
client_exports = host_machine.system() != 'windows' ? {} : {'vs_module_defs': custom_target(output: 'tumble-client.def',
  command: [header_tool, 'def'], capture: true, depend_files: 'tumble_client.h')}
client_shared = shared_library('tumble-client', client_object, dependencies: client_requires, link_language: 'c',
  link_args: client_system_libraries, version: meson.project_version(), soversion: 0, kwargs: client_exports,
  install: true)
static_library('tumble-client', client_object, link_language: 'c', install: true)

install_headers('tumble_client.h')
custom_target(output: 'tumble_client_ffi.h', command: [header_tool, 'ffi'], capture: true,
  depend_files: 'tumble_client.h', install: true, install_dir: get_option('includedir'))
install_subdir('../examples', install_dir: get_option('datadir') / 'doc/tumble',
  exclude_files: 'love/tumble_client_ffi.h')
import('pkgconfig').generate(name: 'tumble-client', description: 'Joins a Tumble server and keeps a copy of its world',
  libraries: client_shared, requires_private: client_requires, libraries_private: client_system_libraries)
