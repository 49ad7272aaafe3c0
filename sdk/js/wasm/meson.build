exports = ['_malloc', '_free', '_web_connect', '_web_open', '_web_receive', '_web_lose', '_web_leave', '_web_impair',
  '_core_write_remote']
foreach name : run_command(find_program('../../../tools/client_header.py'), 'def', check: true).stdout().split()
  # The first is no function, and the others are ENet's.
  if name not in ['EXPORTS', 'tumble_connect', 'tumble_follow', 'tumble_new_guest_secret']
    exports += '_' + name
  endif
endforeach
# It needs only a few WASI calls, and none of emscripten's JavaScript.
executable('tumble', 'entry.c', dependencies: client_core_dep, name_suffix: 'wasm',
  link_args: ['-sSTANDALONE_WASM', '--no-entry', '-sEXPORTED_FUNCTIONS=' + ','.join(exports)])
