/* The patches that stacks and wheels depend on. */
#include "tests/collide/oracle.h"

static const Vec3 UP = {0, 1, 0}, EAST = {1, 0, 0}, SOUTH = {0, 0, 1};
static const PhysShape FLOOR = {PHYS_BOX, {1500, 2, 1500}}, CRATE = {PHYS_BOX, {1, 1, 1}};
static const PhysShape DRUM = {PHYS_CYLINDER, {1, 1, 1}}, CONE = {PHYS_CONE, {1, 1, 1}};
static const PhysShape PILL = {PHYS_CAPSULE, {1, 3, 1}}, BALL = {PHYS_SPHERE, {0.5f, 0.5f, 0.5f}};

/* The one manifold, in the world, with its normal from `low` to `high` whichever is A. */
static Manifold touch(const PhysShape *low, Pose low_pose, const PhysShape *high, Pose high_pose, float margin) {
    bool swap = low->kind < high->kind;
    Pose frame = swap ? high_pose : low_pose;
    Contacts c = contacts_of(swap ? high : low, swap ? low : high, pose_within(frame, swap ? low_pose : high_pose),
                             VEC3_ZERO, margin);
    cr_assert_eq(c.count, 1);
    Manifold m = c.manifolds[0];
    m.normal = vec3_scale(quat_rotate(frame.orientation, m.normal), swap ? -1 : 1);
    for (uint32_t i = 0; i < m.count; i++) m.points[i] = pose_apply(frame, m.points[i]);
    return m;
}

static Pose at(float x, float y, float z, Quat orientation) { return (Pose){{x, y, z}, orientation}; }

static Manifold on_floor(const PhysShape *shape, float height, Quat orientation, float margin) {
    return touch(&FLOOR, at(0, -2, 0, QUAT_IDENTITY), shape, at(0, height, 0, orientation), margin);
}

static void expect_level(const Manifold *m, uint32_t count, float separation, float tolerance) {
    expect_near(m->count, count, 0);
    expect_vec3(m->normal, UP, 2e-6);
    for (uint32_t i = 0; i < count; i++) expect_near(m->separations[i], separation, tolerance);
}

static Vec3 middle(const Manifold *m) {
    Vec3 sum = VEC3_ZERO;
    for (uint32_t i = 0; i < m->count; i++) sum = vec3_add_scaled(sum, m->points[i], 1.0f / (float)m->count);
    return sum;
}

static float reach(const Manifold *m, Vec3 direction) {
    float most = -INFINITY;
    for (uint32_t i = 0; i < m->count; i++) most = max_f(most, vec3_dot(m->points[i], direction));
    return most;
}

Test(contacts, a_crate_far_out_on_a_huge_floor_has_four_exact_corners) {
    Pose floor = at(0, -2, 0, QUAT_IDENTITY), crate = at(1400, 0.99f, -1300, turn_about(UP, 31));
    Manifold m = touch(&FLOOR, floor, &CRATE, crate, MARGIN);
    expect_level(&m, 4, -0.01f, 1e-5f);
    m = touch(&CRATE, crate, &FLOOR, floor, MARGIN);
    m.normal = vec3_neg(m.normal);
    expect_level(&m, 4, -0.01f, 1e-4f);
    expect_vec3(middle(&m), vec3(1400, -0.005f, -1300), 1e-3);
}

Test(contacts, a_twisted_crate_keeps_a_wide_patch) {
    for (int degrees = 0; degrees <= 90; degrees += 5) {
        Manifold m = touch(&CRATE, POSE_IDENTITY, &CRATE, at(0, 1.99f, 0, turn_about(UP, degrees)), MARGIN);
        expect_level(&m, 4, -0.01f, 1e-5f);
        for (int way = 0; way < 360; way += 15) cr_assert_gt(reach(&m, quat_rotate(turn_about(UP, way), EAST)), 0.3f);
    }
}

Test(contacts, an_overhang_is_held_up_to_the_ledge_and_no_further) {
    const PhysShape ledge = {PHYS_BOX, {5, 1, 5}}, *shapes[] = {&CRATE, &DRUM, &CONE};
    for (int i = 0; i < 3; i++) {
        Manifold m = touch(&ledge, at(-5, -1, 0, QUAT_IDENTITY), shapes[i], at(0.3f, 0.99f, 0, QUAT_IDENTITY), MARGIN);
        expect_vec3(m.normal, UP, 1e-6);
        expect_near(reach(&m, EAST), 0, 1e-4);
        expect_near(reach(&m, vec3_neg(EAST)), 0.7, 1e-4);
        cr_assert_gt(reach(&m, SOUTH), 0.95f);
    }
}

