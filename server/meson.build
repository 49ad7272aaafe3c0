subdir('game')
subdir('script')
subdir('worldfile')
subdir('sim')
