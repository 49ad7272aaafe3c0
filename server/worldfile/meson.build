worldfile_library = static_library('worldfile', files(
  'json_write.c',
  'load.c',
  'obj.c',
  'objects.c',
  'project.c',
  'project_files.c',
  'references.c',
  'resume.c',
  'save.c',
  'save_file.c',
  'source.c',
  'text.c',
  'values.c',
), dependencies: [world_dep, posix_dep])
worldfile_dep = declare_dependency(link_with: worldfile_library, dependencies: [world_dep, posix_dep])
