/* Talks to the Agones sidecar through its REST API. It tells of readiness, health, the number of players and the end,
 * and it watches for the allocation. */
#pragma once

#include "base/log.h"
#include "server/sim/input.h"

enum { AGONES_IDLE_SECONDS = 300 }; /* the default of --idle-shutdown, since nothing else ends an allocated server */

typedef struct Agones Agones;

typedef struct AgonesState {
    bool healthy, draining;
    bool over; /* nothing is left that must happen before the pod is deleted */
    uint32_t players, max_players;
} AgonesState;

/* `*agones` stays NULL without AGONES_SDK_HTTP_PORT, which Agones sets; the other functions accept that. */
bool agones_create(Agones **agones, const Log *log, Error *err);
void agones_destroy(Agones *agones);
/* After each tick. Whatever fails is tried again. News of the allocation is added to `input`. */
void agones_update(Agones *agones, AgonesState state, SimInput *input);
bool agones_awaits_allocation(const Agones *agones);
/* Whether the sidecar has heard that it is over, or there is none. */
bool agones_knows_of_end(const Agones *agones);
