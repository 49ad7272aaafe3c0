/* Fills one viewer's packets with the bodies that it lacks, the most pressing first. */
#include "server/replicate/state.h"

enum {
    RANKS = 256,
    OVERDUE_RANK = RANKS / 2, /* from here up only the wait counts, so that nothing starves */
    RANK_PROMINENT = RANKS,   /* a flag beside the rank */
    OVERDUE_TICKS = 3 * TICKS_PER_SECOND / 2,
    HEADER_BYTES = 36, /* of a packet and its motion section: they take less in any real session */
    LEAST_PACKET_BYTES = 200,
    CODED_AHEAD = 8,
    WEIGHT_UNIT = 16,
    FAINT_TURNS = 3,
};

/* This share goes to bodies of this weight even while others are overdue. */
#define PROMINENT_SHARE 0.15f
#define PROMINENT_WEIGHT 8
/* Of the candidates, this many times what the budget usually buys are looked at closely. */
#define SHORTLIST_FACTOR 1.5f

void snapshot_ignore_body(Viewer *viewer, uint32_t slot) { bitset_add(&viewer->ignored, slot); }

static void fit_slots(Viewer *viewer) {
    while (viewer->seen.count < viewer->replicator->bodies.count) {
        snapshot_ignore_body(viewer, viewer->seen.count);
        array_push(&viewer->seen, (Seen){0});
    }
}

void snapshot_restart_body(Viewer *viewer, uint32_t slot) {
    fit_slots(viewer);
    viewer->seen.items[slot] = (Seen){viewer_tick(viewer, viewer->replicator->world->tick)};
    bitset_remove(&viewer->ignored, slot);
}

/* In sixteenths: 1 for what looks tiny from the focus, and up to 16 for what fills the view. Whole numbers are
 * compared without branches, which would be mispredicted. */
static uint32_t weight_of(const Body *body, Vec3 focus, float zoom) {
    float seeming = WEIGHT_UNIT * zoom * body->interest / (vec3_distance(body->position, focus) + 1e-3f);
    return WEIGHT_UNIT + lesser(15 * WEIGHT_UNIT, (uint32_t)(int32_t)(seeming < 1e6f ? seeming : 1e6f));
}

static uint32_t rank_of(uint32_t weight, uint32_t waited, uint32_t overdue) {
    uint32_t by_weight = lesser(OVERDUE_RANK - 1, waited * weight / WEIGHT_UNIT);
    uint32_t by_wait = OVERDUE_RANK + lesser(waited - overdue, RANKS - 1 - OVERDUE_RANK);
    return (waited < overdue ? by_weight : by_wait) | (weight >= PROMINENT_WEIGHT * WEIGHT_UNIT ? RANK_PROMINENT : 0);
}

static uint16_t ages_of(const Viewer *viewer, const Seen *seen, uint32_t now, bool fresh) {
    uint32_t newer = viewer->frame - seen->newer, older = viewer->frame - seen->older, placed = now - seen->since;
    if (!fresh && newer < MOTION_HISTORY)
        return (uint16_t)(older < MOTION_HISTORY ? newer + MOTION_HISTORY * older : newer);
    bool recent = placed < MOTION_HISTORY * viewer->replicator->def.snapshot_ticks;
    return (uint16_t)((recent ? AGES_PLACED + placed : AGES_NONE) + (fresh ? AGES_FRESH : 0));
}

static void follow_new_owners(Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    const Bitset *taken = &replicator->taken[viewer->phase];
    for (uint32_t word = 0; word < taken->count; word++) {
        for (uint64_t left = taken->items[word]; left; left &= left - 1) {
            uint32_t slot = 64 * word + bits_lowest(left);
            const Body *body = &replicator->bodies.items[slot];
            bool held = body->instance != NO_INDEX && viewer_knows(viewer, body->instance);
            (held ? bitset_remove : bitset_add)(&viewer->ignored, slot);
            uint32_t born = viewer_tick(viewer, body->born);
            if (born > viewer->seen.items[slot].since) viewer->seen.items[slot] = (Seen){born};
        }
    }
}

/* Lists, by slot, the pending bodies whose tree records are at least on their way, with their ranks.
 * A body is faint while it is so light that it waits for several snapshots anyway. It is then looked at only in its
 * turn, which is the same for all viewers of a tick, so that they share more of their deltas. */
