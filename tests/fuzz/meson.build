# NAME.c becomes the program tests/fuzz/fuzz-NAME. Outside tools/fuzz it is only compiled, for the linters.
fuzz_targets = {
  'client': [match_dep, client_core_dep],
  'data': [data_values_dep],
  'datagrams': [udp_dep],
  'server': [match_dep, client_core_dep],
  'keys': [world_dep],
  'obj': [worldfile_dep],
  'pictures': [worldfile_dep],
  'recording': [recording_dep],
  'source_map': [worldfile_dep],
  'world': [sim_dep],
}
if with_web
  fuzz_targets += {'hub': [carriers_dep], 'web_requests': [web_dep]}
endif

fuzz_frame = static_library('fuzz-frame', 'frame.c', dependencies: base_dep, build_by_default: false)
fuzzers = []
foreach name, dependencies : fuzz_targets
  arguments = ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())]
  if get_option('fuzz')
    fuzzers += executable('fuzz-' + name, name + '.c', dependencies: dependencies, link_whole: fuzz_frame,
      c_args: arguments, link_args: '-fsanitize=fuzzer', build_by_default: false)
  else
    fuzzers += static_library('fuzz-' + name, name + '.c', dependencies: dependencies, c_args: arguments,
      build_by_default: false)
  endif
endforeach
alias_target('fuzzers', fuzzers)
