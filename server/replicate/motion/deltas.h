/* Codes bodies' poses against the baselines that viewers have. Viewers with the same baselines share the result. */
#pragma once

#include "server/replicate/motion/ranks.h"

/* In place of ages: no baseline, or the tree record of so many ticks ago. Either may be marked as fresh. */
enum { AGES_NONE = 1 << 8, AGES_PLACED = 1 << 9, AGES_FRESH = 1 << 10 };
enum { DELTAS_AT_ONCE = 32, BUCKETS_PER_SLOT = 16 /* a cache line; slots that are far apart may share it */ };

typedef struct Coded {
    uint32_t slot;
    uint16_t ages, bit_count;
    uint8_t ages_used; /* the bits of `ages` that a head must get right */
    uint8_t bytes[DELTA_MAX_BYTES + BITS_SLACK_BYTES];
} Coded;

typedef struct Codebook {
    DeltaCodes sets[CODE_SETS];
    uint32_t chosen;
    bool is_open; /* the viewer that is being served may choose another set, since no delta of this tick is made yet */
} Codebook;

/* It is emptied in every tick. */
typedef struct DeltaCache {
    Array(Coded) coded;
    IndexArray buckets; /* places in `coded`, by slot and a hash of ages; a power of two of them */
} DeltaCache;

static inline uint32_t *deltas_buckets(const DeltaCache *cache, uint32_t slot) {
    return &cache->buckets.items[slot * BUCKETS_PER_SLOT & (cache->buckets.count - 1)];
}

void codebook_init(Codebook *codebook);
void deltas_begin_tick(Replicator *replicator);
/* Flight, a crash and a settling pile each have their own codes. A sample of the candidates picks this tick's. */
void deltas_choose_codes(Replicator *replicator, const Shortlist *shortlist);
/* Sets `coded` in up to DELTAS_AT_ONCE candidates: to NO_INDEX where this tick has not yet made their delta. */
void deltas_find(const Replicator *replicator, const DeltaCache *cache, Candidate *const *candidates, uint32_t count);
/* Makes the body's delta against baselines of these ages, and returns its place in `coded`. */
uint32_t deltas_make(const Replicator *replicator, DeltaCache *cache, uint32_t slot, uint32_t ages);
void deltas_free(DeltaCache *cache);
