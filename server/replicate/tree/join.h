/* Brings a viewer what it lacks a little at a time, nearest first, and takes back what it has left far behind. */
#pragma once

#include "base/bitset.h"
#include "server/replicate/replicator.h"

/* What a viewer holds of the tree, counting what is on its way, and what it is to get next. */
typedef struct Join {
    Bitset known, wished;
    IndexArray queue;   /* what the last search found, the nearest last */
    uint32_t unqueued;  /* what it found beyond that */
    uint32_t near_left; /* how many of both are in the viewer's surroundings */
    uint32_t sent_count;
    bool streaming, has_wishes, must_search;
    bool behind; /* it may lack anything */
    Vec3 searched_from;
    uint64_t next_search, surrounded_tick; /* the second is 0 until its surroundings are on their way */
} Join;

/* Has it look through the whole world for what it lacks. */
void join_start_over(Viewer *viewer);
bool join_has_work(const Viewer *viewer);
/* Queues about this many bytes of instances. `rivals` joins share this tick's time. */
void join_advance(Viewer *viewer, uint32_t bytes, uint32_t rivals);
void join_free(Join *join);
