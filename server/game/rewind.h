/* Where characters and moving parts were during the last second, for queries as a player saw the world. */
#pragma once

#include "world/query.h"

enum { REWIND_TICKS = 64 };

typedef struct TrailPoint {
    Pose pose;
    uint8_t jumps;
} TrailPoint;

/* Of a character, the root of an assembly, or a part that a motor drives. */
typedef struct Trail {
    InstanceId id; /* none in a vacant place */
    uint64_t moved_tick, first_tick;
    TrailPoint before; /* its first tick */
} Trail;

/* All zero is empty. */
typedef struct Rewind {
    Array(Trail) trails;
    IndexArray vacant;
    /* By tick around a ring, and then as `trails`, so that recording a tick writes one stretch of memory. */
    Array(TrailPoint) points[REWIND_TICKS];
    uint64_t tick;     /* the last that was recorded */
    IndexArray places; /* by instance index: 1 + its place in `trails`, or 0 */
    Array(PhysPlaced) past;
    const World *world;
} Rewind;

/* After each tick's moves. */
void rewind_record(Rewind *rewind, const World *world);
/* Makes a query see the world as at `tick`, but no further back than `maxRewind`, and `viewer` where it is now.
 * The options last until the next call or edit. */
void rewind_query(Rewind *rewind, World *world, double tick, InstanceId viewer, QueryOptions *options);
/* Between the step and rewind_record: a part's pose at `tick`, or at the nearest moment that is kept. False for one
 * that has been still, or has jumped since. */
bool rewind_part(const Rewind *rewind, const World *world, const Part *part, double tick, Pose *pose);
/* Leaves it empty. */
void rewind_free(Rewind *rewind);