Test(contacts, a_wheel_touches_at_the_ends_of_its_line_at_every_angle) {
    for (int degrees = 0; degrees < 360; degrees += 7) {
        Manifold m = on_floor(&DRUM, 0.99f, quat_mul(turn_about(SOUTH, degrees), turn_about(EAST, 90)), 2);
        expect_level(&m, 2, -0.01f, 1e-5f);
        expect_vec3(middle(&m), vec3(0, -0.005f, 0), 1e-5);
        expect_near(reach(&m, SOUTH), 1, 1e-5);
    }
}

Test(contacts, parallel_rollers_touch_along_the_stretch_they_share) {
    const PhysShape *shapes[] = {&DRUM, &PILL};
    for (int i = 0; i < 3; i++)
        for (int degrees = 0; degrees < 360; degrees += 17) {
            Quat lying = turn_about(EAST, 90), rolled = quat_mul(turn_about(SOUTH, degrees), lying);
            Manifold m = touch(shapes[i / 2], at(0, 0, 0, rolled), shapes[i > 0], at(0, 1.99f, 1.5f, lying), MARGIN);
            expect_level(&m, 2, -0.01f, 1e-5f);
            expect_near(reach(&m, SOUTH), i == 2 ? 2 : 1, 1e-3);
            expect_near(reach(&m, vec3_neg(SOUTH)), i ? 0.5 : -0.5, 1e-3);
        }
}

Test(contacts, a_standing_cylinder_or_cone_has_a_symmetric_square) {
    const PhysShape *shapes[] = {&DRUM, &CONE};
    for (int i = 0; i < 4; i++) {
        Pose above = at(1e-3f, 0.99f, 0, turn_about(UP, 20));
        Manifold m =
            touch(i < 2 ? &FLOOR : &DRUM, at(0, i < 2 ? -2 : -1, 0, QUAT_IDENTITY), shapes[i & 1], above, MARGIN);
        expect_level(&m, 4, -0.01f, 1e-5f);
        expect_vec3(middle(&m), vec3(0, -0.005f, 0), 1.1e-3);
        for (int k = 0; k < 4; k++) expect_near(vec3_length(m.points[k]), 1, 2e-3);
    }
}

Test(contacts, a_tilted_cylinder_has_its_deepest_rim_point_and_those_within_the_margin) {
    for (int degrees = 1; degrees < 80; degrees += 3) {
        float sine = (float)maths_sin(degrees * RADIANS_PER_DEGREE), cosine = sqrtf(1 - sine * sine);
        Manifold m = on_floor(&DRUM, sine + cosine, quat_mul(turn_about(SOUTH, degrees), turn_about(UP, 33)), MARGIN);
        expect_near(m.count, degrees == 1 ? 4 : 1, 0);
        expect_near(manifold_deepest(&m), 0, 1e-5);
        expect_near(reach(&m, vec3_neg(EAST)), cosine - sine, 1e-4);
    }
}

Test(contacts, a_cone_lies_on_its_tip_and_rim) {
    double degrees = 90 + maths_atan2(1, 2) / RADIANS_PER_DEGREE;
    Manifold m = on_floor(&CONE, 1 / sqrtf(5), turn_about(SOUTH, degrees), MARGIN);
    expect_level(&m, 2, 0, 1e-5f);
    expect_near(vec3_distance(m.points[0], m.points[1]), sqrt(5), 1e-4);
}

Test(contacts, a_near_miss_is_left_alone_and_a_bullet_is_stopped) {
    const PhysShape block = {PHYS_BOX, {2, 2, 2}}, wall = {PHYS_BOX, {0.1f, 200, 200}};
    Vec3 fall = {0, -200 / 60.0f, 0}, shot = {15, 0, 0};
    for (int i = 0; i < 120; i++) {
        Contacts c = contacts_of(&block, &BALL, at(2.55f, 6 - 0.1f * (float)i, 0, QUAT_IDENTITY), fall, MARGIN);
        expect_near(contacts_allow(&c, fall), 1, 0);
    }
    Contacts c = contacts_of(&wall, &BALL, at(-9.6f, 3, 4, QUAT_IDENTITY), shot, MARGIN);
    expect_near(contacts_allow(&c, shot), 0.6, 1e-5);
    expect_vec3(c.manifolds->points[0], vec3(-0.1f, 3, 4), 2e-3);
}

