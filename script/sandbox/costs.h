/* The time of each script and handler, for as long as someone looks. It changes nothing that scripts can see. */
#pragma once

#include "base/tally.h"

enum { SCRIPT_COSTS_MAX_SPANS = 2000 };

/* One run of a thread, until it ended or waited. */
typedef struct ScriptSpan {
    uint32_t handler; /* a place among the rows */
    uint64_t began, ns;
} ScriptSpan;

/* Amounts are nanoseconds, without those of the threads that a thread set off. Counts are runs. Its owner clears it. */
typedef struct ScriptCosts {
    Tally *scripts, *handlers;
    Array(ScriptSpan) spans;
    uint64_t inner_ns; /* of the threads that the running one has set off */
} ScriptCosts;

typedef struct RunTimer {
    ScriptSpan span;
    uint64_t outer_inner_ns;
} RunTimer;

struct lua_State;

/* These go around a resume of the thread, which belongs to that script. */
RunTimer script_costs_begin(ScriptCosts *costs, struct lua_State *thread, const char *script);
void script_costs_end(ScriptCosts *costs, RunTimer timer, const char *script);
