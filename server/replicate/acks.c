/* What became of the packets that were sent: new baselines, bodies to send again, and signs of congestion. */
#include "server/replicate/state.h"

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
    Seen *seen = &viewer->seen.items[slot];
    if (seen->sent != packet->frame) return;
    seen->sent = seen->newer;
    bitset_add(&viewer->pending, slot);
}

static void resolve_lost(Viewer *viewer, SentPacket *packet, const uint32_t *slots) {
    for (uint32_t i = 0; i < packet->slot_count; i++) lose(viewer, packet, slots[i]);
    packet->resolved = true;
    viewer->replicator->totals.packets_lost++;
}

static void resolve_arrived(Viewer *viewer, SentPacket *packet, const uint32_t *slots, bool early) {
    uint32_t tick = viewer_tick(viewer, packet->tick), confirmed = viewer_tick(viewer, packet->confirmed_tick);
    for (uint32_t i = 0; i < packet->slot_count; i++) __builtin_prefetch(&viewer->seen.items[slots[i]], 1);
    for (uint32_t i = 0; i < packet->slot_count; i++) {
        Seen *seen = &viewer->seen.items[slots[i]];
        if (seen->since >= tick) continue; /* the slot has a new owner */
        if (early && seen->since > confirmed)
            lose(viewer, packet, slots[i]);
        else if (packet->frame > seen->newer)
            seen->older = seen->newer, seen->newer = packet->frame;
        else if (packet->frame > seen->older)
            seen->older = packet->frame;
    }
    packet->resolved = true;
    viewer->replicator->totals.packets_acknowledged++;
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
    if (ack->sequence >= viewer->next_sequence || !backlog_acknowledge(viewer, ack->tree_bytes)) return false;
    uint64_t first = viewer->next_sequence - viewer->packets.count, tick = viewer->replicator->world->tick;
    if (ack->sequence < first) return true;
    SentPacket *newest = &viewer->packets.items[ack->sequence - first];
    if (!newest->resolved) note_round_trip(&viewer->congestion, tick, (uint32_t)(tick - newest->tick));
    uint32_t offset = 0;
    for (SentPacket *packet = viewer->packets.items; packet <= newest; offset += packet++->slot_count) {
        if (packet->resolved) continue;
        const uint32_t *slots = &viewer->packet_slots.items[offset];
        ptrdiff_t behind = newest - packet;
        if (behind < PROTOCOL_ACK_WINDOW && !(ack->missing >> behind & 1))
            resolve_arrived(viewer, packet, slots, ack->early >> behind & 1);
        else if (newest->tick > packet->tick + REORDER_TICKS)
            resolve_lost(viewer, packet, slots);
    }
    return true;
}

void acks_expire(Viewer *viewer) {
    uint32_t done = 0, slots = 0;
    array_each(SentPacket, packet, &viewer->packets) {
        if (!packet->resolved && viewer->replicator->world->tick < packet->tick + EXPIRY_TICKS) break;
        if (!packet->resolved) resolve_lost(viewer, packet, &viewer->packet_slots.items[slots]);
        done++, slots += packet->slot_count;
    }
    if (!done) return;
    viewer->packets.count -= done;
    memmove(viewer->packets.items, viewer->packets.items + done, viewer->packets.count * sizeof(SentPacket));
    viewer->packet_slots.count -= slots;
    memmove(viewer->packet_slots.items, viewer->packet_slots.items + slots,
            viewer->packet_slots.count * sizeof(uint32_t));
}
