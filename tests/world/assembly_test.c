#include "base/rotation.h"
#include "tests/world/build.h"

Test(assembly, a_merge_keeps_linear_and_angular_momentum) {
    World *world = weightless_world();
    Part *a = cube(world, vec3(-1, 0, 0), false), *b = cube(world, vec3(1, 0, 0), false);
    set(world, b, "velocity", value_vector(vec3(0, 10, 0)));
    world_flush(world);
    weld(world, b, a);
    double spin = 80 / (2 * (16.0 / 3 + 8));
    expect_vec3(spin_of(world, a), vec3(0, 0, spin), 1e-4);
    expect_vec3(velocity_of(world, b), vec3(0, 5 + spin, 0), 1e-4);
    expect(root_of(world, b) == a);
    expect_near(get(world, b, "assemblyMass").number, 16, 1e-5);
    world_free(world);
}

Test(assembly, a_split_gives_each_piece_the_velocity_that_it_had) {
    for (int by_losing_the_root = 0; by_losing_the_root < 2; by_losing_the_root++) {
        World *world = weightless_world();
        Part *a = cube(world, VEC3_ZERO, false), *b = cube(world, vec3(2, 0, 0), false);
        Part *c = cube(world, vec3(4, 0, 0), false);
        Instance *first = weld(world, a, b);
        weld(world, b, c);
        world_part_set_velocity(world, a, (PhysVelocity){{1, 0, 0}, {0, 0, 3}});
        world_destroy(world, by_losing_the_root ? &a->instance : first);
        expect(root_of(world, c) == b);
        expect_vec3(velocity_of(world, c), vec3(1, 12, 0), 1e-4);
        expect_vec3(position_of(world, c), vec3(4, 0, 0), 1e-5);
        expect_vec3(velocity_of(world, a), vec3(1, 0, 0), 1e-4);
        expect_vec3(spin_of(world, b), vec3(0, 0, 3), 1e-5);
        world_free(world);
    }
}

Test(assembly, mass_overrides_density_until_that_is_set) {
    World *world = weightless_world();
    Part *part = cube(world, VEC3_ZERO, false);
    set(world, part, "mass", value_number(2));
    set(world, part, "size", value_vector(vec3(3, 2, 2)));
    world_part_apply_impulse(world, part, vec3(12, 0, 0), NULL);
    expect_vec3(velocity_of(world, part), vec3(6, 0, 0), 1e-5);
    set(world, part, "density", value_number(1));
    world_part_apply_impulse(world, part, vec3(12, 0, 0), NULL);
    expect_vec3(velocity_of(world, part), vec3(7, 0, 0), 1e-5);
    set(world, part, "density", value_number(5000));
    expect_near(get(world, part, "mass").number, 1200, 1e-3);
    world_free(world);
}

Test(assembly, a_massless_part_weighs_only_when_alone) {
    World *world = weightless_world();
    Part *a = cube(world, VEC3_ZERO, false), *b = cube(world, vec3(0, 2, 0), false);
    set(world, a, "massless", value_bool(true));
    expect_near(get(world, a, "assemblyMass").number, 8, 0);
    weld(world, a, b);
    world_part_apply_impulse(world, a, vec3(8, 0, 0), &(Vec3){0, 2, 0});
    expect_vec3(velocity_of(world, a), vec3(1, 0, 0), 1e-5);
    expect_near(get(world, a, "assemblyMass").number, 8, 0);
    world_free(world);
}

Test(assembly, a_force_lasts_one_step) {
    World *world = weightless_world();
    Part *part = cube(world, VEC3_ZERO, false);
    world_part_apply_force(world, part, vec3(480, 0, 0), NULL);
    world_part_apply_torque(world, part, vec3(0, 320, 0));
    world_part_apply_angular_impulse(world, part, vec3(0, 16, 0));
    steps(world, 5);
    expect_vec3(velocity_of(world, part), vec3(1, 0, 0), 1e-4);
    expect_vec3(spin_of(world, part), vec3(0, 4, 0), 1e-3);
    world_free(world);
}

Test(assembly, an_anchored_part_gets_a_body_only_to_travel) {
    World *world = weightless_world();
    Part *base = cube(world, VEC3_ZERO, true), *rider = cube(world, vec3(0, 2, 0), false);
    weld(world, rider, base);
    world_step(world);
    expect(!base->body.generation && !rider->body.generation && root_of(world, rider) == base);
    uint8_t jumps = base->jumps;
    world_part_move(world, base, upright(6, 0, 0));
    expect_vec3(position_of(world, rider), vec3(6, 2, 0), 0);
    expect(base->body.generation && base->jumps == jumps);
    world_step(world);
    expect_vec3(phys_collider_pose(world->physics, rider->collider).position, vec3(6, 2, 0), 1e-5);
    world_part_move(world, base, upright(12, 0, 0));
    world_part_move(world, base, upright(18, 0, 0));
    expect(base->jumps == (uint8_t)(jumps + 1));
    expect_vec3(phys_collider_pose(world->physics, rider->collider).position, vec3(18, 2, 0), 1e-5);
    world_free(world);
}

