/* Keeps what a viewer knows of each slot in step with the slots' owners and changes. */
#pragma once

#include "base/bitset.h"
#include "server/replicate/limits.h"
#include "server/replicate/replicator.h"

/* One viewer's knowledge of one body. Frames count its snapshots, here in 16 bits that wrap. */
typedef struct Seen {
    uint16_t sent;  /* the last frame that had it, and is not known to be lost */
    uint16_t acked; /* bit n: the client has acknowledged the frame n before that */
} Seen;

enum { SEEN_LONG_AGO = 1000 }; /* frames: too old for a baseline, and more than overdue */

_Static_assert(MOTION_HISTORY == 16, "`acked` has a bit for each age");

static inline uint32_t seen_wait(Seen seen, uint32_t frame) { return (uint16_t)(frame - seen.sent); }

/* A bit for each age at which, in this frame, the client has a baseline. */
static inline uint32_t seen_ages(Seen seen, uint32_t frame) {
    return (uint16_t)((uint32_t)seen.acked << lesser(seen_wait(seen, frame), MOTION_HISTORY));
}

static inline void seen_move_up(Seen *seen, uint32_t frame) {
    *seen = (Seen){(uint16_t)frame, (uint16_t)seen_ages(*seen, frame)};
}

typedef struct SeenBodies {
    Bitset pending, ignored; /* slots; the second of parts that it does not hold */
    Array(Seen) slots;
    IndexArray since;        /* by slot: the tick of the tree record, from the viewer's epoch */
    IndexArray latest_since; /* no less than any of 64 of those */
    uint32_t frame;
} SeenBodies;

/* Exact from `floor` on, and otherwise some tick before that. Most slots are old, and need not be read. */
static inline uint32_t seen_since(const SeenBodies *seen, uint32_t slot, uint32_t floor) {
    uint32_t latest = seen->latest_since.items[slot / 64];
    return latest < floor ? latest : seen->since.items[slot];
}

/* Forgets what the viewer knew of the slot. */
void seen_restart(Viewer *viewer, uint32_t slot);
void seen_ignore(Viewer *viewer, uint32_t slot);
/* Takes in what has changed since its last snapshot. */
void seen_begin_frame(Viewer *viewer);
void seen_free(SeenBodies *seen);
