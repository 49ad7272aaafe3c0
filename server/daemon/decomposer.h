/* Works out the decompositions that scripts have called for, one at a time, on a thread of its own. */
#pragma once

#include "server/sim/sim.h"

#include <pthread.h>
#include <stdatomic.h>

/* All zero is idle. */
typedef struct Decomposer {
    const HullOrder *order; /* NULL while there is no thread */
    HullCache *cache;
    pthread_t thread;
    atomic_bool ended;
} Decomposer;

/* Call before every tick. */
void decomposer_poll(Decomposer *decomposer, const Sim *sim, SimInput *input);
/* Before the simulation is destroyed. */
void decomposer_stop(Decomposer *decomposer);
