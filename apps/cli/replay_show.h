/* Prints a recording's footage, as a client that watches it holds it. */
#pragma once

#include "server/recording/footage.h"

/* A line after the last tick, and after each multiple of `every` unless that is 0. False, with a reason, if the client
 * refuses the footage. */
bool replay_show(Footage *footage, uint64_t last_tick, uint64_t every, Error *err);
