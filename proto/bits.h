/* Strings of bits, least significant first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BITS_AT_ONCE = 56,
    BITS_SLACK_BYTES = 8, /* a writer's buffer is this much longer than what it will hold */
};

typedef struct BitWriter {
    uint8_t *bytes;
    uint32_t count;   /* bits written */
    uint64_t partial; /* those of the last, unfinished byte */
} BitWriter;

typedef struct BitReader {
    const uint8_t *bytes;
    size_t size; /* bytes; beyond them it reads zeros */
    size_t at;   /* bits */
} BitReader;

static inline uint64_t bits_load(const uint8_t *b) {
    return (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 | (uint64_t)b[4] << 32 |
           (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
}

static inline uint64_t bits_low(uint64_t value, uint32_t count) { return value & ((UINT64_C(1) << count) - 1); }

/* How many bits it takes to write the value: 0 for 0. */
static inline uint32_t bits_length(uint64_t value) {
#if defined(__GNUC__)
    return 64 - (uint32_t)__builtin_clzll(value | 1) - !value;
#else
    uint32_t length = 0;
    for (; value; value >>= 1) length++;
    return length;
#endif
}

/* For a choice that follows no pattern, where a branch would often be mispredicted. */
static inline uint32_t bits_choose(bool condition, uint32_t yes, uint32_t no) {
    return no ^ ((yes ^ no) & (0 - (uint32_t)condition));
}

/* The place of the lowest set bit of a value that is not 0. */
static inline uint32_t bits_lowest(uint64_t value) {
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(value);
#else
    return bits_length((value & (0 - value)) >> 1);
#endif
}

/* `value` has no bits beyond `count`, which is at most BITS_AT_ONCE. */
static inline void bits_put(BitWriter *w, uint64_t value, uint32_t count) {
    uint32_t used = w->count & 7;
    uint64_t word = w->partial | value << used;
    uint8_t *to = w->bytes + (w->count >> 3);
    to[0] = (uint8_t)word, to[1] = (uint8_t)(word >> 8), to[2] = (uint8_t)(word >> 16), to[3] = (uint8_t)(word >> 24);
    to[4] = (uint8_t)(word >> 32), to[5] = (uint8_t)(word >> 40), to[6] = (uint8_t)(word >> 48);
    to[7] = (uint8_t)(word >> 56);
    w->partial = word >> ((used + count) & 56);
    w->count += count;
}

/* Copies the first `count` bits of another writer's buffer, which has at least 15 bytes. */
static inline void bits_splice(BitWriter *w, const uint8_t *from, uint32_t count) {
    for (; count > 2 * BITS_AT_ONCE; count -= BITS_AT_ONCE, from += BITS_AT_ONCE / 8)
        bits_put(w, bits_low(bits_load(from), BITS_AT_ONCE), BITS_AT_ONCE);
    uint32_t first = count < BITS_AT_ONCE ? count : BITS_AT_ONCE;
    bits_put(w, bits_low(bits_load(from), first), first);
    bits_put(w, bits_low(bits_load(from + BITS_AT_ONCE / 8), count - first), count - first);
}

/* At least BITS_AT_ONCE of the bits that come next. */
static inline uint64_t bits_peek(const BitReader *r) {
    size_t first = r->at >> 3;
    if (first + 8 <= r->size) return bits_load(r->bytes + first) >> (r->at & 7);
    uint64_t word = 0;
    for (size_t i = first; i < r->size; i++) word |= (uint64_t)r->bytes[i] << 8 * (i - first);
    return word >> (r->at & 7);
}

static inline uint32_t bits_get(BitReader *r, uint32_t count) {
    uint64_t value = bits_low(bits_peek(r), count);
    r->at += count;
    return (uint32_t)value;
}

static inline bool bits_failed(const BitReader *r) { return r->at > 8 * r->size; }
static inline void bits_fail(BitReader *r) { r->at = 8 * r->size + 1; }
