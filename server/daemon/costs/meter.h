/* Measures ticks in detail, but only those that someone is waiting for. */
#pragma once

#include "server/daemon/costs/costs.h"
#include "server/daemon/profile.h"
#include "server/match/match.h"

/* For one who looks again and again, and gets the last whole second's worth of ticks at once. */
typedef struct CostWindow {
    uint32_t stride;     /* it takes one tick in so many */
    uint32_t ticks_left; /* until it stops, unless it is looked at again */
    Costs filling, full;
} CostWindow;

typedef struct Meter {
    Costs tick; /* the last; it has 0 ticks if that was not measured */
    ScriptCosts scripts;
    TrafficCosts traffic;
    bool is_wanted; /* by a call that is waiting; it holds for the next tick */
    CostWindow metrics, page;
} Meter;

/* It must then stay where it is. */
void meter_init(Meter *meter);
/* These go around a tick's simulation and publication. */
void meter_begin_tick(Meter *meter, Match *match);
void meter_end_tick(Meter *meter, Match *match, const TickProfile *profile);
/* Keeps the window filling for that long. Its costs are empty at first. */
const Costs *meter_look(CostWindow *window, uint32_t seconds);
void meter_free(Meter *meter);
