#include "tests/physics/passive.h"

Test(passive, scenes_gain_no_energy_and_keep_their_momentum) {
    for (unsigned seed = 0; seed < 24; seed++) {
        PassiveOutcome outcome = passive_run(seed, PASSIVE_STEPS, NULL);
        cr_expect(passive_holds(outcome), "seed %u: energy %g, momentum %g, angular momentum %g", seed,
                  outcome.energy_gain, outcome.momentum_change, outcome.angular_momentum_change);
    }
}
