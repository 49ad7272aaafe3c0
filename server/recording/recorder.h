/* Records a match: its inputs, for playback.h to simulate again, and its footage, for footage.h to show. */
#pragma once

#include "server/recording/writer.h"

typedef struct Recorder Recorder;

/* Before the Sim is made from `def`, which it taps for the files that are read. */
Recorder *recorder_create(SimDef *def);
/* Once the Sim is made, and before its first tick. */
bool recorder_start(Recorder *recorder, Sim *sim, const WriterDef *def, Error *err);
/* sim_tick, journalled. With a NULL recorder, only that. */
void recorder_tick(Recorder *recorder, Sim *sim, const SimInput *input);

typedef enum RecorderState { RECORDER_WRITING, RECORDER_WAITING, RECORDER_STOPPED } RecorderState;

/* It waits while the disk fails, and stops for good when too much has piled up or it reaches its limit. `why` is set
 * for those two. */
RecorderState recorder_state(Recorder *recorder, Error *why);
/* Ends the recording and frees the recorder, after the Sim's last tick. False if the file lacks something. Accepts
 * NULL. */
bool recorder_finish(Recorder *recorder, Error *err);