Test(assembly, a_ray_sees_an_anchored_part_where_it_was_just_moved) {
    World *world = weightless_world();
    Part *part = cube(world, VEC3_ZERO, true);
    world_step(world);
    world_part_move(world, part, upright(8, 0, 0));
    PhysHit hit;
    PhysQuery query = {UINT32_MAX, -1};
    expect(phys_cast_ray(world->physics, vec3(8, 5, 0), vec3(0, -10, 0), &query, &hit));
    expect(!phys_cast_ray(world->physics, vec3(0, 5, 0), vec3(0, -10, 0), &query, &hit));
    world_free(world);
}

Test(assembly, no_anchored_part_is_moved_through_a_weld) {
    World *world = weightless_world();
    Part *left = cube(world, VEC3_ZERO, true), *right = cube(world, vec3(4, 0, 0), true);
    Part *span = cube(world, vec3(2, 0, 0), false);
    weld(world, span, right);
    weld(world, span, left);
    world_part_teleport(world, left, upright(0, 50, 0));
    expect_vec3(position_of(world, span), vec3(2, 50, 0), 0);
    world_part_move(world, span, upright(2, 70, 0));
    expect_vec3(position_of(world, span), vec3(2, 70, 0), 1e-5);
    expect_vec3(position_of(world, left), vec3(0, 50, 0), 0);
    expect_vec3(position_of(world, right), vec3(4, 0, 0), 0);
    world_free(world);
}

Test(assembly, anchoring_stops_it_and_a_velocity_set_meanwhile_launches_it) {
    World *world = weightless_world();
    Part *part = cube(world, VEC3_ZERO, false);
    set(world, part, "velocity", value_vector(vec3(60, 0, 0)));
    world_step(world);
    set(world, part, "anchored", value_bool(true));
    steps(world, 5);
    expect_vec3(velocity_of(world, part), VEC3_ZERO, 0);
    set(world, part, "velocity", value_vector(vec3(0, 60, 0)));
    set(world, part, "anchored", value_bool(false));
    world_step(world);
    expect_vec3(position_of(world, part), vec3(1, 1, 0), 1e-4);
    world_free(world);
}

static void count_notices(void *count, const World *world, const Change *change) {
    (void)world;
    *(int *)count += change->kind == CHANGE_ASSEMBLY;
}

Test(assembly, only_parts_that_change_assembly_are_noticed) {
    World *world = weightless_world();
    Part *last = cube(world, VEC3_ZERO, false);
    Instance *end = NULL;
    for (int i = 1; i < 50; i++) {
        Part *next = cube(world, vec3(2 * i, 0, 0), false);
        end = weld(world, last, next);
        last = next;
    }
    world_flush(world);
    int notices = 0;
    world_observe(world, (WorldObserver){count_notices, &notices});
    set(world, end, "enabled", value_bool(false));
    world_flush(world);
    expect(notices == 1);
    set(world, end, "enabled", value_bool(true));
    world_flush(world);
    expect(notices == 2);
    expect_vec3(world_part_offset(world, last).position, vec3(98, 0, 0), 0);
    world_free(world);
}

Test(assembly, a_model_pivots_as_one) {
    World *world = weightless_world();
    Instance *model = add(world, &model_class, world->workspace);
    Part *parts[] = {cube(world, vec3(2, 0, 0), false), cube(world, VEC3_ZERO, true),
                     cube(world, vec3(10, 0, 0), false)};
    for (int i = 0; i < 3; i++) world_set_parent(world, &parts[i]->instance, model, NULL);
    weld(world, parts[0], parts[1]);
    world_step(world);
    expect_vec3(world_pivot(world, model).position, vec3(5, 0, 0), 1e-5);
    set(world, model, "primaryPart", value_reference(parts[1]->instance.id));
    uint8_t jumps = parts[0]->jumps;
    world_pivot_to(world, model, (Pose){{0, 3, 0}, quat_from_degrees(vec3(0, 0, 90))});
    expect_vec3(position_of(world, parts[0]), vec3(0, 5, 0), 1e-5);
    expect_vec3(position_of(world, parts[2]), vec3(0, 13, 0), 1e-5);
    expect(parts[0]->jumps == jumps);
    world_free(world);
}
