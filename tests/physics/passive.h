/* Random scenes in which nothing does work: all shapes and joints, slender parts, very unequal masses, and parts that
 * are anchored and freed. */
#pragma once

#include "tests/physics/scene.h"

#include <stdio.h>

typedef struct PassiveOutcome {
    /* The most that energy ever stood above an earlier value, as a share of what the scene began with. */
    double energy_gain;
    /* For a scene in empty space, and else 0: the greatest change, as a share of the sum of the bodies' own. */
    double momentum_change, angular_momentum_change;
} PassiveOutcome;

enum { PASSIVE_STEPS = 240 };

/* What docs/physics.md promises. */
static inline bool passive_holds(PassiveOutcome outcome) {
    return outcome.energy_gain <= 0.02 && outcome.momentum_change <= 0.001 && outcome.angular_momentum_change <= 0.05;
}

/* The seed decides all, also whether there is a floor and gravity. `log` may be NULL. */
PassiveOutcome passive_run(uint64_t seed, int steps, FILE *log);
