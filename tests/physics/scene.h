/* Small worlds built straight on the physics header. */
#pragma once

#include "base/random.h"
#include "physics/physics.h"
#include "tests/expect.h"

#define GRAVITY 196.2f

typedef struct Thing {
    BodyId body;
    ColliderId collider;
} Thing;

PhysWorld *scene_create(float gravity, Jobs *jobs, bool portable);
/* Of density 1. */
PhysColliderDef scene_collider(PhysShapeKind kind, Vec3 half, uint64_t user);
Thing scene_add(PhysWorld *physics, PhysColliderDef def, Vec3 position);
/* Its top is at y = 0, and its user value is 0. */
ColliderId scene_add_floor(PhysWorld *physics);
void scene_run(PhysWorld *physics, int steps);
Vec3 scene_position(const PhysWorld *physics, Thing thing);
Vec3 scene_random_vector(Random *random, float most);
