# One source, built for any processor, for AVX2, and with twice the lanes for AVX-512. All give the same bits.
wide_sources = files('wide/bodies.c', 'wide/contacts.c', 'wide/joints.c')
# With the fuzzers' instruments the kernels take minutes to build, and they decode nothing.
wide_arguments = get_option('fuzz') ? ['-fno-sanitize=all', '-g0', '-DWIDE_OUTLINED'] : ['-g1']
# In a browser, the download counts for more than the solver's speed.
wide_arguments += host_machine.system() == 'emscripten' ? ['-DWIDE_OUTLINED'] : []
# GCC does not align Windows' stack for AVX.
with_avx2 = host_machine.cpu_family() == 'x86_64' and host_machine.system() != 'windows' and not get_option('fuzz')
wide_libraries = [static_library('wide-portable', wide_sources, dependencies: base_dep,
  c_args: ['-Wno-psabi', wide_arguments])]
physics_arguments = ['-DVALIDATE_STEPS=' + (get_option('b_sanitize') == 'none' ? 'false' : 'true')]
if with_avx2
  wide_libraries += static_library('wide-avx2', wide_sources, dependencies: base_dep, c_args: ['-mavx2', '-DWIDE_AVX2', '-g1'])
  physics_arguments += '-DHAVE_AVX2_KERNELS'
endif
# A client predicts too little to fill them.
if with_avx2 and get_option('server')
  wide_libraries += static_library('wide-avx512', wide_sources, dependencies: base_dep,
    c_args: ['-mavx512f', '-mavx512dq', '-mavx512vl', '-DWIDE_AVX512', '-g1'])
  physics_arguments += '-DHAVE_AVX512_KERNELS'
endif

physics_sources = files(
  'api/body.c',
  'api/collider.c',
  'api/joint.c',
  'api/placed.c',
  'api/query.c',
  'api/step.c',
  'api/warm_start.c',
  'api/world.c',
  'broadphase/fat_boxes.c',
  'broadphase/tree.c',
  'broadphase/tree_build.c',
  'broadphase/tree_search.c',
  'decompose/axes.c',
  'decompose/cut.c',
  'decompose/decompose.c',
  'decompose/rays.c',
  'decompose/voxels.c',
  'direct/contacts.c',
  'direct/direct.c',
  'direct/energy.c',
  'direct/interior.c',
  'direct/joints.c',
  'direct/matrix.c',
  'direct/newton.c',
  'direct/pivoting.c',
  'direct/rows.c',
  'direct/system.c',
  'dynamics/buoyancy.c',
  'dynamics/contacts.c',
  'dynamics/continuous.c',
  'dynamics/events.c',
  'dynamics/internal_edges.c',
  'dynamics/manifolds.c',
  'dynamics/mass.c',
  'dynamics/pairs.c',
  'dynamics/path.c',
  'dynamics/sleep.c',
  'dynamics/surfaces.c',
  'dynamics/validate.c',
  'joints/joint.c',
  'narrowphase/boxes.c',
  'narrowphase/collector.c',
  'narrowphase/collide.c',
  'narrowphase/convex.c',
  'narrowphase/cylinder.c',
  'narrowphase/epa.c',
  'narrowphase/general.c',
  'narrowphase/gjk.c',
  'narrowphase/patch.c',
  'narrowphase/reduce.c',
  'narrowphase/ridge.c',
  'narrowphase/round.c',
  'narrowphase/segment.c',
  'narrowphase/surface.c',
  'narrowphase/sweep.c',
  'narrowphase/triangle.c',
  'shapes/geometry.c',
  'shapes/height_field.c',
  'shapes/hull.c',
  'shapes/hull_set.c',
  'shapes/hull_shell.c',
  'shapes/immersion.c',
  'shapes/mesh.c',
  'shapes/shape.c',
  'shapes/shape_ray.c',
  'shapes/silhouette.c',
  'solver/audit.c',
  'solver/bounces.c',
  'solver/colors.c',
  'solver/integrate.c',
  'solver/island_costs.c',
  'solver/islands.c',
  'solver/motion.c',
  'solver/packing.c',
  'solver/spin.c',
  'solver/substeps.c',
  'solver/task.c',
  'wide/choice.c',
)
physics_library = static_library('tumble-physics', physics_sources, dependencies: base_dep, link_whole: wide_libraries,
  c_args: physics_arguments)
physics_dep = declare_dependency(link_with: physics_library, dependencies: base_dep)
