cjson_dep = dependency('libcjson')
worldfile_library = static_library('worldfile', files('load.c'), dependencies: [world_dep, cjson_dep])
worldfile_dep = declare_dependency(link_with: worldfile_library, dependencies: [world_dep, cjson_dep])
