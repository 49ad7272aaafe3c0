#include "proto/prefix.h"

#include <string.h>

static uint16_t reversed(uint32_t word, uint32_t length) {
    uint32_t result = 0;
    for (uint32_t i = 0; i < length; i++) result |= (word >> i & 1) << (length - 1 - i);
    return (uint16_t)result;
}

bool prefix_code_init(PrefixCode *code, const uint8_t lengths[PREFIX_SYMBOLS]) {
    memcpy(code->lengths, lengths, sizeof code->lengths);
    memset(code->quick, PREFIX_SYMBOLS, sizeof code->quick);
    uint32_t next = 0, assigned = 0;
    for (uint32_t length = 1; length <= PREFIX_MAX_LENGTH; length++, next <<= 1) {
        for (uint32_t symbol = 0; symbol < PREFIX_SYMBOLS; symbol++) {
            if (lengths[symbol] != length) continue;
            if (next >> length) return false;
            code->words[symbol] = reversed(next++, length);
            assigned++;
            if (length > PREFIX_QUICK_BITS) continue;
            for (uint32_t i = code->words[symbol]; i < sizeof code->quick; i += 1u << length)
                code->quick[i] = (uint8_t)symbol;
        }
    }
    return assigned == PREFIX_SYMBOLS;
}

uint32_t prefix_search(const PrefixCode *code, uint64_t ahead) {
    uint32_t symbol = 0;
    while (symbol < PREFIX_SYMBOLS && bits_low(ahead, code->lengths[symbol]) != code->words[symbol]) symbol++;
    return symbol;
}

/* Removes the lightest of the groups that are left, and returns it. */
static uint32_t take_lightest(const uint64_t *weights, bool *left) {
    uint32_t lightest = PREFIX_SYMBOLS;
    for (uint32_t i = 0; i < PREFIX_SYMBOLS; i++)
        if (left[i] && (lightest == PREFIX_SYMBOLS || weights[i] < weights[lightest])) lightest = i;
    left[lightest % PREFIX_SYMBOLS] = false;
    return lightest % PREFIX_SYMBOLS;
}

/* Huffman's construction, with `least` added to every count. Returns the longest length. */
static uint32_t huffman(const uint64_t *counts, uint64_t least, uint8_t *lengths) {
    uint64_t weights[PREFIX_SYMBOLS];
    uint32_t groups[PREFIX_SYMBOLS], longest = 0;
    bool left[PREFIX_SYMBOLS];
    for (uint32_t i = 0; i < PREFIX_SYMBOLS; i++)
        weights[i] = counts[i] + least, groups[i] = i, left[i] = true, lengths[i] = 0;
    for (uint32_t merges = 1; merges < PREFIX_SYMBOLS; merges++) {
        uint32_t a = take_lightest(weights, left), b = take_lightest(weights, left);
        weights[a] += weights[b];
        left[a] = true;
        for (uint32_t i = 0; i < PREFIX_SYMBOLS; i++) {
            if (groups[i] != a && groups[i] != b) continue;
            groups[i] = a;
            if (++lengths[i] > longest) longest = lengths[i];
        }
    }
    return longest;
}

void prefix_lengths_fit(const uint64_t counts[PREFIX_SYMBOLS], uint8_t lengths[PREFIX_SYMBOLS]) {
    uint64_t least = 1;
    while (huffman(counts, least, lengths) > PREFIX_MAX_LENGTH) least *= 2;
}