Test(contacts, a_fast_rod_is_watched_at_the_end_that_will_swing_down) {
    const PhysShape rod = {PHYS_BOX, {0.1f, 2, 0.1f}};
    Contacts c = contacts_of(&FLOOR, &rod, at(0, 4, 0, turn_about(SOUTH, 35)), vec3(0, -6, 0), MARGIN);
    cr_assert_eq(c.count, 1);
    cr_assert_gt(reach(c.manifolds, EAST), 1);
    cr_assert_gt(reach(c.manifolds, vec3_neg(EAST)), 1);
}

Test(contacts, thin_shapes_in_a_plane_are_parted_within_it) {
    const PhysShape tile = {PHYS_BOX, {2, 3, 0.1f}}, coin = {PHYS_CYLINDER, {2, 0.1f, 2}};
    const PhysShape *pairs[][2] = {{&tile, &tile}, {&tile, &BALL}, {&tile, &PILL}, {&PILL, &PILL},
                                   {&BALL, &BALL}, {&coin, &coin}, {&coin, &BALL}};
    for (int i = 0; i < 14; i++) {
        Vec3 axis = i / 2 >= 5 ? UP : SOUTH;
        ShapePair pair = {pairs[i / 2][0], pairs[i / 2][1], at(i & 1 ? 0.3f : 0, 0, 0, turn_about(axis, 40)), SLOP,
                          axis};
        Contacts c;
        cr_assert_eq(collide_shapes(&pair, VEC3_ZERO, MARGIN, &(CollideCache){0}, c.manifolds, &c.gap), 1);
        expect_near(vec3_dot(c.manifolds->normal, axis), 0, 1e-6);
        expect_near(vec3_length(c.manifolds->normal), 1, 1e-6);
        cr_assert_lt(manifold_deepest(c.manifolds), -0.5f);
    }
}

/* A row of flush cubes of side 2 along X, with their tops at 0. */
static PhysShape cube_row(uint32_t count) {
    Vec3 points[4 * 8];
    for (uint32_t i = 0; i < 8 * count; i++)
        points[i] = vec3((float)((i >> 3) + (i & 1)) * 2, i & 2 ? 0 : -2, i & 4 ? 1 : -1);
    Error err;
    return phys_geometry_shape(phys_hulls_create(points, (uint32_t[]){8, 8, 8, 8}, count, &err));
}

Test(contacts, flush_hulls_are_one_surface) {
    PhysShape row = cube_row(4), pair = cube_row(2);
    for (int i = 0; i < 40; i++) {
        Contacts c =
            contacts_of(&row, &CRATE, at(1.5f + 0.1f * (float)i, 0.99f, 0, QUAT_IDENTITY), vec3(0.5f, 0, 0), MARGIN);
        expect_near(c.count, 1, 0);
        expect_level(c.manifolds, 4, -0.01f, 1e-5f);
    }
    ShapePair stacked = {&row, &pair, at(1, 2.5f, 0, QUAT_IDENTITY), SLOP};
    expect_near(collide_distance(&stacked, INFINITY), 0.5, 1e-5);
    ShapeHit hit;
    cr_assert(collide_cast(&stacked, vec3(0, -2, 0), 1, &hit));
    expect_near(hit.fraction, 0.25, 1e-4);
    Contacts c = contacts_of(&row, &pair, stacked.pose, vec3(0, -2, 0), MARGIN);
    expect_near(c.count, 1, 0);
    expect_level(c.manifolds, 4, 0.5f, 1e-5f);
    expect_near(reach(c.manifolds, EAST), 5, 1e-4);
    bool flat;
    expect_near(collide_extent(&row, EAST, &flat), 8, 1e-6);
    cr_assert(flat);
    phys_geometry_release(row.geometry);
    phys_geometry_release(pair.geometry);
}
