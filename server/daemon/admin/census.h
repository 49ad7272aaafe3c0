/* Counting parts takes a pass over the world, so requests that come close together share one. */
#pragma once

#include "world/world.h"

/* All zero is stale. */
typedef struct Census {
    uint64_t stale_tick;
    uint32_t parts, awake, bodies, awake_bodies;
} Census;

/* Returns `last`, after counting again if it is over a quarter of a second old. */
Census census_take(Census *last, const World *world);
