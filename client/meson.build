with_lua = lua_dep.found() and not get_option('client_lua').disabled()
client_modules = with_lua ? files('predict/modules.c', 'predict/provisional.c', 'local/local_scripts.c',
  'local/local_api.c', 'local/stage.c') : files('predict/no_modules.c', 'local/no_local_scripts.c')
client_uses = [proto_dep, net_dep] + (with_lua ? [bindings_dep] : [])

# It needs neither ENet nor libsodium.
client_core_library = static_library('client-core', files(
  'api/connection.c',
  'api/guard.c',
  'api/meshes.c',
  'api/messages.c',
  'api/poses.c',
  'api/queries.c',
  'api/raycast.c',
  'api/rigs.c',
  'local/controls.c',
  'replica/publish.c',
  'present/motors.c',
  'api/remotes.c',
  'predict/claims.c',
  'calls.c',
  'predict/corrections.c',
  'predict/inputs.c',
  'predict/owned.c',
  'predict/prediction.c',
  'predict/scene.c',
  'present/overrides.c',
  'present/smoothing.c',
  'present/timeline.c',
  'replica/checks.c',
  'replica/collider_poses.c',
  'replica/colliders.c',
  'replica/meshes.c',
  'replica/replica.c',
  'replica/snapshot.c',
  'replica/track.c',
  'values.c',
), client_modules, dependencies: client_uses)
client_core_dep = declare_dependency(link_with: client_core_library, dependencies: client_uses)
if host_machine.system() == 'emscripten'
  subdir_done()
endif
client_library = static_library('client', 'api/connect.c', 'api/lookup.c', dependencies: [client_core_dep, udp_dep, threads_dep])
client_dep = declare_dependency(link_with: client_library, dependencies: [client_core_dep, udp_dep, threads_dep])
if with_lua
  static_library('no-modules', 'predict/no_modules.c', 'local/no_local_scripts.c', dependencies: proto_dep,
    build_by_default: false) # for the linters
endif

# ---- What games link. Both forms expose the functions of tumble_client.h and nothing else. ----

# Each before those that it uses.
client_parts = [client_library, client_core_library] + (with_lua ? [bindings_library, sandbox_library] : [])
client_parts += [proto_library, udp_library, admission_library, net_library, world_library, physics_library, base_library]
client_requires = [enet_dep, sodium_dep] + (with_lua ? [lua_dep] : [])
client_system_libraries = host_machine.system() == 'windows' ? ['-lws2_32', '-lwinmm'] : ['-lm']
client_system_libraries += '-pthread'
# api/lookup.c says why.
client_link_args = client_system_libraries + (host_machine.system() == 'linux' ? ['-Wl,-z,nodelete'] : [])
header_tool = find_program('../tools/client_header.py')
# Left to itself, a DLL would also export what it takes from static libraries.
client_exports = host_machine.system() != 'windows' ? {} : {'vs_module_defs': custom_target(output: 'tumble-client.def',
  command: [header_tool, 'def'], capture: true, depend_files: 'tumble_client.h')}

# Zig cannot join objects into one. tools/pack-sdks hides the inner symbols by their visibility, and needs no static form.
if cc.get_linker_id() == 'ld.zigcc'
  client_linked = declare_dependency(link_whole: [client_library, client_core_library], dependencies: client_dep)
  client_shared = shared_library('tumble-client', dependencies: client_linked, link_language: 'c',
    link_args: client_link_args, kwargs: client_exports)
  subdir_done()
endif

client_object = custom_target(output: 'tumble-client.o', input: client_parts, depend_files: 'tumble_client.h',
  command: [find_program('../tools/client_object.py'), '--output', '@OUTPUT@', '--libraries', '@INPUT@',
    '--prefix=' + (cc.symbols_have_underscore_prefix() ? '_' : ''),
    host_machine.system() == 'darwin' ? [] : ['--objcopy', find_program('objcopy')], '--', cc.cmd_array(),
    # Otherwise link-time optimisation would be left to the game's linker, which would see every symbol again.
    cc.get_id() == 'gcc' ? ['-flinker-output=nolto-rel'] : []])
client_linked = declare_dependency(sources: client_object, dependencies: client_requires)
client_shared = shared_library('tumble-client', dependencies: client_linked, link_language: 'c',
  link_args: client_link_args, version: meson.project_version(), soversion: 0, kwargs: client_exports,
  install: true)
static_library('tumble-client', client_object, link_language: 'c', install: true)

install_headers('tumble_client.h')
custom_target(output: 'tumble_client_ffi.h', command: [header_tool, 'ffi'], capture: true,
  depend_files: 'tumble_client.h', install: true, install_dir: get_option('includedir'))
install_subdir('../examples', install_dir: get_option('datadir') / 'doc/tumble')
install_subdir('../sdk/love', install_dir: get_option('datadir') / 'doc/tumble/examples',
  exclude_files: 'tumble_client_ffi.h')
import('pkgconfig').generate(name: 'tumble-client', description: 'Joins a Tumble server and keeps a copy of its world',
  libraries: client_shared, requires_private: client_requires, libraries_private: client_system_libraries)
