is_wasm = host_machine.system() == 'emscripten'
worldfile_uses = [world_dep, posix_dep, is_wasm ? [] : dependency('libpng')]
worldfile_library = static_library('worldfile', files(
  'gltf.c',
  'image.c',
  'json_write.c',
  'level.c',
  'level_merge.c',
  'level_poses.c',
  'level_text.c',
  'load.c',
  'obj.c',
  'objects.c',
  is_wasm ? 'no_png.c' : 'png.c',
  'project.c',
  'project_files.c',
  'references.c',
  'resume.c',
  'save.c',
  'save_file.c',
  'source.c',
  'terrain_maps.c',
  'text.c',
  'values.c',
), dependencies: worldfile_uses)
worldfile_dep = declare_dependency(link_with: worldfile_library, dependencies: worldfile_uses)
