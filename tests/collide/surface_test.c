/* Convex shapes against meshes and height fields. */
#include "physics/shapes/geometry.h"
#include "tests/collide/oracle.h"

enum { CELLS = 8, NODES = (CELLS + 1) * (CELLS + 1) };
#define WIDTH 20.0f

static const Vec3 UP = {0, 1, 0};
static const PhysShape CRATE = {PHYS_BOX, {1, 1, 1}};

typedef struct Soup {
    Vec3 points[6 * CELLS * CELLS];
    uint32_t corners[6 * CELLS * CELLS], count;
} Soup;

static bool add_to_soup(void *context, const Triangle *triangle) {
    Soup *soup = context;
    for (int i = 0; i < 3; i++, soup->count++)
        soup->points[soup->count] = triangle->corners[i], soup->corners[soup->count] = soup->count;
    return true;
}

/* Random hills as a height field or as a mesh, and their triangles. */
static PhysShape hills(Random *random, float height, bool mesh, Soup *soup) {
    float heights[NODES];
    for (int i = 0; i < NODES; i++) heights[i] = random_between(random, -height, height);
    Error err;
    PhysGeometry *geometry = phys_height_field_create(heights, CELLS + 1, WIDTH, WIDTH, &err);
    soup->count = 0;
    geometry_visit_triangles(geometry, aabb_around(VEC3_ZERO, vec3_splat(WIDTH)), add_to_soup, soup);
    if (!mesh) return phys_geometry_shape(geometry);
    phys_geometry_release(geometry);
    return phys_geometry_shape(phys_mesh_create(soup->points, soup->count, soup->corners, soup->count / 3, &err));
}

/* The least of the oracle's distances to the triangles, if that is under `limit`. It tries `hint` as well. */
static double soup_distance(const Soup *soup, const Solid *b, Pose pose, Vec3 hint, double limit) {
    for (const Vec3 *p = soup->points; p < soup->points + soup->count; p += 3) {
        Solid triangle = {.count = 3, .points = {p[0], p[1], p[2]}};
        Vec3 normal = vec3_unit(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])));
        double bound = fmax(oracle_gap(&triangle, b, pose, normal), oracle_gap(&triangle, b, pose, vec3_neg(normal)));
        bound = fmax(bound, oracle_gap(&triangle, b, pose, vec3_unit(vec3_sub(pose.position, p[0]))));
        bound = fmax(bound, oracle_gap(&triangle, b, pose, hint));
        if (bound < limit) limit = fmin(limit, fmax(bound, oracle_distance(&triangle, b, pose, &normal)));
    }
    return limit;
}

static void within(int trial, const char *what, double value, double low, double high) {
    if (!(value >= low && value <= high))
        cr_assert_fail("kind %d trial %d: %s is %g, not in [%g, %g]", trial % 7, trial, what, value, low, high);
}

static float deepest(const Contacts *c) {
    float least = INFINITY;
    for (uint32_t i = 0; i < c->count; i++) least = min_f(least, manifold_deepest(&c->manifolds[i]));
    return least;
}

