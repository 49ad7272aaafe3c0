/* Recordings. The pieces of an input are sealed as frames, so that the fuzzer gets behind the checks; an input that
 * begins as a recording does is played as it is. */
#include "server/sim/recording/format.h"
#include "server/sim/recording/playback.h"
#include "tests/fuzz/frame.h"

#include <string.h>

enum { MAX_TICKS = 30, MAX_BUDGET = 100000, SEED_FRAMES = 14 };

void fuzz_one(const uint8_t *bytes, size_t count) {
    Journal file = {0};
    if (count && bytes[0] == (uint8_t)RECORDING_MAGIC[0]) {
        journal_append(&file, bytes, count);
    } else {
        journal_append(&file, RECORDING_MAGIC, RECORDING_MAGIC_BYTES);
        for (FuzzPieces pieces = {bytes, count}; fuzz_next_piece(&pieces);) {
            uint32_t head = file.count;
            array_resize(&file, head + FRAME_HEAD_BYTES);
            journal_append(&file, pieces.piece, pieces.count);
            frame_seal(file.items + head, (uint32_t)pieces.count);
        }
    }
    Error err = {""};
    Playback *playback = playback_open(fuzz_file("match.rec", file.items, file.count), NULL, MAX_BUDGET, &err);
    fuzz_require(playback || err.text[0]);
    for (int tick = 0; playback && tick < MAX_TICKS && playback_tick(playback);) tick++;
    playback_close(playback);
    array_free(&file);
}

void fuzz_make_seeds(void) {
    FILE *from = fopen(SOURCE_ROOT "/tests/fixtures/match-1.rec", "rb");
    fuzz_require(from);
    uint8_t bytes[1 << 14];
    size_t size = fread(bytes, 1, sizeof bytes, from), at = RECORDING_MAGIC_BYTES;
    fclose(from);
    fuzz_seed(bytes, size);
    uint32_t count;
    for (int i = 0; i < SEED_FRAMES && at + FRAME_HEAD_BYTES < size && frame_length(bytes + at, &count); i++) {
        fuzz_seed_piece(bytes + at + FRAME_HEAD_BYTES, count);
        at += FRAME_HEAD_BYTES + count;
    }
    fuzz_end_seed();
}
