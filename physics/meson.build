subdir('collide')

# One source, built once for any processor and once more for AVX2. Both have eight lanes and give the same bits.
wide_sources = files('wide/bodies.c', 'wide/contacts.c', 'wide/joints.c')
# With the fuzzers' instruments the kernels take minutes to build, and they decode nothing.
wide_arguments = get_option('fuzz') ? ['-fno-sanitize=all', '-g0', '-DWIDE_OUTLINED'] : ['-g1']
# GCC does not align Windows' stack for AVX.
with_avx2 = host_machine.cpu_family() == 'x86_64' and host_machine.system() != 'windows' and not get_option('fuzz')
# Where they are only a fallback, the portable ones are not worth the minute and more that -O3 spends on them.
fallback_options = with_avx2 and get_option('optimization') in ['2', '3'] ? ['optimization=1'] : []
wide_libraries = [static_library('wide-portable', wide_sources, dependencies: base_dep,
  c_args: ['-Wno-psabi', wide_arguments], override_options: fallback_options)]
physics_arguments = []
if with_avx2
  wide_libraries += static_library('wide-avx2', wide_sources, dependencies: base_dep, c_args: ['-mavx2', '-DWIDE_AVX2', '-g1'])
  physics_arguments += '-DHAVE_AVX2_KERNELS'
endif

physics_sources = collide_sources + files(
  'dynamics/body.c',
  'dynamics/boxes.c',
  'dynamics/collider.c',
  'dynamics/contacts.c',
  'dynamics/continuous.c',
  'dynamics/events.c',
  'dynamics/manifolds.c',
  'dynamics/mass.c',
  'dynamics/memory.c',
  'dynamics/pairs.c',
  'dynamics/seams.c',
  'dynamics/sleep.c',
  'dynamics/step.c',
  'dynamics/world.c',
  'placed.c',
  'query.c',
  'joints/joint.c',
  'solver/colors.c',
  'solver/islands.c',
  'solver/levels.c',
  'solver/motion.c',
  'solver/packing.c',
  'solver/task.c',
)
physics_library = static_library('tumble-physics', physics_sources, dependencies: base_dep, link_whole: wide_libraries,
  c_args: physics_arguments)
physics_dep = declare_dependency(link_with: physics_library, dependencies: base_dep)
