#include "physics/broadphase/bounds.h"
#include "tests/geometry/solids.h"

enum { SAMPLES = 120000 };

/* Mass, bounds and radii against points thrown at the shape's box. */
static void compare_measures(const PhysShape *shape, Random *random) {
    PhysMass mass = phys_shape_mass(shape);
    Pose pose = random_pose(random, 10);
    Vec3 axis = random_direction(random), sum = VEC3_ZERO;
    Aabb seen = BOUNDS_OF_NOTHING;
    double inside = 0, moment = 0, cell = 8.0 * shape->half.x * shape->half.y * shape->half.z / SAMPLES;
    float farthest = 0, size = vec3_length(shape->half);
    for (int i = 0; i < SAMPLES; i++) {
        Vec3 p = vec3_mul(shape->half, random_vec3(random, -1, 1));
        if (solid_depth(shape, p) > 0) continue;
        inside++;
        sum = vec3_add(sum, p);
        moment += vec3_length_squared(vec3_cross(vec3_sub(p, mass.center), axis));
        seen = bounds_with(seen, pose_apply(pose, p));
        farthest = max_f(farthest, vec3_length(p));
    }
    expect_near(mass.mass / (inside * cell), 1, 0.02);
    expect_vec3(mass.center, vec3_scale(sum, 1 / (float)inside), 0.01 * size);
    expect_near(vec3_dot(axis, mat3_apply(mass.inertia, axis)) / (moment * cell), 1, 0.03);
    Aabb bounds = phys_shape_bounds(shape, pose);
    expect(aabb_contains(aabb_grown(bounds, 1e-4f), seen) && aabb_contains(aabb_grown(seen, 0.12f * size), bounds));
    expect(farthest <= shape_outer_radius(shape) && shape_outer_radius(shape) < farthest + 0.12f * size);
    expect_near(shape_inner_radius(shape), -solid_depth(shape, mass.center), 1e-5);
}

Test(shape, measures_match_a_count_of_points_inside) {
    Random random = {3};
    for (int i = 0; i < 21; i++) {
        PhysShape shape = random_solid(&random, i % (PHYS_HULLS + 1));
        compare_measures(&shape, &random);
        phys_geometry_release(shape.geometry);
    }
}

static bool compare_ray(const PhysShape *shape, Vec3 origin, Vec3 motion) {
    ShapeHit hit;
    bool found = shape_cast_ray(shape, origin, motion, 1, &hit);
    if (solid_depth(shape, origin) < 0) {
        expect(!found);
        return false;
    }
    for (int i = 0; i <= 100; i++)
        expect(solid_depth(shape, vec3_add_scaled(origin, motion, (found ? hit.fraction : 1) * (float)i / 100)) >
               -1e-4f);
    if (!found) return false;
    expect_near(solid_depth(shape, hit.point), 0, 1e-4);
    expect_near(solid_depth(shape, vec3_add_scaled(hit.point, hit.normal, 0.01f)), 0.01, 1e-4);
    expect(vec3_dot(hit.normal, motion) <= 0);
    return true;
}

Test(shape, rays_stop_where_a_march_first_gets_inside) {
    Random random = {4};
    for (int i = 0; i < 70; i++) {
        PhysShape shape = random_solid(&random, i % (PHYS_HULLS + 1));
        int hits = 0;
        for (int k = 0; k < 200; k++) {
            Vec3 origin = random_vec3(&random, -6, 6),
                 motion = vec3_sub(random_vec3(&random, -6, 6), vec3_scale(origin, 2));
            if (k % 4 == 0) origin = vec3(origin.x / 4, origin.y, origin.z / 4), motion.x = motion.z = 0;
            if (k % 4 == 1) origin.y /= 4, motion.y = 0;
            hits += compare_ray(&shape, origin, motion);
        }
        expect(hits > 0);
        phys_geometry_release(shape.geometry);
    }
}

Test(shape, a_ray_down_the_axis_hits_the_top_from_near_and_far) {
    for (PhysShapeKind kind = PHYS_SPHERE; kind <= PHYS_CONE; kind++)
        for (int height = 3; height < 10000; height *= 7) {
            ShapeHit hit;
            expect(shape_cast_ray(&(PhysShape){kind, {0.3f, 0.3f, 0.3f}}, vec3(0, height, 0), vec3(0, -2 * height, 0),
                                  1, &hit));
            expect_vec3(hit.point, vec3(0, 0.3f, 0), 1e-6 * height);
            expect_vec3(hit.normal, vec3(0, 1, 0), 1e-6);
        }
}

Test(shape, a_ray_from_the_surface_hits_going_in_and_not_going_out) {
    for (PhysShapeKind kind = PHYS_SPHERE; kind <= PHYS_WEDGE; kind++) {
        PhysShape shape = {kind, {1, 1, 1}};
        ShapeHit hit;
        expect(!shape_cast_ray(&shape, vec3(0, -1, 0), vec3(0, -1, 0), 1, &hit));
        expect(!shape_cast_ray(&shape, vec3(0, -5, 0), VEC3_ZERO, 1, &hit));
        expect(shape_cast_ray(&shape, vec3(0, -1, 0), vec3(0, 1, 0), 1, &hit) && hit.fraction == 0);
    }
}
