/* A world of scripts, ticked in this process. */
#pragma once

#include "server/sim/sim.h"
#include "tests/expect.h"

/* Each of `sources`, which ends with NULL, becomes a Script: "S1", "S2" and so on. */
Sim *simulate(SimDef def, const char *const *sources);
/* Ticks, and gives the lines of that tick as "script: text\n". They last until the next call. */
const char *tick_lines(Sim *sim, const SimInput *input);