Test(surfaces, shapes_dropped_on_hills_stop_where_they_first_touch) {
    for (int trial = 0; trial < 1400; trial++) {
        Random random = {(uint64_t)trial};
        Soup soup;
        bool mesh = trial & 1;
        PhysShape ground = hills(&random, (float[]){0.1f, 0.6f, 2.5f}[trial % 3], mesh, &soup);
        Solid b = random_solid(&random, trial % CONVEX_KINDS, trial % 5 ? 1 : 0.2f);
        float side = mesh && trial & 2 ? -1 : 1;
        Vec3 start = vec3_add_scaled(vec3(0, 11 * side, 0), random_direction(&random), 3);
        Vec3 sweep = vec3_add_scaled(vec3(0, -26 * side, 0), random_direction(&random), 6);
        ShapePair pair = {&ground, &b.shape, {start, random_orientation(&random)}, SLOP};
        ShapeHit hit;
        cr_assert(collide_cast(&pair, sweep, 1, &hit));
        float closing = -vec3_dot(hit.normal, sweep);
        Contacts c = contacts_of(&ground, &b.shape, pair.pose, sweep, MARGIN);
        within(trial, "the travel allowed beyond the hit", (contacts_allow(&c, sweep) - hit.fraction) * closing, -0.02,
               0.02);
        pair.pose.position = vec3_add_scaled(start, sweep, hit.fraction);
        within(trial, "the distance at the hit", soup_distance(&soup, &b, pair.pose, hit.normal, 0.1), -0.02, 3e-4);
        within(trial, "the measured distance at the hit", collide_distance(&pair, INFINITY), -3e-4, 3e-4);
        float lift = random_between(&random, -0.02f, 0.03f);
        pair.pose.position = vec3_add_scaled(pair.pose.position, hit.normal, lift);
        c = contacts_of(&ground, &b.shape, pair.pose, VEC3_ZERO, MARGIN);
        within(trial, "the depth less the distance", deepest(&c) - collide_distance(&pair, 1), -0.005, 0.005);
        for (const Manifold *m = c.manifolds; m < c.manifolds + c.count; m++)
            if (manifold_deepest(m) < 0) within(trial, "a normal's height", m->normal.y * side, 0, 1.00001);
        solid_free(&b);
        phys_geometry_release(ground.geometry);
    }
}

Test(surfaces, a_slab_over_many_bumps_keeps_the_nearest_within_the_limit_of_manifolds) {
    for (int trial = 0; trial < 60; trial++) {
        Random random = {(uint64_t)trial};
        Soup soup;
        PhysShape ground = hills(&random, 0.8f, trial & 1, &soup), slab = {PHYS_BOX, {8, 0.5f, 8}};
        ShapePair pair = {&ground, &slab, {{0, 1.5f, 0}, turn_about(UP, trial * 7)}, SLOP};
        Contacts c = contacts_of(&ground, &slab, pair.pose, VEC3_ZERO, 3);
        within(trial, "the number of manifolds", c.count, 1, PAIR_MANIFOLDS);
        within(trial, "the depth less the distance", deepest(&c) - collide_distance(&pair, INFINITY), -1e-3, 1e-3);
        phys_geometry_release(ground.geometry);
    }
}

Test(surfaces, sliding_over_flat_ground_gives_one_level_manifold) {
    for (int trial = 0; trial < 700; trial++) {
        Random random = {(uint64_t)trial};
        Soup soup;
        PhysShape ground = hills(&random, 0, trial & 1, &soup);
        Solid b = random_solid(&random, trial % CONVEX_KINDS, 1);
        Pose pose = {vec3_scale(random_direction(&random), 3), random_orientation(&random)};
        if (trial % 3 == 0) pose.position = VEC3_ZERO;
        bool flat;
        pose.position.y = collide_extent(&b.shape, quat_unrotate(pose.orientation, vec3_neg(UP)), &flat) - 0.01f;
        Vec3 sweep = vec3_mul(random_direction(&random), vec3(2, 0, 2));
        Contacts c = contacts_of(&ground, &b.shape, pose, sweep, MARGIN);
        expect_near(c.count, 1, 0);
        expect_vec3(c.manifolds->normal, UP, 1e-6);
        expect_near(deepest(&c), -0.01, 1e-4);
        if (flat) cr_assert_geq(c.manifolds->count, 3);
        solid_free(&b);
        phys_geometry_release(ground.geometry);
    }
}

Test(surfaces, what_is_under_a_height_field_is_pushed_up_and_its_border_is_a_wall) {
    Random random = {1};
    Soup soup;
    PhysShape ground = hills(&random, 0, false, &soup), plate = {PHYS_BOX, {2, 0.1f, 2}};
    for (int i = 0; i < 100; i++) {
        float depth = 0.01f + 0.3f * (float)i, x = 0.2f * (float)i - 9.99f;
        ShapePair pair = {&ground, &plate, {{x, -depth, 0}, QUAT_IDENTITY}, SLOP};
        Contacts c = contacts_of(&ground, &plate, pair.pose, VEC3_ZERO, MARGIN);
        expect_near(c.count, 1, 0);
        expect_vec3(c.manifolds->normal, UP, 1e-6);
        expect_near(deepest(&c), -depth - 0.1f, 1e-4);
        expect_near(collide_distance(&pair, 0), -depth - 0.1f, 1e-4);
        c = contacts_of(&ground, &CRATE, (Pose){{12, -depth, x}, QUAT_IDENTITY}, vec3(-4, 0, 0), MARGIN);
        expect_near(contacts_allow(&c, vec3(-4, 0, 0)), 0.25, 1e-3);
        c = contacts_of(&ground, &CRATE, (Pose){{10.5f, 3, x}, QUAT_IDENTITY}, vec3(0, -4, 0), MARGIN);
        expect_near(contacts_allow(&c, vec3(0, -4, 0)), 0.5, 1e-3);
    }
    phys_geometry_release(ground.geometry);
}

