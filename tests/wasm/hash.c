/* Runs world files under WebAssembly or on another processor, and prints each one's hash, as `tumble sim` would: hash
 * TICKS WORLD... */
#include "server/script/watchdog.h"
#include "server/sim/sim.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* WebAssembly has no signals, so no script is stopped by the clock here. */
struct Watchdog {
    char unused;
};

Watchdog *watchdog_create(Sandbox *sandbox, Error *err) {
    static Watchdog idle;
    (void)sandbox, (void)err;
    return &idle;
}

void watchdog_destroy(Watchdog *watchdog) { (void)watchdog; }
void watchdog_run(Watchdog *watchdog, bool running) { (void)watchdog, (void)running; }

int main(int count, char **words) {
    for (int i = 2; i < count; i++) {
        Error err;
        Sim *sim = sim_create(&(SimDef){words[i]}, &err);
        if (!sim) return fprintf(stderr, "%s\n", err.text), EXIT_FAILURE;
        for (long tick = strtol(words[1], NULL, 10); tick > 0; tick--) sim_tick(sim, NULL);
        printf("%016" PRIx64 "\n", sim_hash(sim));
        sim_destroy(sim);
    }
    return EXIT_SUCCESS;
}
