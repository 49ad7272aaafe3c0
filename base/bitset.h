/* A set of small numbers, which grows as they are added. */
#pragma once

#include "base/array.h"

#include <stdbool.h>

/* Items beyond its end are 0. */
typedef Array(uint64_t) Bitset;

static inline uint64_t bitset_word(const Bitset *set, uint32_t word) {
    return word < set->count ? set->items[word] : 0;
}
static inline bool bitset_has(const Bitset *set, uint32_t i) {
    return i / 64 < set->count && set->items[i / 64] >> i % 64 & 1;
}
static inline void bitset_grow(Bitset *set, uint32_t words) {
    while (set->count < words) array_push(set, 0);
}
static inline void bitset_add(Bitset *set, uint32_t i) {
    bitset_grow(set, i / 64 + 1);
    set->items[i / 64] |= UINT64_C(1) << i % 64;
}
static inline void bitset_remove(Bitset *set, uint32_t i) {
    if (i / 64 < set->count) set->items[i / 64] &= ~(UINT64_C(1) << i % 64);
}
