#include "server/daemon/costs/costs.h"

#include "world/world.h"

#include <assert.h>

static const char *const kind_names[COST_KINDS] = {"phases",  "scripts",    "handlers",   "islands",
                                                   "classes", "properties", "attributes", "remotes"};

double costs_rate(const Costs *costs, CostKind kind, const TallyRow *row) {
    return (double)row->amount * (cost_is_time(kind) ? 1e-9 : 1.0 / 8) * TICKS_PER_SECOND / costs->ticks;
}

void costs_merge(Costs *into, const Costs *from) {
    into->ticks += from->ticks;
    for (CostKind kind = 0; kind < COST_KINDS; kind++) tally_merge(&into->tallies[kind], &from->tallies[kind]);
}

static void add_figure(Json *object, const char *name, double number) {
    json_add(object, name, json_new_number(round(number * 1000) / 1000));
}

static Json *describe_row(const Costs *costs, CostKind kind, const TallyRow *row, SourceMaps *maps) {
    Json *json = json_new(JSON_OBJECT);
    json_add(json, "name", json_new_text(kind == COST_HANDLERS ? source_maps_apply(maps, row->name) : row->name));
    if (cost_is_time(kind)) {
        add_figure(json, "ms", costs_rate(costs, kind, row) * 1000 / TICKS_PER_SECOND);
        add_figure(json, "worstMs", (double)row->most * 1e-6);
    } else {
        add_figure(json, "bytesPerSecond", costs_rate(costs, kind, row));
    }
    add_figure(json, "perSecond", (double)row->count * TICKS_PER_SECOND / costs->ticks);
    if (row->note[0]) json_add(json, "note", json_new_text(row->note));
    return json;
}

void costs_describe(const Costs *costs, uint32_t most_rows, SourceMaps *maps, Json *object) {
    assert(most_rows <= COSTS_MAX_SHOWN);
    json_add(object, "ticks", json_new_integer(costs->ticks));
    for (CostKind kind = 0; kind < COST_KINDS; kind++) {
        const TallyRow *rows[COSTS_MAX_SHOWN];
        Json *list = json_add(object, kind_names[kind], json_new(JSON_LIST));
        for (uint32_t i = 0, count = tally_greatest(&costs->tallies[kind], rows, most_rows); i < count; i++)
            json_add(list, NULL, describe_row(costs, kind, rows[i], maps));
    }
}

void costs_clear(Costs *costs) {
    costs->ticks = 0;
    for (CostKind kind = 0; kind < COST_KINDS; kind++) tally_clear(&costs->tallies[kind]);
}

void costs_free(Costs *costs) {
    for (CostKind kind = 0; kind < COST_KINDS; kind++) tally_free(&costs->tallies[kind]);
}
