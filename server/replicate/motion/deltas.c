#include "server/replicate/viewer.h"

#include "base/prefetch.h"

#include <string.h>

enum { WEIGHED_BODIES = 100, LEAST_BUCKETS = 256, BUCKETS_PER_DELTA = 4 };

/* Clients are sent the codes, so they may change. There is a line for each table of each set, and a hexadecimal digit
 * for the length of each symbol's word. tools/bench/motion_codes.sh writes them. */
static const char lengths[CODE_SETS * DELTA_TABLES][PREFIX_SYMBOLS + 1] = {
#include "server/replicate/motion/code_lengths.inc"
};

void codebook_init(Codebook *codebook) {
    for (int table = 0; table < CODE_SETS * DELTA_TABLES; table++) {
        uint8_t property[PREFIX_SYMBOLS];
        for (int symbol = 0; symbol < PREFIX_SYMBOLS; symbol++) {
            char digit = lengths[table][symbol];
            property[symbol] = (uint8_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
        }
        prefix_code_init(&codebook->sets[table / DELTA_TABLES].tables[table % DELTA_TABLES], property);
    }
}

/* A delta whose bucket another has taken is merely coded twice. */
void deltas_begin_tick(Replicator *replicator) {
    replicator->codebook.is_open = true;
    array_each(Worker, worker, &replicator->workers) {
        DeltaCache *cache = &worker->deltas;
        uint32_t count = LEAST_BUCKETS;
        while (count < BUCKETS_PER_DELTA * (cache->coded.count + replicator->bodies.active.count)) count *= 2;
        array_resize(&cache->buckets, count);
        memset(cache->buckets.items, 0, count * sizeof(uint32_t));
        cache->coded.count = 0;
        array_push(&cache->coded, (Coded){NO_INDEX}); /* what the unused buckets name */
    }
}

/* As bodies_past, for whole snapshots and without a division. */
static const Motion *baseline(const Replicator *replicator, uint32_t slot, uint32_t age) {
    const Frames *frames = &replicator->bodies.frames.items[slot];
    uint32_t now = replicator->bodies.ring_place;
    return frames->history ? &frames->history[now - now % MOTION_HISTORY + (now - age) % MOTION_HISTORY]
                           : &frames->current;
}

static Delta delta_of(const Replicator *replicator, uint32_t slot, uint32_t ages) {
    const Motion *current = &replicator->bodies.frames.items[slot].current;
    if (ages & AGES_NONE) return delta_absolute(current);
    if (ages & AGES_PLACED) {
        /* The client has it as a pose, which may round back to another implied component. */
        const Motion *told = bodies_past(replicator, slot, ages % AGES_NONE);
        Motion placed = motion_from_pose(motion_to_pose(told, replicator->steps_per_unit), replicator->steps_per_unit);
        placed.jumps = told->jumps;
        return delta_placed(current, &placed);
    }
    uint32_t newer = ages % MOTION_HISTORY, older = ages / MOTION_HISTORY;
    Baselines baselines = {baseline(replicator, slot, newer), baseline(replicator, slot, older), newer, older,
                           replicator->bodies.gravity};
    return delta_relative(current, &baselines);
}

void deltas_choose_codes(Replicator *replicator, const Shortlist *shortlist) {
    replicator->codebook.is_open = false;
    uint32_t bits[CODE_SETS] = {0}, count = shortlist->candidates.count;
    for (uint32_t i = 0; i < count; i += 1 + count / WEIGHED_BODIES) {
        Delta delta = delta_of(replicator, shortlist->candidates.items[i].slot, shortlist->candidates.items[i].ages);
        delta_weigh(&delta, replicator->codebook.sets, CODE_SETS, bits);
    }
    replicator->codebook.chosen = 0;
    for (uint32_t set = 1; set < CODE_SETS; set++)
        if (bits[set] < bits[replicator->codebook.chosen]) replicator->codebook.chosen = set;
}

static uint32_t *bucket_of(const DeltaCache *cache, uint32_t slot, uint32_t ages) {
    return deltas_buckets(cache, slot) + (ages * 0x9e3779b9u >> 16) * BUCKETS_PER_SLOT / 0x10000;
}

static void prefetch_baselines(const Replicator *replicator, const Candidate *candidate) {
    uint32_t newer = candidate->ages % MOTION_HISTORY;
    uint32_t older = candidate->ages / MOTION_HISTORY % MOTION_HISTORY;
    prefetch_bytes(baseline(replicator, candidate->slot, newer), sizeof(Motion));
    prefetch_bytes(baseline(replicator, candidate->slot, older), sizeof(Motion));
}

/* In passes without branches, so that the loads of each wait side by side. */
void deltas_find(const Replicator *replicator, const DeltaCache *cache, Candidate *const *candidates, uint32_t count) {
    const Candidate *missing[DELTAS_AT_ONCE];
    uint32_t missing_count = 0;
    for (uint32_t i = 0; i < count; i++)
        candidates[i]->coded = *bucket_of(cache, candidates[i]->slot, candidates[i]->ages);
    for (uint32_t i = 0; i < count; i++) {
        Candidate *candidate = candidates[i];
        const Coded *coded = &cache->coded.items[candidate->coded];
        bool found = (coded->slot == candidate->slot) & (coded->ages == candidate->ages);
        candidate->coded = bits_choose(found, candidate->coded, NO_INDEX);
        missing[missing_count] = candidate;
        missing_count += !found;
        prefetch(coded->bytes + 2 * BITS_AT_ONCE / 8);
    }
    for (uint32_t i = 0; i < missing_count; i++) prefetch_baselines(replicator, missing[i]);
}

uint32_t deltas_make(const Replicator *replicator, DeltaCache *cache, uint32_t slot, uint32_t ages) {
    uint32_t place = cache->coded.count;
    *bucket_of(cache, slot, ages) = place;
    array_push(&cache->coded, (Coded){slot, (uint16_t)ages});
    Coded *coded = &array_last(&cache->coded);
    Delta delta = delta_of(replicator, slot, ages);
    delta.fresh = ages & AGES_FRESH;
    if (delta.kind == DELTA_RELATIVE) coded->ages_used = delta_needs_older(&delta) ? UINT8_MAX : MOTION_HISTORY - 1;
    BitWriter w = {coded->bytes};
    delta_write(&w, &replicator->codebook.sets[replicator->codebook.chosen], &delta);
    coded->bit_count = (uint16_t)w.count;
    if (replicator->def.symbols) delta_count(replicator->def.symbols, &delta);
    return place;
}

void deltas_free(DeltaCache *cache) {
    array_free(&cache->coded);
    array_free(&cache->buckets);
}
