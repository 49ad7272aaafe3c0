#include "server/replicate/viewer.h"

#include "base/prefetch.h"

#include <string.h>

enum {
    OVERDUE_RANK = RANKS / 2, /* from here up only the wait counts, so that nothing starves */
    RANK_PROMINENT = RANKS,   /* a flag beside the rank */
    UNRANKED = 2 * RANKS,     /* a slot that is not due, beside some that are */
    OVERDUE_TICKS = 3 * TICKS_PER_SECOND / 2,
    LOW_WEIGHT_TURNS = 3,
    MOST_TURNS = 8, /* in overload */
};

#define PROMINENT_WEIGHT 8.0f
#define GREATEST_WEIGHT 16.0f
#define ZOOM 30.0f

/* 1 for what seems tiny from the focus, and the greatest for what fills the view. */
static Four weights_of(const RankInputs *inputs, Vec3 focus, float zoom) {
    Four x = inputs->x - focus.x, y = inputs->y - focus.y, z = inputs->z - focus.z;
    Four seeming = zoom * inputs->interest / (four_sqrt(x * x + y * y + z * z) + 1e-3f);
    return four_min(1.0f + seeming, four_splat(GREATEST_WEIGHT));
}

/* Four of seen_wait, from one load. */
static Four waits_of(const Seen *seen, uint32_t frame) {
    FourFlags whole;
    memcpy(&whole, seen, sizeof whole);
    FourFlags sent = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? whole & UINT16_MAX : whole >> 16;
    return __builtin_convertvector(((int32_t)(frame & UINT16_MAX) - sent) & UINT16_MAX, Four);
}

static Four ranks_of(Four weights, Four waits, float overdue) {
    Four by_weight = four_min(waits * weights, four_splat(OVERDUE_RANK - 1));
    Four by_wait = four_min(waits + (OVERDUE_RANK - overdue), four_splat(RANKS - 1));
    return four_pick(waits < overdue, by_weight, by_wait);
}

/* Of these 64 slots, those whose tree records are from this tick, or still wait to be sent. */
static uint64_t untold(const Viewer *viewer, uint32_t word, uint64_t slots, uint32_t first_untold_tick) {
    uint64_t found = 0;
    if (!slots || viewer->seen.latest_since.items[word] < first_untold_tick) return 0;
    for (; slots; slots &= slots - 1)
        if (viewer->seen.since.items[64 * word + bits_lowest(slots)] >= first_untold_tick) found |= slots & (0 - slots);
    return found;
}

/* A wait in snapshots, as much longer as there is less detail. */
static uint32_t stretched(const Replicator *replicator, uint32_t snapshots) {
    return lesser((uint32_t)((float)snapshots / replicator->detail), OVERDUE_RANK - 1);
}

/* A lighter body would have waited for so many snapshots to get into the last one, by either share. */
static float low_weight_limit(const Viewer *viewer, float turns) {
    float prominent = max_f((float)(viewer->priority.prominent_cut + 1) / turns, PROMINENT_WEIGHT);
    return min_f((float)(viewer->priority.cut_rank + 1) / turns, prominent);
}

/* With a streaming radius a viewer holds too few of the slots for this to pay. */
static void prefetch_seen(const Viewer *viewer, uint32_t word) {
    if (!viewer->join.streaming && word < viewer->seen.latest_since.count)
        prefetch_bytes(&viewer->seen.slots.items[64 * word],
                       lesser(64, viewer->seen.slots.count - 64 * word) * sizeof(Seen));
}

/* Fills `ranked` with the pending bodies whose tree records are at least on their way, and returns the top rank.
 * A body of so low a weight that it waits for several snapshots anyway is ranked only in its
 * turn, which is the same for all viewers of a tick, so that they share more of their deltas. */
