#include "physics/dynamics/state.h"

void boxes_refresh(PhysWorld *physics) {
    array_resize(&physics->fat_boxes, physics->colliders.count);
    for (uint32_t i = 0; i < physics->colliders.count; i++) {
        const Collider *collider = &physics->colliders.items[i];
        if (ids_in_use(&physics->collider_ids, i))
            physics->fat_boxes.items[i] = phys_shape_bounds(&collider->def.shape, collider_pose(physics, collider));
    }
}
