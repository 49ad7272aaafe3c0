criterion_dep = dependency('criterion', required: get_option('tests'))
if not criterion_dep.found()
  subdir_done()
endif

# Each folder adds `name: {'sources': ..., 'dependencies': ...}` and becomes the program tests/test-NAME.
test_programs = {}
subdir('base')
subdir('physics')
subdir('collide')
subdir('geometry')
subdir('daemon')
subdir('data')
subdir('match')
subdir('net')
subdir('players')
subdir('proto')
subdir('recording')
subdir('replicate')
subdir('script')
subdir('world')
subdir('worldfile')

foreach name, program : test_programs
  test(name, executable('test-' + name, program['sources'], dependencies: program['dependencies'] + [criterion_dep],
    c_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()), '-Wno-vla'],
    override_options: ['optimization=1'], build_by_default: false), timeout: 600)
endforeach

executable('starved-client', 'programs/starved_client.c', dependencies: client_dep, build_by_default: false,
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free')
# For the linter: tests/engines builds it for each system.
executable('walker', 'engines/walker.c', include_directories: '../client', link_with: client_shared, build_by_default: false)
