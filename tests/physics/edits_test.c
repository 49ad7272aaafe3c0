/* Random edits, after each of which the bookkeeping must still add up. */
#include "base/rotation.h"
#include "tests/physics/scene.h"

enum { THINGS = 24, ROUNDS = 2500 };

typedef struct Fuzz {
    PhysWorld *physics;
    Random random;
    Thing things[THINGS];
    JointId joints[THINGS]; /* from each thing to the next */
    bool fixed[THINGS], touching[THINGS + 1][THINGS + 1];
} Fuzz;

static Pose random_pose(Fuzz *fuzz) {
    Vec3 place = vec3_add(scene_random_vector(&fuzz->random, 5), vec3(0, 7, 0));
    return (Pose){place, quat_from_degrees(scene_random_vector(&fuzz->random, 180))};
}

static PhysColliderDef random_collider(Fuzz *fuzz, int i) {
    PhysColliderDef def =
        scene_collider((PhysShapeKind)random_below(&fuzz->random, PHYS_HULLS), vec3_splat(1), (uint64_t)i + 1);
    if (!random_below(&fuzz->random, 5)) def.filter.flags &= (uint8_t)~PHYS_SOLID;
    if (!random_below(&fuzz->random, 9)) def.filter.flags &= (uint8_t)~PHYS_TOUCHES;
    return def;
}

static void unjoin(Fuzz *fuzz, int i) {
    if (fuzz->joints[i].generation) phys_joint_destroy(fuzz->physics, fuzz->joints[i]);
    fuzz->joints[i] = (JointId){0};
}

static void remove_thing(Fuzz *fuzz, int i) {
    unjoin(fuzz, i);
    unjoin(fuzz, (i + THINGS - 1) % THINGS);
    phys_collider_destroy(fuzz->physics, fuzz->things[i].collider);
    phys_body_destroy(fuzz->physics, fuzz->things[i].body);
}

static void edit(Fuzz *fuzz) {
    PhysWorld *physics = fuzz->physics;
    int i = (int)random_below(&fuzz->random, THINGS);
    Thing *thing = &fuzz->things[i];
    PhysColliderDef def = random_collider(fuzz, i);
    switch (random_below(&fuzz->random, 7)) {
    case 0:
        remove_thing(fuzz, i);
        *thing = scene_add(physics, def, random_pose(fuzz).position);
        fuzz->fixed[i] = false;
        break;
    case 1: phys_collider_configure(physics, thing->collider, &def); break;
    case 2: phys_body_teleport(physics, thing->body, random_pose(fuzz)); break;
    case 3:
        fuzz->fixed[i] = !random_below(&fuzz->random, 4);
        if (fuzz->fixed[i])
            phys_collider_place(physics, thing->collider, (BodyId){0}, random_pose(fuzz));
        else
            phys_collider_place(physics, thing->collider, thing->body, POSE_IDENTITY);
        break;
    case 4:
        unjoin(fuzz, i);
        fuzz->joints[i] = phys_joint_create(
            physics,
            &(PhysJointDef){PHYS_DISTANCE, thing->collider, fuzz->things[(i + 1) % THINGS].collider, POSE_IDENTITY,
                            POSE_IDENTITY, .slide = {.limited = true, .upper = 12}, .break_force = 2e4f});
        break;
    case 5: phys_body_apply_impulse(physics, thing->body, scene_random_vector(&fuzz->random, 50), VEC3_ZERO); break;
    default: phys_world_prepare(physics); break;
    }
}

static void take_touches(Fuzz *fuzz) {
    PhysEvents events = phys_world_events(fuzz->physics);
    for (uint32_t i = 0; i < events.touch_count; i++) {
        PhysTouch touch = events.touches[i];
        expect_near(fuzz->touching[touch.a][touch.b], !touch.began, 0);
        fuzz->touching[touch.a][touch.b] = fuzz->touching[touch.b][touch.a] = touch.began;
    }
    phys_world_clear_touches(fuzz->physics);
}

Test(edits, never_leave_a_touch_unended_or_a_pose_not_finite) {
    for (uint64_t seed = 1; seed <= 3; seed++) {
        Fuzz fuzz = {scene_create(GRAVITY, NULL, false), {seed}};
        scene_add_floor(fuzz.physics);
        for (int i = 0; i < THINGS; i++)
            fuzz.things[i] = scene_add(fuzz.physics, random_collider(&fuzz, i), random_pose(&fuzz).position);
        for (int round = 0; round < ROUNDS; round++) {
            /* With pauses long enough to fall asleep in. */
            for (uint32_t edits = round % 500 < 350 ? random_below(&fuzz.random, 4) : 0; edits; edits--) edit(&fuzz);
            phys_world_step(fuzz.physics);
            take_touches(&fuzz);
            for (int i = 0; i < THINGS; i++)
                expect_near(vec3_is_finite(scene_position(fuzz.physics, fuzz.things[i])), true, 0);
        }
        for (int i = 0; i < THINGS; i++) remove_thing(&fuzz, i);
        take_touches(&fuzz);
        for (int i = 0; i <= THINGS; i++)
            for (int k = 0; k <= THINGS; k++) expect_near(fuzz.touching[i][k], false, 0);
        phys_world_destroy(fuzz.physics);
    }
}

Test(sleep, ends_for_a_whole_stack_when_its_floor_goes) {
    PhysWorld *physics = scene_create(GRAVITY, NULL, false);
    ColliderId floor = scene_add_floor(physics);
    Thing top;
    for (int i = 0; i < 4; i++)
        top = scene_add(physics, scene_collider(PHYS_BOX, vec3_splat(1), 1), vec3(0, 1 + 2.0f * i, 0));
    scene_run(physics, 90);
    cr_assert(phys_body_sleeping(physics, top.body));
    cr_assert_eq(phys_world_events(physics).move_count, 0);
    phys_collider_destroy(physics, floor);
    scene_run(physics, 30);
    expect_near(scene_position(physics, top).y, 7 - GRAVITY / 8, 0.3);
    phys_world_destroy(physics);
}
