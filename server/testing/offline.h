/* A simulation without a network, whose database is in memory. It runs the same way every time. */
#pragma once

#include "server/match/gate.h"
#include "server/recording/recorder.h"

/* One tick is: offline_prepare; gate_receive, and whatever else is to be in the input; offline_tick. */
typedef struct Offline {
    Sim *sim;
    SimInput input;
    Gate gate;
    uint64_t clock_ms;
    Log log;
} Offline;

/* It borrows the simulation, and must stay where it is. */
void offline_init(Offline *offline, Sim *sim, uint64_t clock_ms);
void offline_prepare(Offline *offline);
/* `recorder` may be NULL. */
void offline_tick(Offline *offline, Recorder *recorder);
void offline_free(Offline *offline);