static void gather(Viewer *viewer, uint32_t own) {
    Replicator *replicator = viewer->replicator;
    uint32_t now = viewer_tick(viewer, replicator->world->tick), told = viewer_tick(viewer, backlog_sent_tick(viewer));
    uint32_t overdue = OVERDUE_TICKS / replicator->def.snapshot_ticks;
    uint32_t turn = (uint32_t)(replicator->world->tick / replicator->def.snapshot_ticks % FAINT_TURNS);
    array_reserve(&replicator->waiting, replicator->bodies.count);
    array_reserve(&replicator->ranks, replicator->bodies.count);
    bitset_grow(&viewer->faint, viewer->pending.count);
    /* Copies, which the compiler knows that no store below can change. */
    uint32_t *slots = replicator->waiting.items, *ranks = replicator->ranks.items, count = 0;
    const Body *bodies = replicator->bodies.items;
    const Seen *seen = viewer->seen.items;
    const Vec3 focus = viewer->focus;
    const float zoom = viewer->has_focus ? 30 : 0;
    const uint32_t frame = viewer->frame,
                   faint_below = lesser(WEIGHT_UNIT * viewer->cut_rank / FAINT_TURNS, WEIGHT_UNIT * PROMINENT_WEIGHT);
    viewer->faint.count = viewer->pending.count;
    if (own != NO_INDEX) bitset_remove(&viewer->faint, own);
    for (uint32_t word = 0; word < viewer->pending.count; word++) {
        uint64_t pending = viewer->pending.items[word];
        uint64_t faint = word % FAINT_TURNS == turn || !faint_below ? 0 : viewer->faint.items[word] & pending;
        for (uint64_t left = pending & ~faint; left; left &= left - 1) {
            uint32_t bit = bits_lowest(left), slot = 64 * word + bit;
            if (seen[slot].since > told || seen[slot].since == now) continue;
            uint32_t weight = weight_of(&bodies[slot], focus, zoom);
            faint |= (uint64_t)(weight < faint_below) << bit;
            slots[count] = slot;
            ranks[count++] = rank_of(weight, frame - seen[slot].sent, overdue);
        }
        viewer->faint.items[word] = faint;
    }
    replicator->waiting.count = replicator->ranks.count = count;
}

/* The ranks from which there are `wanted` bodies: among all, and for their share among the prominent ones. */
static void find_least_ranks(const IndexArray *ranks, float wanted, uint32_t least[2]) {
    /* Neighbours often share a rank, and would wait for each other at one counter. */
    uint32_t counts[2 * RANKS][2] = {{0}};
    for (uint32_t i = 0; i < ranks->count; i++) counts[ranks->items[i]][i % 2]++;
    uint32_t all = 0, prominent = 0, wanted_all = (uint32_t)wanted + 1;
    uint32_t wanted_prominent = (uint32_t)(PROMINENT_SHARE * wanted) + 1;
    least[0] = least[1] = RANKS - 1;
    for (uint32_t rank = RANKS; rank--;) {
        if (all < wanted_all) least[0] = rank;
        if (prominent < wanted_prominent) least[1] = rank;
        uint32_t flagged = counts[RANK_PROMINENT + rank][0] + counts[RANK_PROMINENT + rank][1];
        all += counts[rank][0] + counts[rank][1] + flagged, prominent += flagged;
    }
    least[1] = lesser(least[0], least[1]);
}

/* That of its character, or NO_INDEX. */
static uint32_t own_slot(const Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    if (!replicator_shows(replicator, viewer->character)) return NO_INDEX;
    const Place *place = &replicator->entries.items[viewer->character.index].place;
    return place->kind == PLACE_BODY ? place->slot : NO_INDEX;
}

/* Drops those that have no chance, and finds the baselines of the others. */
static void shortlist(const Viewer *viewer, float bits, uint32_t own) {
    Replicator *replicator = viewer->replicator;
    uint32_t least[2], kept = 0;
    find_least_ranks(&replicator->ranks, clamp_f(SHORTLIST_FACTOR * bits / viewer->record_bits, 0, 1e6f), least);
    uint32_t *slots = replicator->waiting.items, *ranks = replicator->ranks.items;
    for (uint32_t i = 0, count = replicator->waiting.count; i < count; i++) {
        uint32_t slot = slots[i], rank = ranks[i];
        slots[kept] = slot, ranks[kept] = rank;
        kept += (rank % RANKS >= least[rank / RANK_PROMINENT]) | (slot == own);
    }
    uint32_t now = viewer_tick(viewer, replicator->world->tick),
             confirmed = viewer_tick(viewer, backlog_confirmed_tick(viewer));
    array_reserve(&replicator->candidates, kept);
    replicator->candidates.count = kept;
    for (uint32_t i = 0; i < kept; i++) {
        const Seen *seen = &viewer->seen.items[slots[i]];
        uint16_t ages = ages_of(viewer, seen, now, seen->since > confirmed);
        replicator->candidates.items[i] =
            (Candidate){slots[i], NO_INDEX, ages, (uint8_t)ranks[i], ranks[i] >= RANK_PROMINENT};
        __builtin_prefetch(coded_way(&replicator->frames.items[slots[i]], ages));
    }
}

