/* Serves a recording's footage as the daemon serves a match. Whoever joins only watches. */
#pragma once

#include "server/recording/footage.h"

typedef struct ReplayServerDef {
    const char *listen;
    bool open;
    uint64_t last_tick;
    double speed;
} ReplayServerDef;

/* Waits for a first client, and returns at the end of the recording or at a signal. False, with a reason, if it cannot
 * listen. */
bool replay_serve(Footage *footage, const char *path, const ReplayServerDef *def, Error *err);
