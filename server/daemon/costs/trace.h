/* Ticks in Chrome's Trace Event Format, which Perfetto opens. */
#pragma once

#include "server/daemon/costs/meter.h"

#include <stdio.h>

void trace_begin(FILE *to);
/* The tick that the meter has just measured. Times count from `origin_ns`. */
void trace_add_tick(FILE *to, uint64_t origin_ns, const Meter *meter, const TickProfile *profile, const Sim *sim,
                    SourceMaps *maps);
void trace_end(FILE *to, uint32_t ticks);
