/* A blast. The game sets it off: see server/game/explosions.h. */
#pragma once

#include "world/world.h"

typedef struct Explosion {
    Instance instance;
    Vec3 position;
    float blast_radius, blast_pressure, break_radius, damage;
    bool blocked_by_walls;
    bool listed;            /* it is among the world's `explosions` */
    uint64_t exploded_tick; /* 0 until then */
} Explosion;

extern const Class explosion_class;
