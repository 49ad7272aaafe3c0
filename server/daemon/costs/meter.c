#include "server/daemon/costs/meter.h"

/* A server is scraped all day, so metrics take a sample. This shares no factor with the periods of snapshots, or with a
 * second, so it meets all that they bring equally often. */
enum { METRICS_STRIDE = 7 };

void meter_init(Meter *meter) {
    Tally *tallies = meter->tick.tallies;
    *meter = (Meter){.scripts = {&tallies[COST_SCRIPTS], &tallies[COST_HANDLERS]},
                     .traffic = {&tallies[COST_CLASSES], &tallies[COST_PROPERTIES], &tallies[COST_ATTRIBUTES],
                                 &tallies[COST_REMOTES]},
                     .metrics.stride = METRICS_STRIDE,
                     .page.stride = 1};
}

static bool takes(const CostWindow *window, uint64_t tick) { return window->ticks_left && tick % window->stride == 0; }

void meter_begin_tick(Meter *meter, Match *match) {
    uint64_t tick = sim_world(match->def.sim)->tick + 1;
    if (meter->tick.ticks) costs_clear(&meter->tick);
    meter->scripts.spans.count = 0;
    if (!meter->is_wanted && !takes(&meter->metrics, tick) && !takes(&meter->page, tick)) return;
    meter->is_wanted = false;
    meter->tick.ticks = 1;
    sim_measure(match->def.sim, &meter->scripts);
    replicator_measure(match->replicator, &meter->traffic);
}

static void add_islands(Tally *tally, const World *world) {
    const PhysIslandCost *islands;
    for (uint32_t i = 0, count = phys_world_costliest_islands(world->physics, &islands); i < count; i++) {
        const PhysIslandCost *island = &islands[i];
        const Instance *part = world_remains(world, instance_id_unpack(island->user));
        char path[WORLD_PATH_BYTES];
        TallyRow *row = tally_add_named(tally, part ? world_path(world, part, path) : "(destroyed)", island->ns, 1);
        snprintf(row->note, sizeof row->note, "%u bodies, %u contacts, %u joints, %u sub-steps%s", island->bodies,
                 island->contacts, island->joints, island->substeps, island->direct ? ", direct" : "");
    }
}

static void advance(CostWindow *window, const Costs *tick, uint64_t number) {
    if (!window->ticks_left) return;
    if (takes(window, number)) costs_merge(&window->filling, tick);
    if (window->filling.ticks == TICKS_PER_SECOND) {
        Costs spare = window->full;
        window->full = window->filling;
        window->filling = spare;
        costs_clear(&window->filling);
    }
    if (--window->ticks_left) return;
    costs_clear(&window->filling);
    costs_clear(&window->full);
}

void meter_end_tick(Meter *meter, Match *match, const TickProfile *profile) {
    const World *world = sim_world(match->def.sim);
    if (meter->tick.ticks) {
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            tally_add_named(&meter->tick.tallies[COST_PHASES], phase_names[phase], profile->phase_ns[phase], 1);
        add_islands(&meter->tick.tallies[COST_ISLANDS], world);
        sim_measure(match->def.sim, NULL);
        replicator_measure(match->replicator, NULL);
    }
    advance(&meter->metrics, &meter->tick, world->tick);
    advance(&meter->page, &meter->tick, world->tick);
}

const Costs *meter_look(CostWindow *window, uint32_t seconds) {
    window->ticks_left = seconds * TICKS_PER_SECOND;
    return &window->full;
}

void meter_free(Meter *meter) {
    Costs *all[] = {&meter->tick, &meter->metrics.filling, &meter->metrics.full, &meter->page.filling,
                    &meter->page.full};
    for (size_t i = 0; i < COUNT_OF(all); i++) costs_free(all[i]);
    array_free(&meter->scripts.spans);
}
