/* Where the time and the bytes of some ticks went. */
#pragma once

#include "base/json/tree.h"
#include "base/tally.h"
#include "server/worldfile/source_map.h"

typedef enum CostKind {
    COST_PHASES, /* these four in nanoseconds */
    COST_SCRIPTS,
    COST_HANDLERS,
    COST_ISLANDS,
    COST_CLASSES, /* and the rest in bits */
    COST_PROPERTIES,
    COST_ATTRIBUTES,
    COST_REMOTES,
    COST_KINDS
} CostKind;

enum { COSTS_MAX_SHOWN = 100 };

/* All zero is empty. */
typedef struct Costs {
    uint32_t ticks;
    Tally tallies[COST_KINDS];
} Costs;

static inline bool cost_is_time(CostKind kind) { return kind < COST_CLASSES; }
/* Seconds, or bytes, for each second of the game. */
double costs_rate(const Costs *costs, CostKind kind, const TallyRow *row);

void costs_merge(Costs *into, const Costs *from);
/* Adds a list of the costliest of each kind to the object. */
void costs_describe(const Costs *costs, uint32_t most_rows, SourceMaps *maps, Json *object);
void costs_clear(Costs *costs);
void costs_free(Costs *costs);
