test_programs += {'geometry': {
  'sources': files(
    'hull_test.c',
    'mesh_part_test.c',
    'query_test.c',
    'search_test.c',
    'shape_test.c',
    'surface_test.c',
    'terrain_test.c',
    'tree_test.c',
  ),
  'dependencies': [worldfile_dep],
}}
