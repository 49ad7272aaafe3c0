/* For the loops that are about to read these: a large world does not fit in the cache. */
#pragma once

#include "base/prefetch.h"
#include "physics/dynamics/world.h"

static inline void prefetch_collider(const PhysWorld *physics, uint32_t collider) {
    prefetch_bytes(&physics->colliders.items[collider], sizeof(Collider));
    prefetch_bytes(&physics->broadphase.fat_boxes.items[collider], sizeof(Aabb));
}

static inline void prefetch_first_collider(const PhysWorld *physics, uint32_t body) {
    uint32_t first = physics->bodies.items[body].first_collider;
    if (first != NO_INDEX) prefetch_collider(physics, first);
}

static inline void prefetch_pair(const PhysWorld *physics, const Pair *pair) {
    for (int side = 0; side < 2; side++) {
        prefetch_collider(physics, pair->colliders[side]);
        prefetch_bytes(&physics->bodies.items[pair->bodies[side]], offsetof(Body, force));
    }
}
