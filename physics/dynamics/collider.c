#include "physics/dynamics/state.h"

PhysColliderDef phys_collider_defaults(void) {
    return (PhysColliderDef){.surface.friction = 0.3f,
                             .filter = {UINT32_MAX, UINT32_MAX, 0, PHYS_SOLID | PHYS_TOUCHES | PHYS_QUERIED}};
}

ColliderId phys_collider_create(PhysWorld *physics, const PhysColliderDef *def, BodyId body, Pose pose) {
    uint32_t index = ids_take(&physics->collider_ids);
    array_resize(&physics->colliders, physics->collider_ids.generations.count);
    physics->colliders.items[index] = (Collider){*def, pose, body.index, .next_in_body = NO_INDEX};
    return (ColliderId){index, ids_generation(&physics->collider_ids, index)};
}

void phys_collider_destroy(PhysWorld *physics, ColliderId collider) {
    ids_release(&physics->collider_ids, collider.index);
}
void phys_collider_configure(PhysWorld *physics, ColliderId collider, const PhysColliderDef *def) {
    physics->colliders.items[collider.index].def = *def;
}

void phys_collider_place(PhysWorld *physics, ColliderId collider, BodyId body, Pose pose) {
    physics->colliders.items[collider.index].body = body.index;
    physics->colliders.items[collider.index].local = pose;
}
