/* A seeded generator (SplitMix64: Steele, Lea and Flood, 2014). Not for secrets. */
#pragma once

#include "base/hash.h"

typedef struct Random {
    uint64_t state; /* any value is a good seed */
} Random;

static inline uint64_t random_bits(Random *random) { return hash_mix(random->state += UINT64_C(0x9e3779b97f4a7c15)); }
/* In [0, 1). */
static inline double random_unit(Random *random) { return (double)(random_bits(random) >> 11) * 0x1p-53; }
static inline float random_between(Random *random, float low, float high) {
    return low + (high - low) * (float)random_unit(random);
}
static inline uint32_t random_below(Random *random, uint32_t count) {
    return (uint32_t)((random_bits(random) >> 32) * count >> 32);
}
