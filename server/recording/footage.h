/* Reads what a spectator saw of a recorded match, tick by tick, from any tick on. No simulation runs, so any release
 * shows the same. Only a recording in format 1, which has no footage, is simulated to make some. */
#pragma once

#include "server/recording/playback.h"
#include "server/recording/stream_state.h"

typedef struct Footage Footage;

/* It stands at the tick `from`, or at the end if that comes first. NULL if the file is refused. */
Footage *footage_open(const char *path, uint64_t from, Jobs *jobs, Error *err);
void footage_close(Footage *footage); /* accepts NULL */
/* Goes on by one tick, and gives its entry, which may be empty and lasts until the next call. False at the end. */
bool footage_tick(Footage *footage, Fields *entry);
uint64_t footage_current_tick(const Footage *footage);
const StreamState *footage_state(const Footage *footage);
/* It tells of differences only for format 1. */
PlaybackReport footage_report(const Footage *footage);
