#include "physics/dynamics/state.h"

PhysWorld *phys_world_create(const PhysWorldDef *def) {
    PhysWorld *physics = memory_new(1, sizeof *physics);
    physics->def = *def;
    phys_body_create(physics, &(PhysBodyDef){.motion = PHYS_KINEMATIC}, POSE_IDENTITY);
    return physics;
}

void phys_world_destroy(PhysWorld *physics) {
    if (!physics) return;
    ids_free(&physics->body_ids);
    ids_free(&physics->collider_ids);
    array_free(&physics->bodies);
    array_free(&physics->colliders);
    array_free(&physics->fat_boxes);
    array_free(&physics->moves);
    free(physics);
}

void phys_world_set_gravity(PhysWorld *physics, Vec3 gravity) { physics->def.gravity = gravity; }

PhysEvents phys_world_events(const PhysWorld *physics) {
    return (PhysEvents){physics->touches.items, physics->impacts.items, physics->loads.items,   physics->moves.items,
                        physics->broken.items,  physics->touches.count, physics->impacts.count, physics->loads.count,
                        physics->moves.count,   physics->broken.count};
}

void phys_world_clear_touches(PhysWorld *physics) { physics->touches.count = 0; }