/* Returns the bits that it spent. */
static float pick_in_order(Viewer *viewer, float bits, bool only_prominent) {
    Replicator *replicator = viewer->replicator;
    float spent = 0;
    const uint32_t *end = replicator->order.items + replicator->order.count;
    array_each(const uint32_t, i, &replicator->order) {
        Candidate *candidate = &replicator->candidates.items[*i];
        if (!only_prominent && i + CODED_AHEAD < end) {
            const Candidate *soon = &replicator->candidates.items[i[CODED_AHEAD]];
            bodies_expect(replicator, soon->slot, soon->ages);
        }
        if (candidate->coded != NO_INDEX || (only_prominent && !candidate->prominent)) continue;
        uint32_t coded = bodies_code(replicator, candidate->slot, candidate->ages);
        float cost = (float)replicator->coded.items[coded].bit_count + viewer->head_bits;
        if (spent + cost > bits) {
            if (!only_prominent) viewer->cut_rank = candidate->rank;
            break;
        }
        spent += cost;
        candidate->coded = coded;
    }
    return spent;
}

/* It goes whatever the budget. Returns the bits. */
static float pick_own(Viewer *viewer, uint32_t slot) {
    Replicator *replicator = viewer->replicator;
    Candidate *own = replicator->candidates.items;
    for (uint32_t count = replicator->candidates.count; count > 1; count -= count / 2)
        if (own[count / 2].slot <= slot) own += count / 2;
    if (own->slot != slot) return 0;
    own->coded = bodies_code(replicator, own->slot, own->ages);
    return (float)replicator->coded.items[own->coded].bit_count + viewer->head_bits;
}

/* Leaves only the candidates that are to be sent. */
static void pick(Viewer *viewer, float bits) {
    Replicator *replicator = viewer->replicator;
    uint32_t own = own_slot(viewer);
    gather(viewer, own);
    viewer->cut_rank = 0;
    shortlist(viewer, bits, own);
    if (!replicator->candidates.count) return;
    if (replicator->code_set == NO_INDEX) bodies_choose_codes(replicator);
    uint32_t starts[RANKS + 1] = {0};
    array_each(const Candidate, candidate, &replicator->candidates) starts[RANKS - candidate->rank]++;
    for (uint32_t i = 1; i < RANKS; i++) starts[i] += starts[i - 1];
    array_resize(&replicator->order, replicator->candidates.count);
    for (uint32_t i = 0; i < replicator->candidates.count; i++)
        replicator->order.items[starts[RANKS - 1 - replicator->candidates.items[i].rank]++] = i;
    float allowed = bits;
    bits -= pick_own(viewer, own);
    if (viewer->has_focus) bits -= pick_in_order(viewer, PROMINENT_SHARE * bits, true);
    bits -= pick_in_order(viewer, bits, false);
    uint32_t kept = 0;
    array_each(const Candidate, candidate, &replicator->candidates) {
        bool picked = candidate->coded != NO_INDEX;
        replicator->candidates.items[kept] = *candidate;
        kept += picked;
    }
    replicator->candidates.count = kept;
    if (kept) viewer->record_bits = (allowed - bits) / (float)kept;
}

/* The bits for records that the allowance buys, in packets that are worth their overhead. */
static float affordable_bits(const Viewer *viewer, uint32_t allowance) {
    uint32_t whole = viewer->max_payload + PACKET_OVERHEAD_BYTES, packets = allowance / whole, rest = allowance % whole;
    if (packets >= MAX_PACKETS_PER_SNAPSHOT) packets = MAX_PACKETS_PER_SNAPSHOT, rest = 0;
    float bytes = (float)(packets * (viewer->max_payload - HEADER_BYTES));
    if (!packets || rest >= LEAST_PACKET_BYTES) bytes += (float)rest - PACKET_OVERHEAD_BYTES - HEADER_BYTES;
    /* Heads are only estimated, and a few bits too many would cost a further packet. */
    return 8 * bytes * 0.98f;
}

