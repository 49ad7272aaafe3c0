/* What the daemon keeps on disk: the saved world, and the recording of the match. */
#pragma once

#include "server/daemon/saver.h"
#include "server/daemon/settings.h"
#include "server/recording/recorder.h"

/* All zero is new. */
typedef struct Storage {
    const Settings *settings;
    Sim *sim;
    bool started, last_save_failed;
    Saver *saver;       /* NULL without --save */
    Recorder *recorder; /* NULL without --record */
    RecorderState recorder_state;
    bool has_level; /* the world file is no save, so its edits can be applied */
} Storage;

/* In place of sim_create. It resumes from the save if there is one. */
Sim *storage_open_world(Storage *storage, const Settings *settings, SimDef def, Error *err);
/* Once nothing else can refuse the start. */
bool storage_start(Storage *storage, Error *err);
/* Once the tick has been sent. */
void storage_after_tick(Storage *storage);
/* Saves a last time and ends the recording, unless that has been done. Further ticks are not kept. */
void storage_finish(Storage *storage);
/* Before the Sim is destroyed. */
void storage_stop(Storage *storage);