/* A closed box of triangles with its top at 0. */
static PhysShape mesh_block(float half, float height) {
    static const uint32_t corners[] = {0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2,
                                       1, 3, 7, 1, 7, 5, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    Vec3 points[8];
    for (int i = 0; i < 8; i++) points[i] = vec3(i & 1 ? half : -half, i & 2 ? 0 : -height, i & 4 ? half : -half);
    Error err;
    return phys_geometry_shape(phys_mesh_create(points, 8, corners, 12, &err));
}

Test(surfaces, a_crate_slides_off_a_block_without_catching_on_its_wall) {
    PhysShape block = mesh_block(4, 3);
    for (int i = 0; i < 240; i++) {
        Pose pose = {{2 + 0.01f * (float)i, 0.99f, 0.5f}, turn_about(UP, i % 3 * 20)};
        Contacts c = contacts_of(&block, &CRATE, pose, vec3(0.3f, 0, 0), MARGIN);
        expect_near(c.count, 1, 0);
        expect_vec3(c.manifolds->normal, UP, 1e-5);
        cr_assert_geq(c.manifolds->count, 3);
    }
    phys_geometry_release(block.geometry);
}

Test(surfaces, a_slab_on_a_small_block_is_held_at_all_its_corners) {
    PhysShape block = mesh_block(1, 3), slab = {PHYS_BOX, {5, 0.5f, 5}};
    for (int degrees = 0; degrees < 360; degrees += 20) {
        Quat tilt = turn_about(quat_rotate(turn_about(UP, degrees), vec3(1, 0, 0)), 0.2);
        Contacts c = contacts_of(&block, &slab, (Pose){{0.2f, 0.49f, 0}, tilt}, VEC3_ZERO, MARGIN);
        expect_near(c.count, 1, 0);
        expect_near(c.manifolds->count, 4, 0);
        for (int i = 0; i < 4; i++) expect_vec3(vec3_abs(c.manifolds->points[i]), vec3(1, 0, 1), 0.02);
    }
    phys_geometry_release(block.geometry);
}

Test(surfaces, a_corner_of_a_room_gives_a_manifold_for_each_wall) {
    PhysShape room = mesh_block(4, 8);
    for (PhysShapeKind kind = PHYS_SPHERE; kind <= PHYS_CYLINDER; kind++) {
        PhysShape shape = {kind, {1, 1, 1}};
        Contacts c = contacts_of(&room, &shape, (Pose){{3.01f, -7.01f, 3.01f}, QUAT_IDENTITY}, VEC3_ZERO, MARGIN);
        expect_near(c.count, 3, 0);
        Vec3 sum = vec3_add(c.manifolds[0].normal, vec3_add(c.manifolds[1].normal, c.manifolds[2].normal));
        expect_vec3(sum, vec3(-1, 1, -1), 1e-5);
    }
    phys_geometry_release(room.geometry);
}

Test(surfaces, a_plank_that_passes_under_a_table_top_does_not_touch_it) {
    PhysShape table = mesh_block(4, 0.1f), plank = {PHYS_BOX, {0.1f, 5, 0.5f}};
    Contacts c =
        contacts_of(&table, &plank, (Pose){{5.5f, 0.5f, 0}, turn_about(vec3(0, 0, 1), -45)}, VEC3_ZERO, MARGIN);
    expect_near(c.count, 0, 0);
    phys_geometry_release(table.geometry);
}
