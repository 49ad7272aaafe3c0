/* Tells the Agones sidecar, through its REST API, of readiness, health, the number of players and the end. */
#pragma once

#include "base/log.h"

#include <stdint.h>

typedef struct Agones Agones;

typedef struct AgonesState {
    bool healthy, draining;
    bool over; /* nothing is left that must happen before the pod is deleted */
    uint32_t players, max_players;
} AgonesState;

/* `*agones` stays NULL without AGONES_SDK_HTTP_PORT, which Agones sets; the other functions accept that. */
bool agones_create(Agones **agones, const Log *log, Error *err);
void agones_destroy(Agones *agones);
/* After each tick. Whatever fails is tried again. */
void agones_update(Agones *agones, AgonesState state);
/* Whether the sidecar has heard that it is over, or there is none. */
bool agones_knows_of_end(const Agones *agones);
