#include "server/recording/reader.h"

#include <errno.h>
#include <string.h>
#include <zstd.h>

enum { READ_STEP_BYTES = 1 << 20, RELEASE_BYTES = 40, KEY_FIELD_BYTES = 11 };

struct RecordingReader {
    FILE *from;
    uint32_t version;
    char release[RELEASE_BYTES];
    Bytes frame;
    bool frame_unread; /* in format 1 each frame is an entry, also the first */
    ZSTD_DCtx *stream;
    Bytes unpacked;
    Fields entries; /* what is left of `unpacked` */
};

/* A machine that lost power may leave zeros in place of the last bytes written. */
static RecordingEnd cut_or_damaged(FILE *from, uint8_t last_byte) {
    for (int byte = last_byte; byte != EOF; byte = getc(from))
        if (byte) return RECORDING_DAMAGED;
    return RECORDING_CUT;
}

/* The block grows as bytes arrive, so that a stated length alone takes no memory. */
static RecordingEnd read_frame(FILE *from, Bytes *frame) {
    uint8_t head[FRAME_HEAD_BYTES];
    uint32_t count = 0;
    bool whole = fread(head, 1, sizeof head, from) == sizeof head;
    if (whole && !frame_length(head, &count)) return cut_or_damaged(from, head[sizeof head - 1]);
    for (frame->count = 0; whole && frame->count < count;) {
        uint32_t step = count - frame->count < READ_STEP_BYTES ? count - frame->count : READ_STEP_BYTES;
        array_reserve(frame, frame->count + step);
        whole = fread(frame->items + frame->count, 1, step, from) == step;
        frame->count += step;
    }
    if (!whole) return ferror(from) ? RECORDING_DAMAGED : RECORDING_CUT;
    if (frame_is_intact(head, frame->items, count)) return RECORDING_GOING;
    return cut_or_damaged(from, count ? array_last(frame) : 1);
}

/* Every format begins with a frame that has its version and the release. */
static bool read_header(RecordingReader *reader, Error *err) {
    char magic[RECORDING_MAGIC_BYTES];
    size_t count = fread(magic, 1, sizeof magic, reader->from);
    if (ferror(reader->from)) return fail(err, "%s", strerror(errno));
    if (!count) return fail(err, "the file is empty");
    if (memcmp(magic, RECORDING_MAGIC, count) != 0) return fail(err, "this is no recording; --record makes one");
    RecordingEnd ended = read_frame(reader->from, &reader->frame);
    if (ended == RECORDING_CUT) return fail(err, "the recording is cut short before its world is complete");
    RecordingStart start = {.release = ""};
    Fields frame = {reader->frame.items, ended ? 0 : reader->frame.count};
    for (Field item, field; fields_next(&frame, &item);)
        while (item.number == ITEM_START && fields_next(&item.bytes, &field))
            member_read(start_members, &field, &start);
    snprintf(reader->release, sizeof reader->release, "%s", start.release);
    for (char *c = reader->release; *c; c++)
        if (*c < ' ' || *c > '~') *c = '?';
    reader->version = start.version;
    reader->frame_unread = true;
    if (start.version > RECORDING_VERSION)
        return fail(err, "Tumble %s recorded it in format %u, and this release reads formats up to %d", reader->release,
                    start.version, RECORDING_VERSION);
    return start.version || fail(err, "the start of the recording is damaged");
}

RecordingReader *reader_open(const char *path, Error *err) {
    RecordingReader *reader = memory_new(1, sizeof *reader);
    reader->stream = ZSTD_createDCtx();
    reader->from = reader->stream ? fopen(path, "rbe") : NULL;
    if (reader->from ? read_header(reader, err) : fail(err, "%s", strerror(errno))) return reader;
    error_prefix(err, "%s: ", path);
    reader_close(reader);
    return NULL;
}

void reader_close(RecordingReader *reader) {
    if (!reader) return;
    if (reader->from) fclose(reader->from);
    ZSTD_freeDCtx(reader->stream);
    array_free(&reader->frame);
    array_free(&reader->unpacked);
    free(reader);
}

const char *reader_release(const RecordingReader *reader) { return reader->release; }
bool reader_has_footage(const RecordingReader *reader) { return reader->version > 1; }

/* It hops from head to head, so it needs no index, which a recording that was cut short would lack. In a pipe it cannot
 * hop, and reading begins at the start. */
void reader_seek(RecordingReader *reader, uint64_t tick) {
    off_t best = ftello(reader->from);
    if (best < 0) return;
    uint8_t head[FRAME_HEAD_BYTES + KEY_FIELD_BYTES];
    uint32_t count;
    for (off_t at = best, key = best; fseeko(reader->from, at, SEEK_SET) == 0 &&
                                      fread(head, sizeof head, 1, reader->from) && frame_length(head, &count);
         at += FRAME_HEAD_BYTES + count) {
        best = key; /* now that a frame follows it, it is not cut short */
        Field first;
        Fields start = {head + FRAME_HEAD_BYTES, count < KEY_FIELD_BYTES ? count : KEY_FIELD_BYTES};
        if (!fields_next(&start, &first) || first.number != FRAME_KEY) continue;
        if (first.value > tick) break;
        key = at;
    }
    fseeko(reader->from, best, SEEK_SET);
}

static bool unpack(RecordingReader *reader, Fields packed) {
    Bytes *unpacked = &reader->unpacked;
    ZSTD_inBuffer in = {packed.at, packed.left};
    ZSTD_outBuffer out;
    do {
        array_reserve(unpacked, unpacked->count + ZSTD_BLOCKSIZE_MAX);
        out = (ZSTD_outBuffer){unpacked->items, unpacked->capacity, unpacked->count};
        if (ZSTD_isError(ZSTD_decompressStream(reader->stream, &out, &in)) || out.pos > FRAME_MAX_BYTES) return false;
        unpacked->count = (uint32_t)out.pos;
    } while (in.pos < in.size || out.pos == out.size);
    return true;
}

static RecordingEnd read_entries(RecordingReader *reader, RecordingTrack track) {
    RecordingEnd ended = read_frame(reader->from, &reader->frame);
    if (ended) return ended;
    Fields frame = {reader->frame.items, reader->frame.count};
    reader->unpacked.count = 0;
    for (Field field; fields_next(&frame, &field);) {
        if (field.number == FRAME_KEY && track == TRACK_FOOTAGE)
            ZSTD_DCtx_reset(reader->stream, ZSTD_reset_session_only);
        if (field.number == FRAME_TRACK + track && !unpack(reader, field.bytes)) return RECORDING_DAMAGED;
    }
    reader->entries = (Fields){reader->unpacked.items, reader->unpacked.count};
    return frame.left ? RECORDING_DAMAGED : RECORDING_GOING;
}

RecordingEnd reader_next(RecordingReader *reader, RecordingTrack track, Fields *entry) {
    RecordingEnd ended = RECORDING_GOING;
    *entry = (Fields){0};
    if (!reader_has_footage(reader)) {
        if (!reader->frame_unread) ended = read_frame(reader->from, &reader->frame);
        reader->frame_unread = false;
        if (!ended) *entry = (Fields){reader->frame.items, reader->frame.count};
        return ended;
    }
    while (!ended && !reader->entries.left) ended = read_entries(reader, track);
    if (ended) return ended;
    Field field;
    if (!fields_next(&reader->entries, &field)) return RECORDING_DAMAGED;
    *entry = field.bytes;
    return RECORDING_GOING;
}
