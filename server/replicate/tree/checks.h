/* Checksums for viewers that ask for them, over one stretch of indices after another. They are taken from the world
 * and not from what was sent, so they also show an edit that was never passed on. */
#pragma once

#include "server/replicate/replicator.h"

typedef struct Checks {
    bool wanted;
    uint32_t cursor; /* the index at which the next stretch begins */
    uint64_t next_tick;
} Checks;

/* If the viewer has asked for one, and it is due. Before its snapshot. */
void checks_send(Viewer *viewer);
