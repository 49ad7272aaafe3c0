install_subdir('../configs', install_dir: get_option('datadir') / 'tumble', strip_directory: true)
install_subdir('../docs', install_dir: get_option('datadir') / 'doc/tumble', strip_directory: true)
install_subdir('.', install_dir: get_option('datadir') / 'tumble/deploy', strip_directory: true,
  exclude_files: ['meson.build', 'tumbled.service'])
install_data('tumbled.service', install_dir: 'lib/systemd/system')

if meson.can_run_host_binaries()
  foreach name, program : {'tumble': tumble, 'tumbled': tumbled}
    custom_target(output: name + '.1', command: [find_program('../tools/man_page.py'), program], capture: true,
      install: true, install_dir: get_option('mandir') / 'man1')
  endforeach
endif

# The page, if tools/build-web has put one in this build folder.
meson.add_install_script(find_program('sh'), '-c', '[ ! -d "$MESON_BUILD_ROOT/web" ] || cp -r "$MESON_BUILD_ROOT/web" "$DESTDIR$0"',
  get_option('prefix') / get_option('datadir') / 'tumble')
