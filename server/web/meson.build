web_library = static_library('web', with_web ? files('art.c', 'files.c', 'guard.c', 'site.c', 'tls.c') : files('no_web.c'),
  dependencies: [carriers_dep, worldfile_dep, dependency('libmicrohttpd')])
web_dep = declare_dependency(link_with: web_library, dependencies: carriers_dep)
if with_web
  static_library('no-web', 'no_web.c', dependencies: base_dep, build_by_default: false) # for the linters
endif
