subdir('worldfile')
subdir('sim')
