/* Writes what scripts say to the log, up to a limit. */
#pragma once

#include "base/log.h"
#include "server/sim/sim.h"
#include "server/worldfile/source_map.h"

enum { SCRIPT_LOG_LINES_PER_SECOND = 500 };

/* All zero is new. */
typedef struct ScriptLog {
    uint32_t recent_lines, skipped_lines; /* in this second */
    uint64_t errors, stops;
} ScriptLog;

/* After each tick. */
void script_log_write(ScriptLog *state, const Sim *sim, SourceMaps *maps, const Log *log);
