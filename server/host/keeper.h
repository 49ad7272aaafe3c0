/* What the daemon keeps on disk: the recording of the match. */
#pragma once

#include "server/host/settings.h"
#include "server/sim/recording/recorder.h"

/* All zero is new. */
typedef struct Keeper {
    const Settings *settings;
    Sim *sim;
    bool started;
    Recorder *recorder; /* NULL without --record */
    RecorderState recorder_state;
} Keeper;

/* In place of sim_create. */
Sim *keeper_open_world(Keeper *keeper, const Settings *settings, SimDef def, Error *err);
/* Once nothing else can refuse the start. */
bool keeper_start(Keeper *keeper, Error *err);
/* In place of sim_tick. */
void keeper_tick(Keeper *keeper, const SimInput *input);
/* Before the Sim is destroyed. */
void keeper_stop(Keeper *keeper);
