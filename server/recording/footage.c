#include "server/recording/footage.h"

#include "server/recording/spectator.h"

struct Footage {
    RecordingReader *reader; /* or, for format 1, the next two */
    Playback *playback;
    Spectator *spectator;
    StreamState state;
    uint64_t tick;
    Fields ahead; /* an entry that has been read, but is not yet due */
    RecordingEnd end;
};

static RecordingEnd simulate_entry(Footage *footage, Fields *entry) {
    const Bytes *made = NULL;
    while ((!made || !made->count) && playback_tick(footage->playback)) made = spectator_watch(footage->spectator);
    RecordingEnd ended = playback_report(footage->playback)->end;
    if (ended == RECORDING_WHOLE) made = spectator_end(footage->spectator);
    if (!made || !made->count) return ended;
    *entry = (Fields){made->items, made->count};
    return RECORDING_GOING;
}

/* Returns the tick of the next entry that is no key frame. A spectator gets a snapshot in every period, so a longer gap
 * is damage. */
static uint64_t read_ahead(Footage *footage) {
    for (bool key; !footage->end; footage->ahead = (Fields){0}) {
        if (!footage->ahead.left)
            footage->end = footage->reader ? reader_next(footage->reader, TRACK_FOOTAGE, &footage->ahead)
                                           : simulate_entry(footage, &footage->ahead);
        uint64_t tick = footage_entry_tick(footage->ahead, &key);
        if (!footage->end && tick - footage->tick > PROTOCOL_MAX_SNAPSHOT_TICKS) footage->end = RECORDING_DAMAGED;
        if (!key) return tick;
    }
    return 0;
}

static bool apply_ahead(Footage *footage, Fields *entry) {
    *entry = footage->ahead;
    footage->ahead = (Fields){0};
    if (!stream_state_apply(&footage->state, *entry))
        footage->end = RECORDING_DAMAGED;
    else if (footage->state.ended)
        footage->end = RECORDING_WHOLE;
    return footage->end != RECORDING_DAMAGED;
}

bool footage_tick(Footage *footage, Fields *entry) {
    *entry = (Fields){0};
    uint64_t due = read_ahead(footage);
    if (footage->end) return false;
    /* Only the end may share its tick with the entry before it. */
    if (due == footage->tick) {
        apply_ahead(footage, entry);
        if (!footage->end) footage->end = RECORDING_DAMAGED;
        return false;
    }
    if (due == footage->tick + 1 && !apply_ahead(footage, entry)) return false;
    footage->tick++;
    return true;
}

static bool begin_simulating(Footage *footage, const char *path, Jobs *jobs, Error *err) {
    footage->playback = playback_from(footage->reader, path, jobs, 0, err);
    footage->reader = NULL;
    if (!footage->playback) return false;
    footage->spectator = spectator_create(playback_sim(footage->playback));
    const Bytes *join = spectator_watch(footage->spectator);
    footage->ahead = (Fields){join->items, join->count};
    return true;
}

static bool begin(Footage *footage, const char *path, uint64_t from, Jobs *jobs, Error *err) {
    if (reader_has_footage(footage->reader)) {
        reader_seek(footage->reader, from);
        footage->end = reader_next(footage->reader, TRACK_FOOTAGE, &footage->ahead);
    } else if (!begin_simulating(footage, path, jobs, err)) {
        return false;
    }
    Fields entry;
    if (footage->end || !apply_ahead(footage, &entry))
        return fail(err, "%s: the recording is %s where it would be shown from", path,
                    footage->end == RECORDING_CUT ? "cut short" : "damaged");
    footage->tick = footage->state.tick;
    while (footage->tick < from && footage_tick(footage, &entry)) continue;
    return true;
}

Footage *footage_open(const char *path, uint64_t from, Jobs *jobs, Error *err) {
    Footage *footage = memory_new(1, sizeof *footage);
    footage->reader = reader_open(path, err);
    if (footage->reader && begin(footage, path, from, jobs, err)) return footage;
    footage_close(footage);
    return NULL;
}

void footage_close(Footage *footage) {
    if (!footage) return;
    spectator_destroy(footage->spectator);
    playback_close(footage->playback);
    reader_close(footage->reader);
    stream_state_free(&footage->state);
    free(footage);
}

uint64_t footage_current_tick(const Footage *footage) { return footage->tick; }
const StreamState *footage_state(const Footage *footage) { return &footage->state; }

PlaybackReport footage_report(const Footage *footage) {
    PlaybackReport report = footage->playback ? *playback_report(footage->playback)
                                              : (PlaybackReport){reader_release(footage->reader), true};
    report.end = footage->end;
    return report;
}
