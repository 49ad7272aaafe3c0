/* The CPU time of each tick of a world, until its script shuts it down: path_costs tools/bench/maze.json
 * Runs repeat, so each tick's time is the least of several, which leaves out what else the machine did. */
#include "server/sim/sim.h"

#include <stdio.h>
#include <time.h>

enum { RUNS = 3, MAX_TICKS = 10 * 60 * TICKS_PER_SECOND };

static double cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int compare(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

int main(int argc, char **argv) {
    static double times[MAX_TICKS];
    uint32_t ticks = 0, busy = 0, most_work = 0;
    for (int run = 0; run < RUNS; run++) {
        Error err;
        Sim *sim = sim_create(&(SimDef){argc > 1 ? argv[1] : "tools/bench/maze.json"}, &err);
        if (!sim) return fprintf(stderr, "%s\n", err.text), 2;
        const ScriptsReport *report = &sim_report(sim)->scripts;
        for (ticks = busy = 0; ticks < MAX_TICKS && !report->shutdown; ticks++) {
            double began = cpu_ms();
            sim_tick(sim, NULL);
            times[ticks] = fmin(cpu_ms() - began, run ? times[ticks] : INFINITY);
            uint32_t work = sim_players(sim)->characters.path_work;
            busy += work > PATHS_WORK_PER_TICK / 2;
            most_work = work > most_work ? work : most_work;
            for (uint32_t i = 0; !run && i < report->line_count; i++) puts(report->lines[i].text);
        }
        sim_destroy(sim);
    }
    printf("%u ticks, %u of them busy with searches; at most %u units of work in one, for a budget of %d\n", ticks,
           busy, most_work, PATHS_WORK_PER_TICK);
    double first = times[0];
    qsort(times, ticks, sizeof *times, compare);
    double worst = times[ticks - 1 - (ticks > 1 && times[ticks - 1] == first)];
    printf("ms: the first tick, which builds the world, %.2f; median %.2f; 99%% %.2f; the worst later one %.2f\n",
           first, times[ticks / 2], times[ticks * 99 / 100], worst);
    return worst < 1000.0 / TICKS_PER_SECOND && ticks < MAX_TICKS ? 0 : 1;
}
