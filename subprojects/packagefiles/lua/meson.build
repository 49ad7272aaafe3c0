project('lua', 'c', version: '5.4.4', default_options: ['warning_level=0'])

sources = []
# The sandbox has no use for the libraries io, os and package.
foreach name : '''api auxlib baselib code corolib ctype dblib debug do dump func gc lex mathlib mem object opcodes parser
  state string strlib table tablib tm undump utf8lib vm zio'''.split()
  sources += 'src/l' + name + '.c'
endforeach
# With POSIX it uses _longjmp, which leaves the signal mask alone. On macOS the plain one makes a system call.
posix = host_machine.system() == 'windows' ? [] : ['-DLUA_USE_POSIX']
lua_dep = declare_dependency(include_directories: include_directories('src', is_system: true),
  link_with: static_library('lua', sources, c_args: posix + ['-ffp-contract=off']))
