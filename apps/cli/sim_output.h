/* What `tumble sim` and `tumble replay` print: JSON Lines, with scripts' errors on standard error. */
#pragma once

#include "server/sim/sim.h"
#include "server/worldfile/source_map.h"

typedef struct SimOutput {
    bool quiet;
    int64_t every; /* ticks between `parts` lines; 0 for only the last */
    /* The rest starts as zero. */
    bool script_failed, parts_printed;
    Array(float) step_ms;
    uint64_t script_ns, character_ns;
    SourceMaps source_maps;
} SimOutput;

/* After each tick. */
void sim_output_tick(SimOutput *output, const Sim *sim);
/* Prints the last parts and the summary, and frees what it holds. */
void sim_output_finish(SimOutput *output, const Sim *sim);