static uint32_t send_packet(Viewer *viewer, const BitWriter *records, uint32_t count, bool last) {
    Replicator *replicator = viewer->replicator;
    uint64_t tick = replicator->world->tick;
    Wire w = message_begin(&replicator->message, MESSAGE_SNAPSHOT);
    wire_snapshot_header(&w, &(SnapshotHeader){viewer->next_sequence++, tick, viewer->backlog.sent_bytes, last});
    if (count) {
        uint32_t section = wire_open_block(&w, SECTION_MOTION);
        wire_gravity(&w, replicator->gravity);
        wire_put(&w, replicator->code_set);
        wire_put(&w, count);
        bytes_append(w.out, records->bytes, (records->count + 7) / 8);
        wire_close_block(&w, section);
    }
    message_send(viewer->sender, false, w.out);
    array_push(&viewer->packets, (SentPacket){tick, backlog_confirmed_tick(viewer), viewer->frame, count});
    replicator->totals.snapshot_bytes += w.out->count;
    replicator->totals.motion_records += count;
    replicator->totals.motion_bits += records->count;
    return w.out->count + PACKET_OVERHEAD_BYTES;
}

static bool suits(const Coded *coded, uint32_t ages) { return !((coded->ages ^ ages) & coded->ages_used); }

/* The ages that are cheapest to name, of those that will do. */
static uint32_t ages_for(const Coded *coded, DeltaHead previous) {
    if (suits(coded, previous.ages)) return previous.ages;
    if (suits(coded, previous.former_ages)) return previous.former_ages;
    uint32_t newer = coded->ages % MOTION_HISTORY;
    return coded->ages_used == UINT8_MAX ? coded->ages : newer + MOTION_HISTORY * ((newer + 1) % MOTION_HISTORY);
}

/* How many of the records from `first` on follow each other, suit the ages and fit in so many bits. */
static uint32_t run_length(const Replicator *replicator, const Candidate *first, uint32_t ages, uint32_t room) {
    const Candidate *next = first, *end = replicator->candidates.items + replicator->candidates.count;
    for (uint32_t bits = 0; next < end && next->slot == first->slot + (uint32_t)(next - first); next++) {
        const Coded *coded = &replicator->coded.items[next->coded];
        if (!suits(coded, ages) || (bits += coded->bit_count) > room) break;
    }
    return (uint32_t)(next - first);
}

static uint32_t send_picked(Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    uint8_t bytes[MAX_PACKET_BYTES + BITS_SLACK_BYTES];
    BitWriter records = {bytes};
    DeltaHead head = DELTA_HEAD_START;
    uint32_t room = 8 * (viewer->max_payload - HEADER_BYTES - DELTA_HEAD_MAX_BYTES), spent = 0, count = 0,
             head_bits = 0;
    array_reserve(&viewer->packet_slots, viewer->packet_slots.count + replicator->candidates.count);
    for (uint32_t i = 0; i < replicator->candidates.count;) {
        const Candidate *first = &replicator->candidates.items[i];
        const Coded *coded = &replicator->coded.items[first->coded];
        if (records.count + coded->bit_count > room) {
            spent += send_packet(viewer, &records, count, false);
            records = (BitWriter){bytes}, head = DELTA_HEAD_START, count = 0;
        }
        uint32_t ages = ages_for(coded, head), before = records.count;
        head = delta_head_write(&records, head, first->slot, run_length(replicator, first, ages, room - before), ages);
        head_bits += records.count - before, count += head.count, i += head.count;
        for (const Candidate *next = first; next < first + head.count; next++) {
            coded = &replicator->coded.items[next->coded];
            bits_splice(&records, coded->bytes, coded->bit_count);
            viewer->seen.items[next->slot].sent = viewer->frame;
            bitset_remove(&viewer->pending, next->slot);
            viewer->packet_slots.items[viewer->packet_slots.count++] = next->slot;
        }
    }
    if (head_bits)
        viewer->head_bits += ((float)head_bits / (float)replicator->candidates.count - viewer->head_bits) / 2;
    return spent + send_packet(viewer, &records, count, true);
}

uint32_t snapshot_send(Viewer *viewer, uint32_t allowance) {
    const Bitset *changed = &viewer->replicator->changed[viewer->phase];
    fit_slots(viewer);
    bitset_grow(&viewer->pending, changed->count);
    follow_new_owners(viewer);
    for (uint32_t word = 0; word < viewer->pending.count; word++)
        viewer->pending.items[word] =
            (viewer->pending.items[word] | bitset_word(changed, word)) & ~bitset_word(&viewer->ignored, word);
    viewer->frame++;
    while (viewer->pending.count && !array_last(&viewer->pending)) viewer->pending.count--;
    pick(viewer, affordable_bits(viewer, allowance));
    return send_picked(viewer);
}
