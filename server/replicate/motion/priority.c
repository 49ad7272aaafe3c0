#include "server/replicate/viewer.h"

/* This many times what the budget usually buys are listed. */
#define SHORTLIST_FACTOR 1.5f

/* One snapshot's choice. Ticks count from the viewer's epoch. */
typedef struct Picking {
    Viewer *viewer;
    const Replicator *replicator;
    Worker *worker;
    uint32_t now, confirmed;
    uint32_t history;  /* ticks */
    uint32_t long_ago; /* a tree record from before this makes no difference */
} Picking;

/* Names the baselines to code a body against: the two newest that the client has acknowledged, as `newer + 16 × older`
 * snapshots ago. Without any it is the pose in the body's tree record, if that is recent enough to be in the history. A
 * record is fresh while that tree record may not have arrived, and the client then drops it if it overtakes it. */
static uint16_t ages_of(const Picking *p, uint32_t slot) {
    uint32_t since = seen_since(&p->viewer->seen, slot, p->long_ago);
    uint32_t ages = seen_ages(p->viewer->seen.slots.items[slot], p->viewer->seen.frame);
    bool fresh = since > p->confirmed;
    /* `ages & (ages - 1)` clears the lowest bit. The added top bit makes an empty set give age 0, which means none. */
    uint32_t newer = bits_lowest(ages | 1 << MOTION_HISTORY);
    uint32_t older = bits_lowest((ages & (ages - 1)) | 1 << MOTION_HISTORY) % MOTION_HISTORY;
    uint32_t without = p->now - since < p->history ? AGES_PLACED + p->now - since : AGES_NONE;
    return (uint16_t)(fresh ? without + AGES_FRESH : bits_choose(ages, newer + MOTION_HISTORY * older, without));
}

/* The first of the candidates at these places, and some of the next. */
static void look_up(const Picking *p, const uint32_t *places, uint32_t count) {
    Candidate *batch[DELTAS_AT_ONCE];
    count = lesser(count, DELTAS_AT_ONCE);
    for (uint32_t i = 0; i < count; i++) {
        batch[i] = &p->worker->shortlist.candidates.items[places[i]];
        batch[i]->ages = ages_of(p, batch[i]->slot);
    }
    deltas_find(p->replicator, &p->worker->deltas, batch, count);
}

/* In bits. */
static float cost_of(const Picking *p, Candidate *candidate) {
    if (candidate->coded == NO_INDEX)
        candidate->coded = deltas_make(p->replicator, &p->worker->deltas, candidate->slot, candidate->ages);
    return (float)p->worker->deltas.coded.items[candidate->coded].bit_count + p->viewer->priority.head_bits;
}

/* Of the candidates at these places. Returns the bits that it spent, and the rank that they ran out at, or 0. */
static float pick_in_order(const Picking *p, const IndexArray *order, float bits, uint32_t *cut_rank) {
    Candidate *candidates = p->worker->shortlist.candidates.items;
    float spent = 0;
    *cut_rank = 0;
    for (uint32_t i = 0; i < order->count; i++) {
        if (i % DELTAS_AT_ONCE == 0) look_up(p, order->items + i, order->count - i);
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
    /* A binary search: the candidates are in the order of their slots. */
    Candidate *own = p->worker->shortlist.candidates.items;
    for (uint32_t count = p->worker->shortlist.candidates.count; count > 1; count -= count / 2)
        own += own[count / 2].slot <= slot ? count / 2 : 0;
    if (own->slot != slot) return 0;
    own->picked = true;
    look_up(p, &(uint32_t){(uint32_t)(own - p->worker->shortlist.candidates.items)}, 1);
    return cost_of(p, own);
}

/* Fills `order`, the highest rank first. It is a counting sort, so equals stay in the order of their slots. */
static void sort_by_rank(Worker *worker) {
    const Candidate *candidates = worker->shortlist.candidates.items;
    uint32_t count = worker->shortlist.candidates.count, starts[RANKS] = {0};
    for (uint32_t i = 0; i < count; i++) starts[candidates[i].rank]++;
    for (uint32_t rank = 0, end = count; end; rank++) starts[rank] = end -= starts[rank];
    array_resize(&worker->shortlist.order, count);
    uint32_t *order = worker->shortlist.order.items;
    for (uint32_t i = 0; i < count; i++) order[starts[candidates[i].rank]++] = i;
}

/* Of `order`, those that are not yet picked; perhaps only the prominent ones. */
static const IndexArray *queue_up(Worker *worker, bool only_prominent) {
    const Candidate *candidates = worker->shortlist.candidates.items;
    const uint32_t *order = worker->shortlist.order.items;
    array_reserve(&worker->shortlist.queue, worker->shortlist.order.count);
    uint32_t *queue = worker->shortlist.queue.items, queued = 0;
    for (uint32_t i = 0, count = worker->shortlist.order.count; i < count; i++) {
        /* Each is written, and kept only by counting it, since a branch here would be mispredicted half the time. */
        const Candidate *candidate = &candidates[order[i]];
        queue[queued] = order[i];
        queued += (candidate->prominent | !only_prominent) & !candidate->picked;
    }
    worker->shortlist.queue.count = queued;
    return &worker->shortlist.queue;
}

static void drop_unpicked(Worker *worker) {
    Candidate *candidates = worker->shortlist.candidates.items;
    uint32_t kept = 0;
    for (uint32_t i = 0, count = worker->shortlist.candidates.count; i < count; i++) {
        Candidate candidate = candidates[i];
        candidates[kept] = candidate;
        kept += candidate.picked;
    }
    worker->shortlist.candidates.count = kept;
}

void priority_pick(Viewer *viewer, float bits) {
    Replicator *replicator = viewer->replicator;
    Worker *worker = viewer->worker;
    uint32_t own = own_slot(viewer);
    ranks_shortlist(viewer, clamp_f(SHORTLIST_FACTOR * bits / viewer->priority.record_bits, 0, 1e6f), own);
    viewer->priority.cut_rank = 0;
    if (!worker->shortlist.candidates.count) return;
    Picking p = {viewer,
                 replicator,
                 worker,
                 viewer_tick(viewer, replicator->world->tick),
                 viewer_tick(viewer, backlog_confirmed_tick(viewer)),
                 MOTION_HISTORY * replicator->def.snapshot_ticks};
    p.long_ago = lesser(p.confirmed, p.now - lesser(p.now, p.history));
    if (replicator->codebook.is_open) {
        array_each(Candidate, candidate, &worker->shortlist.candidates) candidate->ages = ages_of(&p, candidate->slot);
        deltas_choose_codes(replicator, &worker->shortlist);
    }
    sort_by_rank(worker);
    float spent = pick_own(&p, own);
    spent +=
        pick_in_order(&p, queue_up(worker, true), PROMINENT_SHARE * (bits - spent), &viewer->priority.prominent_cut);
    spent += pick_in_order(&p, queue_up(worker, false), bits - spent, &viewer->priority.cut_rank);
    drop_unpicked(worker);
    if (worker->shortlist.candidates.count)
        viewer->priority.record_bits = spent / (float)worker->shortlist.candidates.count;
}
