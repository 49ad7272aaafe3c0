#include "tests/physics/busy.h"

#include "base/hash.h"
#include "base/job_pool.h"

static void keep_awake(PhysWorld *physics, Thing thing) {
    PhysBodyDef def = phys_body_defaults();
    def.can_sleep = false;
    phys_body_configure(physics, thing.body, &def);
}

PhysWorld *busy_world(Jobs *jobs, bool portable, int side) {
    PhysWorld *physics = scene_create(GRAVITY, jobs, portable);
    scene_add_floor(physics);
    for (int i = 0; i < side * side * 3; i++) {
        int column = i % side, row = i / side % side, layer = i / (side * side);
        keep_awake(physics, scene_add(physics, scene_collider(PHYS_BOX, vec3_splat(1), 1),
                                      vec3(2.2f * column + 1.1f * layer, 1 + 2.0f * layer, 2.2f * row + 1.1f * layer)));
    }
    Thing last = {0};
    for (int i = 0; i < 60; i++) {
        PhysColliderDef def = scene_collider((PhysShapeKind)(i % 6), vec3_splat(1), 2);
        def.surface.restitution = 0.5f;
        Thing next = scene_add(physics, def, vec3(5, 7.5f, 2.5f * i));
        keep_awake(physics, next);
        if (i % 10)
            phys_joint_create(physics, &(PhysJointDef){PHYS_HINGE,
                                                       last.collider,
                                                       next.collider,
                                                       {{0, 0, 1.25f}, QUAT_IDENTITY},
                                                       {{0, 0, -1.25f}, QUAT_IDENTITY}});
        last = next;
    }
    /* A heavy box on a light one goes to the direct solver. */
    for (int i = 0; i < 2; i++) {
        PhysColliderDef def = scene_collider(PHYS_BOX, vec3_splat(1), 3);
        def.mass = i ? 8000 : 8;
        keep_awake(physics, scene_add(physics, def, vec3(-10, 1 + 2.0f * i, 0.1f * i)));
    }
    return physics;
}

uint64_t busy_outcome(uint32_t threads, bool portable) {
    Jobs *jobs = job_pool_create(threads);
    PhysWorld *physics = busy_world(jobs, portable, 14);
    uint64_t hash = HASH_START;
    for (int step = 0; step < 14; step++) {
        scene_run(physics, 1);
        PhysEvents events = phys_world_events(physics);
        for (uint32_t i = 0; i < events.move_count; i++) hash = hash_bytes(hash, &events.moves[i].pose, sizeof(Pose));
    }
    phys_world_destroy(physics);
    job_pool_destroy(jobs);
    return hash;
}
