#include "server/footage/convert.h"

#include "server/footage/key_frame.h"
#include "server/footage/spectator.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <zstd.h>

/* A key frame is due after so many ticks, but not before the footage since the last is this many times its size. */
enum { KEY_FRAME_TICKS = 30 * TICKS_PER_SECOND, KEY_FRAME_RATIO = 5, FRAME_BYTES = 1 << 16 };

typedef struct Writer {
    FILE *to;
    Bytes frame;
    ZSTD_CCtx *streams[TRACK_COUNT];
    Bytes tracks[TRACK_COUNT]; /* entries for the next frame */
    StreamState state;
    uint64_t key_tick, key_bytes, footage_bytes; /* of the last key frame, and of the footage since */
} Writer;

static void pack_track(Writer *writer, RecordingTrack track) {
    Bytes *entries = &writer->tracks[track], *out = &writer->frame;
    if (!entries->count) return;
    uint32_t opened = fields_open(out, FRAME_TRACK + track);
    ZSTD_inBuffer in = {entries->items, entries->count};
    for (size_t unflushed = 1; unflushed;) {
        array_reserve(out, out->count + (uint32_t)ZSTD_CStreamOutSize());
        ZSTD_outBuffer packed = {out->items, out->capacity, out->count};
        unflushed = ZSTD_compressStream2(writer->streams[track], &packed, &in, ZSTD_e_flush);
        if (ZSTD_isError(unflushed)) abort(); /* only for lack of memory */
        out->count = (uint32_t)packed.pos;
    }
    fields_close(out, opened);
    entries->count = 0;
}

static void write_frame(Writer *writer) {
    for (RecordingTrack track = 0; track < TRACK_COUNT; track++) pack_track(writer, track);
    if (writer->frame.count == FRAME_HEAD_BYTES) return;
    frame_seal(writer->frame.items, writer->frame.count - FRAME_HEAD_BYTES);
    fwrite(writer->frame.items, 1, writer->frame.count, writer->to);
    writer->frame.count = FRAME_HEAD_BYTES;
}

/* The stream of footage begins anew with it, so that reading can too. */
static void write_key_frame(Writer *writer) {
    write_frame(writer);
    Bytes *footage = &writer->tracks[TRACK_FOOTAGE];
    uint32_t entry = fields_open(footage, FRAME_TRACK + TRACK_FOOTAGE);
    key_frame_put(&writer->state, footage);
    fields_close(footage, entry);
    writer->key_tick = writer->state.tick;
    writer->key_bytes = footage->count;
    writer->footage_bytes = 0;
    ZSTD_CCtx_reset(writer->streams[TRACK_FOOTAGE], ZSTD_reset_session_only);
    fields_put_number(&writer->frame, FRAME_KEY, writer->key_tick);
    write_frame(writer);
}

static void add_tick(Writer *writer, Fields inputs, const Bytes *footage) {
    fields_put_raw(&writer->tracks[TRACK_INPUTS], FRAME_TRACK + TRACK_INPUTS, inputs.at, inputs.left);
    if (footage->count) {
        if (writer->state.tick >= writer->key_tick + KEY_FRAME_TICKS &&
            writer->footage_bytes >= KEY_FRAME_RATIO * writer->key_bytes)
            write_key_frame(writer);
        /* The first entry is a join, and so as good as a key frame. */
        *(writer->key_bytes ? &writer->footage_bytes : &writer->key_bytes) += footage->count;
        if (!stream_state_apply(&writer->state, (Fields){footage->items, footage->count})) abort();
        fields_put_raw(&writer->tracks[TRACK_FOOTAGE], FRAME_TRACK + TRACK_FOOTAGE, footage->items, footage->count);
    }
    if (writer->tracks[TRACK_INPUTS].count + writer->tracks[TRACK_FOOTAGE].count >= FRAME_BYTES) write_frame(writer);
}

/* The entries of inputs are copied as they are, so the result checks against the simulation that made them. */
static void copy_match(Playback *playback, Writer *writer) {
    const PlaybackReport *report = playback_report(playback);
    fwrite(RECORDING_MAGIC, 1, RECORDING_MAGIC_BYTES, writer->to);
    array_resize(&writer->frame, FRAME_HEAD_BYTES);
    uint32_t opened = fields_open(&writer->frame, ITEM_START);
    members_put(&writer->frame, start_members, &(RecordingStart){FOOTAGE_RECORDING_VERSION, report->release}, NULL);
    fields_close(&writer->frame, opened);
    write_frame(writer);
    Spectator *spectator = spectator_create(playback_sim(playback));
    do add_tick(writer, playback_frame(playback), spectator_watch(spectator));
    while (playback_tick(playback) && !report->differs);
    if (report->end == PLAYBACK_WHOLE) add_tick(writer, playback_frame(playback), spectator_end(spectator));
    spectator_destroy(spectator);
    write_frame(writer);
}

bool recording_convert(Playback *playback, const char *path, Error *err) {
    /* Not for everyone to read: it holds the scripts and what backends answered. */
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    if (descriptor < 0 && errno == EEXIST) return fail(err, "%s exists, and is left as it is; give another name", path);
    Writer writer = {descriptor < 0 ? NULL : fdopen(descriptor, "wb")};
    if (!writer.to) return fail(err, "cannot write %s: %s", path, strerror(errno));
    for (RecordingTrack track = 0; track < TRACK_COUNT; track++)
        if (!(writer.streams[track] = ZSTD_createCCtx())) abort();
    copy_match(playback, &writer);
    bool written = !ferror(writer.to);
    written = (!fclose(writer.to) && written) || fail(err, "cannot write %s: %s", path, strerror(errno));
    if (!written || playback_report(playback)->differs) remove(path);
    for (RecordingTrack track = 0; track < TRACK_COUNT; track++) {
        ZSTD_freeCCtx(writer.streams[track]);
        array_free(&writer.tracks[track]);
    }
    stream_state_free(&writer.state);
    array_free(&writer.frame);
    return written;
}
