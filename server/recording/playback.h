/* Simulates a recording again, from its inputs and the files within it alone. */
#pragma once

#include "server/recording/reader.h"

typedef struct Playback Playback;

typedef struct PlaybackReport {
    const char *release; /* that made the recording, as printable text */
    bool has_footage;
    RecordingEnd end;
    bool skipped; /* it holds something that this release does not know */
    bool differs;
    uint64_t differing_tick; /* the first */
    char difference[128];    /* what differs there: "the motion of parts" */
} PlaybackReport;

/* NULL if the file or its world is refused. `most_budget` caps the scripts' recorded budget, unless it is 0. */
Playback *playback_open(const char *path, Jobs *jobs, uint64_t most_budget, Error *err);
/* The same from a reader that was just opened, which it takes. */
Playback *playback_from(RecordingReader *reader, const char *path, Jobs *jobs, uint64_t most_budget, Error *err);
void playback_close(Playback *playback);
Sim *playback_sim(const Playback *playback);
/* Runs the next tick, also after one that differed. False once there is none. */
bool playback_tick(Playback *playback);
/* The entry of inputs that was read last: the start, a tick or the end. */
Fields playback_entry(const Playback *playback);
const PlaybackReport *playback_report(const Playback *playback);
