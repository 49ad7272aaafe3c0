project('tumble', 'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'debug=true', 'warning_level=2', 'b_lundef=false',
    'wrap_mode=nofallback'])

cc = meson.get_compiler('c')
# The same bits on every machine: no fused multiply-add, and none of -ffast-math or -march=native.
add_project_arguments('-ffp-contract=off', '-fno-math-errno', '-D_POSIX_C_SOURCE=200809L',
  '-Werror=switch', '-Wshadow', '-Wno-missing-field-initializers', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
  '-DTUMBLE_VERSION="@0@"'.format(meson.project_version()), language: 'c')
if cc.get_id() == 'gcc'
  # Messages are cut to their buffers on purpose. Libraries are position-independent, and GCC would otherwise inline
  # none of their own public functions.
  add_project_arguments('-Wno-format-truncation', '-fno-semantic-interposition', language: 'c')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all', '-gline-tables-only',
    '-Wno-unknown-warning-option', '-Wno-unused-command-line-argument',
    '-fsanitize-coverage-ignorelist=' + meson.current_source_dir() / 'tests/fuzz/unguided.txt', language: 'c')
endif
root = include_directories('.')

subdir('base')
subdir('physics')
subdir('world')
subdir('proto')
subdir('net')
subdir('script')
subdir('client')
if host_machine.system() == 'emscripten'
  subdir('sdk/js/wasm')
endif
if host_machine.system() == 'emscripten' or get_option('world_hash')
  foreach folder : ['server/game', 'server/worldfile', 'server/data', 'server/script', 'server/sim', 'tests/wasm']
    subdir(folder)
  endforeach
  subdir_done()
endif
if get_option('godot_interface') != ''
  subdir('sdk/godot/extension')
endif
if not get_option('server')
  subdir_done()
endif
subdir('server')
subdir('apps/cli')

tumbled = executable('tumbled', tumbled_sources, dependencies: daemon_dep, install: true)
tumble = executable('tumble', tumble_sources, dependencies: tumble_dependencies, install: true)
subdir('deploy')

executable('motion-codes', 'tools/motion_codes.c', dependencies: [sim_dep, replicate_dep, client_dep],
  build_by_default: false)

executable('example-client', 'examples/c/client.c', include_directories: 'client', link_with: client_shared,
  build_by_default: false)
executable('rollback-costs', 'tools/bench/rollback_costs.c', dependencies: [match_dep, client_core_dep],
  build_by_default: false)
executable('data-costs', 'tools/bench/data_costs.c', dependencies: match_dep, build_by_default: false)
executable('step-costs', 'tools/bench/step_costs.c', dependencies: sim_dep, build_by_default: false)
executable('transport-costs', 'tools/bench/transport_costs.c', dependencies: udp_dep, build_by_default: false)
executable('path-costs', 'tools/bench/path_costs.c', dependencies: sim_dep, build_by_default: false)
executable('replication-costs', 'tools/bench/replication_costs.c', dependencies: [sim_dep, replicate_dep],
  build_by_default: false)
# Never built natively. It gives the linter the flags for the sources that only WebAssembly uses.
static_library('wasm-lint', 'sdk/js/wasm/entry.c', 'tests/wasm/hash.c', 'server/worldfile/no_png.c',
  dependencies: [client_core_dep, sim_dep],
  c_args: '-Wno-attributes', build_by_default: false)

subdir('tests')
subdir('tests/fuzz')
