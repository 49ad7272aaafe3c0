/* Spends a viewer's budget on its shortlist, the highest rank first. */
#include "server/replicate/state.h"

/* This many times what the budget usually buys are listed. */
#define SHORTLIST_FACTOR 1.5f

/* One snapshot's choice. Ticks count from the viewer's epoch. */
typedef struct Picking {
    Viewer *viewer;
    Replicator *replicator;
    uint32_t now, confirmed;
    uint32_t history;  /* ticks */
    uint32_t long_ago; /* a tree record from before this makes no difference */
} Picking;

static uint16_t ages_of(const Picking *p, uint32_t slot) {
    uint32_t since = seen_since(p->viewer, slot, p->long_ago);
    uint32_t ages = seen_ages(p->viewer->seen.items[slot], p->viewer->frame);
    bool fresh = since > p->confirmed;
    uint32_t newer = bits_lowest(ages | 1 << MOTION_HISTORY);
    uint32_t older = bits_lowest((ages & (ages - 1)) | 1 << MOTION_HISTORY) % MOTION_HISTORY;
    uint32_t without = p->now - since < p->history ? AGES_PLACED + p->now - since : AGES_NONE;
    return (uint16_t)(fresh ? without + AGES_FRESH : bits_choose(ages, newer + MOTION_HISTORY * older, without));
}

/* The first of the candidates at these places, and some of the next. */
static void look_up(const Picking *p, const uint32_t *places, uint32_t count) {
    Candidate *batch[CODES_AT_ONCE];
    count = lesser(count, CODES_AT_ONCE);
    for (uint32_t i = 0; i < count; i++) {
        batch[i] = &p->replicator->candidates.items[places[i]];
        batch[i]->ages = ages_of(p, batch[i]->slot);
    }
    bodies_find_codes(p->replicator, batch, count);
}

/* In bits. */
static float cost_of(const Picking *p, Candidate *candidate) {
    if (candidate->coded == NO_INDEX) candidate->coded = bodies_code(p->replicator, candidate->slot, candidate->ages);
    return (float)p->replicator->coded.items[candidate->coded].bit_count + p->viewer->head_bits;
}

/* Of the candidates at these places. Returns the bits that it spent, and the rank that they ran out at, or 0. */
static float pick_in_order(const Picking *p, const IndexArray *order, float bits, uint32_t *cut_rank) {
    Candidate *candidates = p->replicator->candidates.items;
    float spent = 0;
    *cut_rank = 0;
    for (uint32_t i = 0; i < order->count; i++) {
        if (i % CODES_AT_ONCE == 0) look_up(p, order->items + i, order->count - i);
        Candidate *candidate = &candidates[order->items[i]];
        float cost = cost_of(p, candidate);
        if (spent + cost > bits) {
            *cut_rank = candidate->rank;
            break;
        }
        spent += cost;
        candidate->picked = true;
    }
    return spent;
}

/* That of its character, or NO_INDEX. */
static uint32_t own_slot(const Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    if (!replicator_shows(replicator, viewer->character)) return NO_INDEX;
    const Place *place = &replicator->entries.items[viewer->character.index].place;
    return place->kind == PLACE_BODY ? place->slot : NO_INDEX;
}

/* It goes whatever the budget. Returns the bits. */
static float pick_own(const Picking *p, uint32_t slot) {
    Candidate *own = p->replicator->candidates.items;
    for (uint32_t count = p->replicator->candidates.count; count > 1; count -= count / 2)
        own += own[count / 2].slot <= slot ? count / 2 : 0;
    if (own->slot != slot) return 0;
    own->picked = true;
    look_up(p, &(uint32_t){(uint32_t)(own - p->replicator->candidates.items)}, 1);
    return cost_of(p, own);
}

/* Fills `order`. */
static void sort_by_rank(Replicator *replicator) {
    const Candidate *candidates = replicator->candidates.items;
    uint32_t count = replicator->candidates.count, starts[RANKS] = {0};
    for (uint32_t i = 0; i < count; i++) starts[candidates[i].rank]++;
    for (uint32_t rank = 0, end = count; end; rank++) starts[rank] = end -= starts[rank];
    array_resize(&replicator->order, count);
    uint32_t *order = replicator->order.items;
    for (uint32_t i = 0; i < count; i++) order[starts[candidates[i].rank]++] = i;
}

/* Of `order`, those that are not yet picked; perhaps only the prominent ones. */
static const IndexArray *queue_up(Replicator *replicator, bool only_prominent) {
    const Candidate *candidates = replicator->candidates.items;
    const uint32_t *order = replicator->order.items;
    array_reserve(&replicator->queue, replicator->order.count);
    uint32_t *queue = replicator->queue.items, queued = 0;
    for (uint32_t i = 0, count = replicator->order.count; i < count; i++) {
        queue[queued] = order[i];
        queued += (candidates[order[i]].prominent | !only_prominent) > candidates[order[i]].picked;
    }
    replicator->queue.count = queued;
    return &replicator->queue;
}

static void drop_unpicked(Replicator *replicator) {
    Candidate *candidates = replicator->candidates.items;
    uint32_t kept = 0;
    for (uint32_t i = 0, count = replicator->candidates.count; i < count; i++) {
        Candidate candidate = candidates[i];
        candidates[kept] = candidate;
        kept += candidate.picked;
    }
    replicator->candidates.count = kept;
}

void priority_pick(Viewer *viewer, float bits) {
    Replicator *replicator = viewer->replicator;
    uint32_t own = own_slot(viewer);
    ranks_shortlist(viewer, clamp_f(SHORTLIST_FACTOR * bits / viewer->record_bits, 0, 1e6f), own);
    viewer->cut_rank = 0;
    if (!replicator->candidates.count) return;
    Picking p = {viewer, replicator, viewer_tick(viewer, replicator->world->tick),
                 viewer_tick(viewer, backlog_confirmed_tick(viewer)), MOTION_HISTORY * replicator->def.snapshot_ticks};
    p.long_ago = lesser(p.confirmed, p.now - lesser(p.now, p.history));
    if (replicator->code_set == NO_INDEX) {
        array_each(Candidate, candidate, &replicator->candidates) candidate->ages = ages_of(&p, candidate->slot);
        bodies_choose_codes(replicator);
    }
    sort_by_rank(replicator);
    float spent = pick_own(&p, own);
    spent += pick_in_order(&p, queue_up(replicator, true), PROMINENT_SHARE * (bits - spent), &viewer->prominent_cut);
    spent += pick_in_order(&p, queue_up(replicator, false), bits - spent, &viewer->cut_rank);
    drop_unpicked(replicator);
    if (replicator->candidates.count) viewer->record_bits = spent / (float)replicator->candidates.count;
}
