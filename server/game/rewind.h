/* Where characters and moving parts were during the last second, for queries as a player saw the world. */
#pragma once

#include "world/query.h"

enum { REWIND_TICKS = 64 };

/* Of a character, the root of an assembly, or a part that a motor drives. By tick, around a ring. */
typedef struct Trail {
    InstanceId id;
    uint64_t moved_tick;
    uint8_t jumps[REWIND_TICKS];
    Pose poses[REWIND_TICKS];
} Trail;

/* All zero is empty. */
typedef struct Rewind {
    Array(Trail *) trails;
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
