#include "tests/physics/busy.h"

#include "base/hash.h"

#include <stdatomic.h>

static _Atomic unsigned allocations;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for --wrap
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    allocations++;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    allocations++;
    return __real_realloc(block, size);
}
// NOLINTEND(bugprone-reserved-identifier)

Test(step, gives_the_same_bits_on_any_threads_and_instruction_set) {
    uint64_t alone = busy_outcome(1, false);
    cr_assert_eq(busy_outcome(2, false), alone);
    cr_assert_eq(busy_outcome(5, true), alone);
}

static PhysFreedom random_freedom(Random *random) {
    bool springs = !random_below(random, 12);
    return (PhysFreedom){!random_below(random, 12),
                         -0.2f,
                         0.3f,
                         random_below(random, 12) ? PHYS_IDLE : 1 + random_below(random, 2),
                         1,
                         0.1f,
                         300,
                         springs * 500.0f,
                         springs * 20.0f};
}

static PhysJointDef random_joint(Random *random, PhysJointKind kind, ColliderId a, ColliderId b) {
    PhysJointDef def = {kind,
                        a,
                        b,
                        {{0, 0, 1.25f}, QUAT_IDENTITY},
                        {{0, 0, -1.25f}, QUAT_IDENTITY},
                        .max_swing = 0.4f,
                        .drive = {{0}, 5, 10, 500, 7}};
    def.slide = random_freedom(random);
    def.turn = random_freedom(random);
    def.swing_limited = !random_below(random, 12);
    def.friction_torque = random_below(random, 12) ? 0 : 50;
    return def;
}

/* Pairs of jointed bodies fall on rough ground. Each feature is rare, so that a batch of 8 often lacks what one of 16
 * has. */
static uint64_t medley_outcome(uint64_t seed, bool portable) {
    enum { PAIRS = 256, SIDE = 33 };
    Random random = {seed};
    PhysWorld *physics = scene_create(GRAVITY, NULL, portable);
    float heights[SIDE * SIDE];
    for (size_t i = 0; i < COUNT_OF(heights); i++) heights[i] = seed % 2 ? random_unit(&random) : 0;
    PhysColliderDef ground = scene_collider(PHYS_BOX, vec3_splat(1), 0);
    ground.shape = phys_geometry_shape(phys_height_field_create(heights, SIDE, 128, 128, NULL));
    phys_collider_create(physics, &ground, (BodyId){0}, (Pose){{40, 0, 40}, QUAT_IDENTITY});
    phys_geometry_release(ground.shape.geometry);
    Thing things[PAIRS][2];
    JointId joints[PAIRS];
    for (int pair = 0; pair < PAIRS; pair++) {
        int column = pair % 16, row = pair / 16;
        for (int i = 0; i < 2; i++) {
            PhysColliderDef def = scene_collider((PhysShapeKind)random_below(&random, 6), vec3_splat(1), 1);
            def.surface.restitution = random_below(&random, 12) ? 0 : 0.8f;
            def.surface.rolling_friction = random_below(&random, 12) ? 0 : 0.1f;
            def.surface.velocity.x = random_below(&random, 24) ? 0 : 2;
            things[pair][i] = scene_add(physics, def, vec3(3.0f * column, 3 + pair % 3, 5.0f * row + 2.5f * i));
        }
        PhysJointDef def = random_joint(&random, (PhysJointKind)((seed + pair % 2 * 5) % 10), things[pair][0].collider,
                                        things[pair][1].collider);
        if (row % 4) joints[pair] = phys_joint_create(physics, &def);
    }
    uint64_t hash = HASH_START;
    for (int step = 0; step < 24; step++) {
        scene_run(physics, 1);
        for (int pair = 0; pair < PAIRS; pair++) {
            PhysVelocity velocity = phys_body_velocity(physics, things[pair][0].body, VEC3_ZERO);
            hash = hash_bytes(hash, &velocity, sizeof velocity);
            if (pair / 16 % 4 == 0) continue;
            PhysJointState state = phys_joint_state(physics, joints[pair]);
            hash = hash_bytes(hash, &state, sizeof state);
            PhysJointDef changed = random_joint(&random, 0, (ColliderId){0}, (ColliderId){0});
            if (!random_below(&random, 20)) phys_joint_configure(physics, joints[pair], &changed);
        }
    }
    phys_world_destroy(physics);
    return hash;
}

Test(step, gives_the_same_bits_whatever_shares_a_batch) {
    for (uint64_t seed = 0; seed < 5; seed++)
        cr_assert_eq(medley_outcome(seed, false), medley_outcome(seed, true), "seed %d", (int)seed);
}

Test(step, allocates_nothing_once_steady) {
    PhysWorld *physics = busy_world(NULL, false, 3);
    scene_run(physics, 300);
    unsigned before = allocations;
    cr_assert_gt(before, 0);
    scene_run(physics, 100);
    cr_assert_eq(allocations, before);
    phys_world_destroy(physics);
}
