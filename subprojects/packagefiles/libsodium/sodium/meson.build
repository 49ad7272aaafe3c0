# sodium.h includes it as sodium/version.h.
configure_file(input: '../src/libsodium/include/sodium/version.h.in', output: 'version.h', configuration: {
  'VERSION': meson.project_version(), 'SODIUM_LIBRARY_VERSION_MAJOR': 10, 'SODIUM_LIBRARY_VERSION_MINOR': 3,
  'SODIUM_LIBRARY_MINIMAL_DEF': '#define SODIUM_LIBRARY_MINIMAL 1'})
