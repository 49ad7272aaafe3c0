#include "server/replicate/viewer.h"

#include <string.h>

enum {
    REORDER_TICKS = 3,                   /* a missing packet is lost once one this much later has arrived */
    EXPIRY_TICKS = 3 * TICKS_PER_SECOND, /* or after this long without word */
    INTERVAL_TICKS = TICKS_PER_SECOND / 4,
    WINDOW_TICKS = 5 * TICKS_PER_SECOND, /* the least round trip is that of the last one or two of these */
    QUEUEING_TICKS = TICKS_PER_SECOND / 12,
};

#define LEAST_SHARE 0.1f

static void lose(Viewer *viewer, const SentPacket *packet, uint32_t slot) {
    Seen *seen = &viewer->seen.slots.items[slot];
    if (seen_wait(*seen, packet->frame)) return;
    uint32_t back = seen->acked ? bits_lowest(seen->acked) : SEEN_LONG_AGO;
    *seen = (Seen){(uint16_t)(seen->sent - back), (uint16_t)(seen->acked >> lesser(back, MOTION_HISTORY))};
    bitset_add(&viewer->seen.pending, slot);
}

static void confirm(Seen *seen, uint32_t frame) {
    /* It is ahead of `sent` if a later one was lost. */
    seen_move_up(seen, bits_choose(seen_wait(*seen, frame) <= INT16_MAX, frame, seen->sent));
    seen->acked |= (uint16_t)(1u << lesser((uint16_t)(seen->sent - frame), MOTION_HISTORY));
}

static void settle(Viewer *viewer, SentPacket *packet, const uint32_t *slots) {
    uint32_t tick = viewer_tick(viewer, packet->tick), confirmed = viewer_tick(viewer, packet->confirmed_tick);
    for (const uint32_t *slot = slots; slot < slots + packet->slot_count; slot++) {
        uint32_t since = seen_since(&viewer->seen, *slot, lesser(tick, confirmed));
        if (since >= tick) continue; /* the slot has a new owner */
        if (packet->fate == FATE_LOST || (packet->fate == FATE_EARLY && since > confirmed))
            lose(viewer, packet, *slot);
        else
            confirm(&viewer->seen.slots.items[*slot], packet->frame);
    }
    packet->fate = FATE_SETTLED;
}

static void note_fate(Viewer *viewer, SentPacket *packet, Fate fate) {
    ReplicatorTotals *totals = &viewer->worker->totals;
    ++*(fate == FATE_LOST ? &totals->packets_lost : &totals->packets_acknowledged);
    packet->fate = fate;
}

/* Loss alone is no sign: radio links lose packets at any load. A queue that grows shows as a rising round trip. */
static void note_round_trip(Congestion *c, uint64_t tick, uint32_t round_trip) {
    if (tick >= c->window_end)
        c->window_least[1] = c->window_least[0], c->window_least[0] = UINT32_MAX, c->window_end = tick + WINDOW_TICKS;
    c->window_least[0] = lesser(c->window_least[0], round_trip);
    c->interval_least = lesser(c->interval_least, round_trip);
    if (tick < c->interval_end) return;
    bool queueing = c->interval_least > lesser(c->window_least[0], c->window_least[1]) + QUEUEING_TICKS;
    if (!queueing)
        c->share = min_f(1, c->share + 0.05f);
    else if (c->interval_least > c->previous_least)
        c->share = max_f(LEAST_SHARE, c->share * 0.75f);
    c->previous_least = c->interval_least, c->interval_least = UINT32_MAX, c->interval_end = tick + INTERVAL_TICKS;
}

bool acks_receive(Viewer *viewer, const Ack *ack) {
    if (ack->sequence >= viewer->sent.next_sequence || !backlog_acknowledge(viewer, ack->tree_bytes)) return false;
    uint64_t first = viewer->sent.next_sequence - viewer->sent.packets.count, tick = viewer->replicator->world->tick;
    if (ack->sequence < first) return true;
    SentPacket *newest = &viewer->sent.packets.items[ack->sequence - first];
    if (newest->fate == FATE_UNKNOWN) note_round_trip(&viewer->congestion, tick, (uint32_t)(tick - newest->tick));
    for (SentPacket *packet = viewer->sent.packets.items; packet <= newest; packet++) {
        if (packet->fate != FATE_UNKNOWN) continue;
        ptrdiff_t behind = newest - packet;
        if (behind < PROTOCOL_ACK_WINDOW && !(ack->missing >> behind & 1))
            note_fate(viewer, packet, ack->early >> behind & 1 ? FATE_EARLY : FATE_ARRIVED);
        else if (newest->tick > packet->tick + REORDER_TICKS)
            note_fate(viewer, packet, FATE_LOST);
    }
    return true;
}

/* Not as they are heard of, but when the viewer's slots are about to be read anyway. */
void acks_settle(Viewer *viewer) {
    uint32_t done = 0, slots = 0, offset = 0;
    array_each(SentPacket, packet, &viewer->sent.packets) {
        if (packet->fate == FATE_UNKNOWN && viewer->replicator->world->tick >= packet->tick + EXPIRY_TICKS)
            note_fate(viewer, packet, FATE_LOST);
        if (packet->fate != FATE_UNKNOWN && packet->fate != FATE_SETTLED)
            settle(viewer, packet, &viewer->sent.slots.items[offset]);
        offset += packet->slot_count;
        if (packet->fate == FATE_SETTLED && packet == viewer->sent.packets.items + done) done++, slots = offset;
    }
    if (!done) return;
    viewer->sent.packets.count -= done;
    memmove(viewer->sent.packets.items, viewer->sent.packets.items + done,
            viewer->sent.packets.count * sizeof(SentPacket));
    viewer->sent.slots.count -= slots;
    memmove(viewer->sent.slots.items, viewer->sent.slots.items + slots, viewer->sent.slots.count * sizeof(uint32_t));
}

void acks_free(SentPackets *sent) {
    array_free(&sent->packets);
    array_free(&sent->slots);
}
