if host_machine.system() == 'emscripten'
  executable('hash', 'hash.c', dependencies: sim_dep, name_suffix: 'cjs', build_by_default: false,
    link_args: ['-sNODERAWFS', '-sEXIT_RUNTIME', '-sENVIRONMENT=node'])
else
  executable('hash', 'hash.c', dependencies: sim_dep)
endif
