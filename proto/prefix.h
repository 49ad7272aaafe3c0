/* Canonical prefix (Huffman) codes over a small alphabet. A code is given by the lengths of its words. */
#pragma once

#include "proto/bits.h"

enum { PREFIX_SYMBOLS = 33, PREFIX_MAX_LENGTH = 15, PREFIX_QUICK_BITS = 6 };

typedef struct PrefixCode {
    uint8_t quick[1 << PREFIX_QUICK_BITS]; /* the symbol that these bits begin with; PREFIX_SYMBOLS if it is longer */
    uint8_t lengths[PREFIX_SYMBOLS];
    uint16_t words[PREFIX_SYMBOLS]; /* in the order that their bits are sent in */
} PrefixCode;

/* False if the lengths, each 1 to PREFIX_MAX_LENGTH, are too short to tell the symbols apart. */
bool prefix_code_init(PrefixCode *code, const uint8_t lengths[PREFIX_SYMBOLS]);
/* Lengths that suit these frequencies. Every symbol gets one. */
void prefix_lengths_fit(const uint64_t counts[PREFIX_SYMBOLS], uint8_t lengths[PREFIX_SYMBOLS]);
/* The symbol that `ahead` begins with, or PREFIX_SYMBOLS. */
uint32_t prefix_search(const PrefixCode *code, uint64_t ahead);

static inline void prefix_put(BitWriter *w, const PrefixCode *code, uint32_t symbol) {
    bits_put(w, code->words[symbol], code->lengths[symbol]);
}

/* `ahead` is what bits_peek gives. */
static inline uint32_t prefix_get(BitReader *r, const PrefixCode *code, uint64_t ahead) {
    uint32_t symbol = code->quick[bits_low(ahead, PREFIX_QUICK_BITS)];
    if (symbol == PREFIX_SYMBOLS) symbol = prefix_search(code, ahead);
    if (symbol == PREFIX_SYMBOLS) {
        bits_fail(r);
        return 0;
    }
    r->at += code->lengths[symbol];
    return symbol;
}
