/* Recordings, both simulated and shown. An input that begins as a recording does is taken as it is. Otherwise its
 * pieces are entries, of inputs and of footage by turns, which are compressed and sealed so that the fuzzer gets behind
 * the checks. */
#include "server/recording/footage.h"
#include "server/recording/replay_feed.h"
#include "tests/fuzz/frame.h"

#include <zstd.h>

enum { MAX_TICKS = 30, MAX_BUDGET = 100000, SEED_ENTRIES = 14 };

static void put_entry(Bytes *file, RecordingTrack track, const uint8_t *bytes, size_t count) {
    Bytes entry = {0};
    fields_put_raw(&entry, FRAME_TRACK + track, bytes, count);
    size_t room = ZSTD_compressBound(entry.count);
    uint32_t frame = frame_open(file), field = fields_open(file, FRAME_TRACK + track);
    array_reserve(file, file->count + (uint32_t)room);
    file->count += (uint32_t)ZSTD_compress(file->items + file->count, room, entry.items, entry.count, 1);
    fields_close(file, field);
    frame_close(file, frame);
    array_free(&entry);
}

static void put_pieces(Bytes *file, FuzzPieces pieces) {
    bytes_append(file, RECORDING_MAGIC, RECORDING_MAGIC_BYTES);
    uint32_t header = frame_open(file);
    start_put(file, &(RecordingStart){RECORDING_VERSION, TUMBLE_VERSION});
    frame_close(file, header);
    for (uint32_t i = 0; fuzz_next_piece(&pieces); i++) put_entry(file, i % TRACK_COUNT, pieces.piece, pieces.count);
}

static bool discard(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)context, (void)reliable, (void)bytes, (void)count;
    return true;
}

/* One client watches from the start, and another joins at the end, for whom a key frame is made. */
static void show(const char *path) {
    Error err = {""};
    Footage *footage = footage_open(path, 0, NULL, &err);
    fuzz_require(footage || err.text[0]);
    if (!footage) return;
    ReplayFeed *feed = replay_feed_create(footage_state(footage), (Sender){discard});
    Fields entry;
    for (int tick = 0; tick < MAX_TICKS && footage_tick(footage, &entry); tick++) replay_feed_add(feed, entry);
    replay_feed_send(feed);
    replay_feed_destroy(feed);
    if (footage_report(footage).end != RECORDING_DAMAGED)
        replay_feed_destroy(replay_feed_create(footage_state(footage), (Sender){discard}));
    footage_close(footage);
}

void fuzz_one(const uint8_t *bytes, size_t count) {
    Bytes file = {0};
    if (count && bytes[0] == (uint8_t)RECORDING_MAGIC[0])
        bytes_append(&file, bytes, count);
    else
        put_pieces(&file, (FuzzPieces){bytes, count});
    const char *path = fuzz_file("match.rec", file.items, file.count);
    array_free(&file);
    Error err = {""};
    Playback *playback = playback_open(path, NULL, MAX_BUDGET, &err);
    fuzz_require(playback || err.text[0]);
    for (int tick = 0; playback && tick < MAX_TICKS && playback_tick(playback);) tick++;
    playback_close(playback);
    /* Showing format 1 would run its scripts again, with no cap on their budget. */
    RecordingReader *reader = reader_open(path, NULL);
    if (reader && reader_has_footage(reader)) show(path);
    reader_close(reader);
}

static void seed_whole(const char *path) {
    FILE *from = fopen(path, "rb");
    fuzz_require(from);
    uint8_t bytes[1 << 14];
    fuzz_seed(bytes, fread(bytes, 1, sizeof bytes, from));
    fclose(from);
}

static void seed_entries(const char *path) {
    RecordingReader *readers[TRACK_COUNT] = {reader_open(path, NULL), reader_open(path, NULL)};
    fuzz_require(readers[TRACK_INPUTS] && readers[TRACK_FOOTAGE]);
    Fields entry;
    for (uint32_t i = 0; i < TRACK_COUNT * SEED_ENTRIES; i++)
        if (!reader_next(readers[i % TRACK_COUNT], i % TRACK_COUNT, &entry)) fuzz_seed_piece(entry.at, entry.left);
    fuzz_end_seed();
    for (RecordingTrack track = 0; track < TRACK_COUNT; track++) reader_close(readers[track]);
}

void fuzz_make_seeds(void) {
    seed_whole(SOURCE_ROOT "/tests/fixtures/match-1.rec");
    seed_whole(SOURCE_ROOT "/tests/fixtures/match-2.rec");
    seed_entries(SOURCE_ROOT "/tests/fixtures/match-2.rec");
    seed_entries(SOURCE_ROOT "/tests/fixtures/churn-2.rec");
}
