/* Serves a recording as the daemon serves a match. Whoever joins only watches. */
#pragma once

#include "server/sim/recording/playback.h"

typedef struct ReplayServerDef {
    const char *listen;
    bool open;
    int64_t from;
    uint64_t last_tick;
    double speed;
} ReplayServerDef;

/* Waits for a first client, and returns at the end of the recording or at a signal. False, having said why, if it
 * cannot listen. */
bool replay_serve(Playback *playback, const char *path, const ReplayServerDef *def);