static uint32_t rank_pending(Viewer *viewer, uint32_t own) {
    const Replicator *replicator = viewer->replicator;
    Worker *worker = viewer->worker;
    uint32_t now = viewer_tick(viewer, replicator->world->tick), told = viewer_tick(viewer, backlog_sent_tick(viewer));
    uint32_t overdue = stretched(replicator, OVERDUE_TICKS / replicator->def.snapshot_ticks);
    uint32_t turns = lesser(stretched(replicator, LOW_WEIGHT_TURNS), MOST_TURNS);
    uint32_t turn = (uint32_t)(replicator->world->tick / replicator->def.snapshot_ticks % turns);
    array_reserve(&worker->shortlist.ranked, replicator->bodies.rank_inputs.count);
    bitset_grow(&viewer->priority.low_weight, viewer->seen.pending.count);
    viewer->priority.low_weight.count = viewer->seen.pending.count;
    if (own != NO_INDEX) bitset_remove(&viewer->priority.low_weight, own);
    /* Copies, which the compiler knows that no store below can change. */
    Ranked *next = worker->shortlist.ranked.items;
    const RankInputs *inputs = replicator->bodies.rank_inputs.items;
    const Seen *seen = viewer->seen.slots.items;
    const Vec3 focus = viewer->focus;
    const uint32_t frame = viewer->seen.frame;
    const float zoom = viewer->has_focus ? ZOOM : 0, low_below = low_weight_limit(viewer, (float)turns);
    Four top = {0};
    for (uint32_t word = 0; word < viewer->seen.pending.count; word++) {
        uint64_t due = viewer->seen.pending.items[word];
        due &= ~untold(viewer, word, due, lesser(told + 1, now));
        uint64_t resting =
            word % turns == turn || !viewer->priority.cut_rank ? 0 : viewer->priority.low_weight.items[word] & due;
        uint64_t light = 0;
        due &= ~resting;
        /* A little at a time, behind this work. The next viewer lacks much the same. */
        if (due && worker->next_due) prefetch_seen(worker->next_due, word);
        /* The lowest bit of each group of four says whether any of the group is due. */
        for (uint64_t fours = (due | due >> 1 | due >> 2 | due >> 3) & 0x1111111111111111; fours; fours &= fours - 1) {
            uint32_t bit = bits_lowest(fours), slot = 64 * word + bit;
            FourFlags wanted = four_flags((uint32_t)(due >> bit));
            Four weights = weights_of(&inputs[slot / 4], focus, zoom);
            Four ranks = ranks_of(weights, waits_of(&seen[slot], frame), (float)overdue);
            light |= (uint64_t)four_bits(weights < low_below) << bit;
            top = four_max(top, four_pick(wanted, ranks, top));
            FourFlags flagged =
                __builtin_convertvector(ranks, FourFlags) | ((weights >= PROMINENT_WEIGHT) & RANK_PROMINENT);
            *next++ = (Ranked){(wanted & flagged) | (~wanted & UNRANKED), slot};
        }
        viewer->priority.low_weight.items[word] = resting | (light & due);
    }
    worker->shortlist.ranked.count = (uint32_t)(next - worker->shortlist.ranked.items);
    return (uint32_t)four_greatest(top);
}

/* The ranks from which there are `wanted` bodies: among all, and for their share among the prominent ones. */
static void find_least_ranks(const Worker *worker, uint32_t top, float wanted, uint32_t least[2]) {
    /* Neighbours often share a rank, and would wait for each other at one counter. */
    uint32_t counts[UNRANKED + 1][2] = {{0}};
    array_each(const Ranked, four, &worker->shortlist.ranked)
        for (int i = 0; i < 4; i++) counts[four->ranks[i]][i % 2]++;
    uint32_t all = 0, prominent = 0, wanted_all = (uint32_t)wanted + 1;
    uint32_t wanted_prominent = (uint32_t)(PROMINENT_SHARE * wanted) + 1;
    for (uint32_t rank = top + 1; rank-- && (all < wanted_all || prominent < wanted_prominent);) {
        if (all < wanted_all) least[0] = rank;
        least[1] = rank;
        uint32_t flagged = counts[RANK_PROMINENT + rank][0] + counts[RANK_PROMINENT + rank][1];
        all += counts[rank][0] + counts[rank][1] + flagged, prominent += flagged;
    }
}

/* Those that reach the least rank of either share, and the viewer's own. */
static FourFlags has_chance(const Ranked *four, const uint32_t least[2], uint32_t own) {
    FourFlags is_own = (FourFlags){0, 1, 2, 3} + (int32_t)four->slot == (int32_t)own;
    return (four->ranks < UNRANKED) & (((four->ranks & (RANKS - 1)) >= (int32_t)least[0]) |
                                       (four->ranks >= (int32_t)(RANK_PROMINENT + least[1])) | is_own);
}

void ranks_shortlist(Viewer *viewer, float wanted, uint32_t own) {
    Worker *worker = viewer->worker;
    uint32_t least[2] = {0};
    find_least_ranks(worker, rank_pending(viewer, own), wanted, least);
    array_reserve(&worker->shortlist.candidates, 4 * worker->shortlist.ranked.count);
    Candidate *next = worker->shortlist.candidates.items;
    /* Sixty-four at a time, since the end of each loop over bits is mispredicted. */
    for (uint32_t first = 0; first < worker->shortlist.ranked.count; first += 16) {
        const Ranked *fours = &worker->shortlist.ranked.items[first];
        uint64_t listed = 0;
        for (uint32_t i = lesser(16, worker->shortlist.ranked.count - first); i--;)
            listed = listed << 4 | four_bits(has_chance(&fours[i], least, own));
        for (; listed; listed &= listed - 1) {
            const Ranked *four = &fours[bits_lowest(listed) / 4];
            uint32_t lane = bits_lowest(listed) % 4, rank = (uint32_t)four->ranks[lane];
            prefetch(deltas_buckets(&worker->deltas, four->slot + lane) + BUCKETS_PER_SLOT / 2);
            *next++ = (Candidate){four->slot + lane, NO_INDEX, 0, (uint8_t)rank, rank >= RANK_PROMINENT};
        }
    }
    worker->shortlist.candidates.count = (uint32_t)(next - worker->shortlist.candidates.items);
}

void shortlist_free(Shortlist *shortlist) {
    array_free(&shortlist->ranked);
    array_free(&shortlist->candidates);
    array_free(&shortlist->order);
    array_free(&shortlist->queue);
}
