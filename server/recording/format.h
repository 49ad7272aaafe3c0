/* What the writing and the reading of recordings share. docs/internals/formats.md describes the file. */
#pragma once

#include "server/recording/fields.h"
#include "server/sim/sim.h"

#define RECORDING_MAGIC "\x89TUMBLE\n"

enum {
    /* Raised only if older releases could not play a recording by skipping what they do not know. */
    RECORDING_VERSION = 2,
    RECORDING_MAGIC_BYTES = 8,
    FRAME_HEAD_BYTES = 12,
    FRAME_MAX_BYTES = 1 << 30,
    MAX_SESSIONS = 1 << 16, /* different numbers in one recording */
};

/* A recording has two tracks, each a run of entries: what came into the match, and what a spectator saw of it. */
typedef enum RecordingTrack { TRACK_INPUTS, TRACK_FOOTAGE, TRACK_COUNT } RecordingTrack;

/* The fields of a frame after the first. FRAME_KEY comes first, and has the tick. A track's field is FRAME_TRACK + its
 * number, and holds the next bytes of its zstd stream, which give whole entries, each a field numbered as that one. */
enum { FRAME_KEY = 7, FRAME_TRACK = 8 };
/* The fields of an entry of footage. A key frame's first message is a welcome. */
enum { FOOTAGE_TICK = 1, FOOTAGE_MESSAGE = 2, FOOTAGE_MESH = 3, FOOTAGE_END = 4 };
/* The fields of an entry of inputs. The first entry has the start; each later one is a tick, or the end. */
enum {
    ITEM_START = 1,
    ITEM_FILE = 2,
    ITEM_PATH = 3,
    ITEM_EVENT = 4,
    ITEM_DIGEST = 5,
    ITEM_END = 6,
    ITEM_TIME_STOP = 7,
    ITEM_CLOCK = 8
};
/* Those of a file, which has a text or else the reason why it could not be read. */
enum { FILE_PATH = 1, FILE_TEXT = 2, FILE_FAULT = 3 };

typedef struct RecordingStart {
    uint32_t version;
    const char *release;
    SimDef def;
} RecordingStart;

/* ---- format.c ---- */

extern const Member start_members[];

void start_put(Bytes *out, const RecordingStart *start);
/* What is put between these two becomes one frame. */
uint32_t frame_open(Bytes *out);
void frame_close(Bytes *out, uint32_t opened);
/* False if the head is damaged. */
bool frame_length(const uint8_t *head, uint32_t *count);
bool frame_is_intact(const uint8_t *head, const uint8_t *bytes, uint32_t count);

/* ---- events.c ---- */

/* The writer and the reader each keep one, in step. All zero is the start. */
typedef struct EventCoder {
    Array(PlayerInput) inputs; /* each session's last */
    Map inputs_by_session;
    /* The writer's has indices, and the generation whose path it gave. The reader's has recorded ids whose path is
     * that of another instance here, and its place in `stand_ins`. */
    Map named;
    Array(InstanceId) stand_ins;
    uint64_t clock_ms; /* the last that was given */
    bool skipped;      /* the reader met something that a later release added */
} EventCoder;

/* Both take the world as it is before the tick. */
void events_put(EventCoder *coder, Bytes *out, const World *world, const SimInput *input);
/* Takes an ITEM_CLOCK, ITEM_PATH or ITEM_EVENT. False if it is malformed. `input` borrows text from the item. */
bool events_read(EventCoder *coder, const Field *item, const World *world, SimInput *input);
void event_coder_free(EventCoder *coder);
