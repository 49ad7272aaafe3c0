#include "server/sim/sim.h"

#include "base/clock.h"
#include "server/sim/script_files.h"

#include <string.h>

struct Sim {
    World *world;
    WorldSource source;
    GameEvents events;
    Players players;
    Scripts *scripts;
    SimReport report;
};

Sim *sim_create(const SimDef *def, Error *err) {
    const char *simd = getenv("TUMBLE_SIMD");
    WorldDef world_def = {.simulated = true,
                          .never_sleep = def->never_sleep,
                          .portable = simd && strcmp(simd, "baseline") == 0,
                          .jobs = def->jobs};
    Sim *sim = memory_new(1, sizeof *sim);
    sim->world = worldfile_read(def->world_path, world_def, &sim->source);
    if (sim->world) script_files_load(sim->world, &sim->source);
    if (!source_accepted(&sim->source, err)) {
        sim_destroy(sim);
        return NULL;
    }
    players_init(&sim->players, sim->world);
    sim->scripts =
        scripts_create(&(ScriptsDef){sim->world, &sim->players, def->script_budget, def->script_memory_mib, def->seed});
    return sim;
}

void sim_destroy(Sim *sim) {
    if (!sim) return;
    scripts_destroy(sim->scripts);
    players_free(&sim->players);
    game_events_free(&sim->events);
    world_free(sim->world);
    source_free(&sim->source);
    free(sim);
}

void sim_tick(Sim *sim, const SimInput *input) {
    (void)input;
    scripts_begin_tick(sim->scripts);
    game_events_begin(&sim->events, sim->world);
    scripts_settle(sim->scripts);
    scripts_before_step(sim->scripts);
    world_flush(sim->world);
    uint64_t start = clock_now_ns();
    world_step(sim->world);
    sim->report.step_ns = clock_now_ns() - start;
    game_events_gather(&sim->events, sim->world);
    scripts_after_step(sim->scripts);
    sim->report.scripts = scripts_report(sim->scripts);
    world_flush(sim->world);
}

const World *sim_world(const Sim *sim) { return sim->world; }
const GameEvents *sim_events(const Sim *sim) { return &sim->events; }
const WorldSource *sim_source(const Sim *sim) { return &sim->source; }
const SimReport *sim_report(const Sim *sim) { return &sim->report; }
void sim_observe(Sim *sim, WorldObserver observer) { world_observe(sim->world, observer); }
void sim_unobserve(Sim *sim, const void *context) { world_unobserve(sim->world, context); }
