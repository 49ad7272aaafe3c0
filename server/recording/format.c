#include "server/recording/format.h"

#include "base/hash.h"

/* All of a SimDef that bears on the outcome. */
const Member start_members[] = {
    {MEMBER(1, MEMBER_UNSIGNED, RecordingStart, version)},
    {MEMBER(2, MEMBER_TEXT, RecordingStart, release)},
    {MEMBER(3, MEMBER_TEXT, RecordingStart, def.world_path)},
    {MEMBER(4, MEMBER_UNSIGNED, RecordingStart, def.seed)},
    {MEMBER(5, MEMBER_UNSIGNED, RecordingStart, def.script_budget), .most = 1e12},
    {MEMBER(6, MEMBER_UNSIGNED, RecordingStart, def.script_memory_mib), .most = 1e6},
    {MEMBER(7, MEMBER_BOOL, RecordingStart, def.never_sleep)},
    {0},
};

static void put_word(uint8_t *to, uint32_t word) {
    for (int i = 0; i < 4; i++) to[i] = (uint8_t)(word >> 8 * i);
}

static uint32_t get_word(const uint8_t *from) {
    return from[0] | (uint32_t)from[1] << 8 | (uint32_t)from[2] << 16 | (uint32_t)from[3] << 24;
}

static uint32_t check_of(const uint8_t *bytes, uint32_t count) {
    uint64_t hash = hash_bytes(HASH_START, bytes, count);
    return (uint32_t)(hash ^ hash >> 32);
}

void start_put(Bytes *out, const RecordingStart *start) {
    uint32_t opened = fields_open(out, ITEM_START);
    members_put(out, start_members, start, NULL);
    fields_close(out, opened);
}

uint32_t frame_open(Bytes *out) {
    array_resize(out, out->count + FRAME_HEAD_BYTES);
    return out->count;
}

/* The length has a check of its own, or damage to it would pass for a cut. */
void frame_close(Bytes *out, uint32_t opened) {
    uint8_t *head = out->items + opened - FRAME_HEAD_BYTES;
    uint32_t count = out->count - opened;
    put_word(head, count);
    put_word(head + 4, check_of(head, 4));
    put_word(head + 8, check_of(head + FRAME_HEAD_BYTES, count));
}

bool frame_length(const uint8_t *head, uint32_t *count) {
    *count = get_word(head);
    return get_word(head + 4) == check_of(head, 4) && *count <= FRAME_MAX_BYTES;
}

bool frame_is_intact(const uint8_t *head, const uint8_t *bytes, uint32_t count) {
    return get_word(head + 8) == check_of(bytes, count);
}
