/* Floats loose parts in `water` parts. */
#pragma once

#include "world/classes/part.h"

/* A water part as the last step had it. */
typedef struct Pool {
    InstanceId part;
    Aabb bounds;
    uint16_t alterations;
    bool is_new;
} Pool;

/* A piece of water near the assembly that is being floated. */
typedef struct Liquid {
    PhysPlaced placed;
    float density;
    Vec3 current;
} Liquid;

/* All zero is empty. */
typedef struct Waters {
    Array(Pool) pools;
    Array(Liquid) near;
    Array(PhysImmersion) pieces;
    Array(uint64_t) awake;
} Waters;

/* For a water part that is getting a collider. It is dropped once it is no longer one. */
static inline void waters_add(World *world, Part *part) {
    if (part_rare(part)->pooled) return;
    array_push(&world->waters->pools, (Pool){part->instance.id, .is_new = true});
    ((PartRare *)world_own_rare(&part->instance))->pooled = true;
}
/* The world is flushed. */
void waters_before_step(World *world);
void waters_free(World *world);
/* In world space. */
static inline Vec3 water_current(const Part *water, Quat orientation) {
    return quat_rotate(orientation, part_rare(water)->surface_velocity);
}
