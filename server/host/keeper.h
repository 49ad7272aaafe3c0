/* What the daemon keeps on disk: the saved world, and the recording of the match. */
#pragma once

#include "server/host/saver.h"
#include "server/host/settings.h"
#include "server/sim/recording/recorder.h"

/* All zero is new. */
typedef struct Keeper {
    const Settings *settings;
    Sim *sim;
    bool started;
    Saver *saver;       /* NULL without --save */
    Recorder *recorder; /* NULL without --record */
    RecorderState recorder_state;
} Keeper;

/* In place of sim_create. It resumes from the save if there is one. */
Sim *keeper_open_world(Keeper *keeper, const Settings *settings, SimDef def, Error *err);
/* Once nothing else can refuse the start. */
bool keeper_start(Keeper *keeper, Error *err);
/* In place of sim_tick. */
void keeper_tick(Keeper *keeper, const SimInput *input);
/* Once the tick has been sent. */
void keeper_after_tick(Keeper *keeper);
/* Saves a last time and ends the recording, unless that has been done. Further ticks are not kept. */
void keeper_finish(Keeper *keeper);
/* Before the Sim is destroyed. */
void keeper_stop(Keeper *keeper);
