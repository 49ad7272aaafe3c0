/* With --pause-when-empty, a server that nobody uses stops stepping its world. */
#pragma once

#include "server/match/match.h"

/* It starts as `{seconds}`; with 0 it never pauses. */
typedef struct Pause {
    double seconds;
    uint64_t quiet_ticks;
} Pause;

/* Call in each tick, once all that arrives has been given to the match. `wanted` says that a caller waits on the world.
 */
void pause_update(Pause *pause, Match *match, bool wanted);
bool pause_holds(const Pause *pause);
