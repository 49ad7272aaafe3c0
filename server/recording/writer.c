#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for flock
#include "server/recording/writer.h"

#include "server/recording/key_frame.h"
#include "server/recording/rotation.h"
#include "server/recording/spool.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <zstd.h>

/* A key frame is due after so many ticks, but not before the footage since the last is this many times its size. So key
 * frames add at most a fifth to the footage, and seeking decodes little more than a join would. */
enum { KEY_FRAME_TICKS = 30 * TICKS_PER_SECOND, KEY_FRAME_RATIO = 5 };

struct RecordingWriter {
    int descriptor, open_fault;
    bool real_time;
    Spool *spool; /* from the first entries on */
    Bytes entries;
    _Atomic bool full; /* it has reached its limit */

    /* The rest belongs to the spool's thread. */
    Bytes header; /* until it is written */
    Rotation rotation;
    ZSTD_CCtx *streams[TRACK_COUNT];
    Bytes tracks[TRACK_COUNT]; /* entries for the next frame */
    StreamState state;
    uint64_t key_tick, key_bytes, footage_bytes; /* of the last key frame, and of the footage since */
};

static void pack_track(RecordingWriter *writer, RecordingTrack track, Bytes *out) {
    Bytes *entries = &writer->tracks[track];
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

/* The stream of footage begins anew with it, so that reading can too. */
static void put_key_frame(RecordingWriter *writer, Bytes *out) {
    Bytes *footage = &writer->tracks[TRACK_FOOTAGE];
    uint32_t entry = fields_open(footage, FRAME_TRACK + TRACK_FOOTAGE);
    key_frame_put(&writer->state, footage);
    fields_close(footage, entry);
    writer->key_tick = writer->state.tick;
    writer->key_bytes = footage->count;
    writer->footage_bytes = 0;
    ZSTD_CCtx_reset(writer->streams[TRACK_FOOTAGE], ZSTD_reset_session_only);
    uint32_t frame = frame_open(out);
    fields_put_number(out, FRAME_KEY, writer->key_tick);
    pack_track(writer, TRACK_FOOTAGE, out);
    frame_close(out, frame);
}

static void put_frame(RecordingWriter *writer, Bytes *out) {
    uint32_t frame = frame_open(out);
    for (RecordingTrack track = 0; track < TRACK_COUNT; track++) pack_track(writer, track, out);
    frame_close(out, frame);
}

static void encode(void *context, const Bytes *added, Bytes *out) {
    RecordingWriter *writer = context;
    if (atomic_load(&writer->full)) return;
    uint32_t before = out->count;
    bytes_append(out, writer->header.items, writer->header.count);
    array_free(&writer->header);
    Fields entries = {added->items, added->count};
    for (Field entry; fields_next(&entries, &entry);) {
        RecordingTrack track = entry.number - FRAME_TRACK;
        if (track == TRACK_FOOTAGE) {
            if (writer->state.tick >= writer->key_tick + KEY_FRAME_TICKS &&
                writer->footage_bytes >= KEY_FRAME_RATIO * writer->key_bytes) {
                put_frame(writer, out);
                put_key_frame(writer, out);
            }
            /* The first entry is a join, and so as good as a key frame. */
            *(writer->key_bytes ? &writer->footage_bytes : &writer->key_bytes) += entry.bytes.left;
            bool applied = stream_state_apply(&writer->state, entry.bytes);
            assert(applied);
            (void)applied;
        }
        fields_put_raw(&writer->tracks[track], entry.number, entry.bytes.at, entry.bytes.left);
    }
    put_frame(writer, out);
    if (rotation_make_room(&writer->rotation, out->count - before)) return;
    out->count = before;
    atomic_store(&writer->full, true);
}

static void writer_free(RecordingWriter *writer) {
    for (RecordingTrack track = 0; track < TRACK_COUNT; track++) {
        ZSTD_freeCCtx(writer->streams[track]);
        array_free(&writer->tracks[track]);
    }
    rotation_free(&writer->rotation);
    stream_state_free(&writer->state);
    array_free(&writer->header);
    array_free(&writer->entries);
    free(writer);
}

static bool open_file(RecordingWriter *writer, const char *path, Error *err) {
    for (RecordingTrack track = 0; track < TRACK_COUNT; track++)
        if (!(writer->streams[track] = ZSTD_createCCtx())) return fail(err, "%s", strerror(ENOMEM));
    if (!rotation_begin(&writer->rotation, path, err)) return false;
    /* Not for everyone to read: it holds the scripts and what backends answered. */
    writer->descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0640);
    if (writer->descriptor >= 0) {
        flock(writer->descriptor, LOCK_EX | LOCK_NB);
        return true;
    }
    /* A full disk stops no game. */
    writer->open_fault = errno;
    return (writer->real_time && (errno == ENOSPC || errno == EDQUOT)) || fail(err, "%s", strerror(errno));
}

RecordingWriter *writer_open(const WriterDef *def, const char *release, Error *err) {
    RecordingWriter *writer = memory_new(1, sizeof *writer);
    writer->real_time = def->real_time;
    writer->rotation = (Rotation){def->limit_mib ? def->limit_mib << 20 : UINT64_MAX, def->log};
    if (!open_file(writer, def->path, err)) {
        error_prefix(err, "cannot record to %s: ", def->path);
        writer_free(writer);
        return NULL;
    }
    bytes_append(&writer->header, RECORDING_MAGIC, RECORDING_MAGIC_BYTES);
    uint32_t frame = frame_open(&writer->header);
    start_put(&writer->header, &(RecordingStart){RECORDING_VERSION, release});
    frame_close(&writer->header, frame);
    return writer;
}

static bool has_room(RecordingWriter *writer, Error *err) {
    if (writer->open_fault) return fail(err, "%s", strerror(writer->open_fault));
    return !atomic_load(&writer->full) ||
           fail(err, "it has reached the %" PRIu64 " MiB of --record-limit", writer->rotation.limit_bytes >> 20);
}

bool writer_add(RecordingWriter *writer, Fields inputs, const Bytes *footage, Error *err) {
    if (!has_room(writer, err)) return false;
    Bytes *entries = &writer->entries;
    entries->count = 0;
    if (inputs.left) fields_put_raw(entries, FRAME_TRACK + TRACK_INPUTS, inputs.at, inputs.left);
    if (footage->count) fields_put_raw(entries, FRAME_TRACK + TRACK_FOOTAGE, footage->items, footage->count);
    if (!writer->spool) {
        writer->spool = spool_create(writer->descriptor, (SpoolEncoder){encode, writer}, entries, !writer->real_time);
        return true;
    }
    if (spool_add(writer->spool, entries->items, entries->count)) return true;
    if (!writer_is_held_up(writer, err)) error_set(err, "the disk is too slow");
    return false;
}

bool writer_is_held_up(RecordingWriter *writer, Error *why) {
    int fault = writer->spool ? spool_fault(writer->spool) : 0;
    if (fault) error_set(why, "%s", strerror(fault));
    return fault;
}

bool writer_close(RecordingWriter *writer, Error *err) {
    assert(writer->spool || writer->open_fault);
    int fault = writer->spool ? spool_close(writer->spool) : 0;
    bool whole = fault ? fail(err, "%s", strerror(fault)) : has_room(writer, err);
    writer_free(writer);
    return whole;
}
