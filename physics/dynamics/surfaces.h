/* What two surfaces make of a contact: friction, belts and bounces. All is safe in a job. */
#pragma once

#include "physics/dynamics/world.h"

float surfaces_friction(const PhysSurface *a, const PhysSurface *b);
float pair_restitution(const PhysWorld *physics, const Pair *pair);
/* The velocity of B over A that their belts aim at. */
Vec3 pair_belt_velocity(const PhysWorld *physics, const Pair *pair);

/* When a point will touch, and how fast. One that never does takes infinitely long. */
typedef struct Approach {
    float seconds, speed;
} Approach;

/* `closing` and `pull` are its speed and acceleration toward the other side. */
Approach approach_of(float separation, float closing, float pull);
/* A slower impact does not bounce. */
float pair_bounce_speed(const PhysWorld *physics, const Pair *pair, const Contact *contact);
/* The acceleration that a contact's last force would give its pair. */
float pair_strain(const PhysWorld *physics, const Pair *pair, const Contact *contact);

/* Works out what depends on this step's velocities. Returns LINK_BOUNCES and LINK_CONVEYS, where they hold. */
unsigned pair_prepare(PhysWorld *physics, Pair *pair);
