/* A spectator within the process, who has no budget and loses nothing. What it is sent becomes entries of footage. */
#pragma once

#include "server/recording/format.h"

typedef struct Spectator Spectator;

Spectator *spectator_create(Sim *sim);
void spectator_destroy(Spectator *spectator); /* accepts NULL */
/* Once before the first tick, which gives the join, and then after each. The entry lasts until the next call, and is
 * empty if there was nothing to see. */
const Bytes *spectator_watch(Spectator *spectator);
/* The last entry of a match that was seen to its end. */
const Bytes *spectator_end(Spectator *spectator);
