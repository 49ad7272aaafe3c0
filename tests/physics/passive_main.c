/* passive FIRST COUNT runs many passive scenes, and names those that gain energy or lose momentum. With a count of 1 it
 * prints each step. */
#include "tests/physics/passive.h"

int main(int count, char **words) {
    if (count != 3) return fputs("usage: passive FIRST_SEED COUNT\n", stderr), 2;
    uint64_t first = strtoull(words[1], NULL, 10), scenes = strtoull(words[2], NULL, 10), failed = 0;
    PassiveOutcome worst = {0};
    for (uint64_t seed = first; seed < first + scenes; seed++) {
        PassiveOutcome o = passive_run(seed, PASSIVE_STEPS, scenes == 1 ? stdout : NULL);
        worst = (PassiveOutcome){fmax(worst.energy_gain, o.energy_gain), fmax(worst.momentum_change, o.momentum_change),
                                 fmax(worst.angular_momentum_change, o.angular_momentum_change)};
        if (passive_holds(o)) continue;
        failed++;
        printf("seed %llu: energy %.3g, momentum %.3g, angular momentum %.3g\n", (unsigned long long)seed,
               o.energy_gain, o.momentum_change, o.angular_momentum_change);
    }
    printf("%llu of %llu failed; the worst were energy %.3g, momentum %.3g, angular momentum %.3g\n",
           (unsigned long long)failed, (unsigned long long)scenes, worst.energy_gain, worst.momentum_change,
           worst.angular_momentum_change);
    return failed > 0;
}
