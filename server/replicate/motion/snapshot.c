#include "server/replicate/motion/snapshot.h"
#include "server/replicate/viewer.h"

enum { LEAST_PACKET_BYTES = 200 };

/* The bits for records that the budget buys, in packets that are worth their overhead. */
static float affordable_bits(const Viewer *viewer, uint32_t budget_bytes) {
    if (viewer->replicator->def.unlimited) return INFINITY;
    uint32_t whole = viewer->max_payload + PACKET_OVERHEAD_BYTES, packets = budget_bytes / whole,
             rest = budget_bytes % whole;
    if (packets >= MAX_PACKETS_PER_SNAPSHOT) packets = MAX_PACKETS_PER_SNAPSHOT, rest = 0;
    float bytes = (float)(packets * (viewer->max_payload - SNAPSHOT_HEADER_BYTES));
    if (!packets || rest >= LEAST_PACKET_BYTES) bytes += (float)rest - PACKET_OVERHEAD_BYTES - SNAPSHOT_HEADER_BYTES;
    /* Heads are only estimated, and a few bits too many would cost a further packet. */
    return 8 * bytes * 0.98f;
}

static uint32_t send_packet(Viewer *viewer, BitWriter records, uint32_t count, bool last) {
    const Replicator *replicator = viewer->replicator;
    Worker *worker = viewer->worker;
    uint64_t tick = replicator->world->tick;
    Wire w = message_begin(&worker->message, MESSAGE_SNAPSHOT);
    wire_snapshot_header(&w, &(SnapshotHeader){viewer->sent.next_sequence++, tick, viewer->backlog.sent_bytes, last});
    if (count) {
        uint32_t section = wire_open_block(&w, SECTION_MOTION);
        const int32_t *gravity = replicator->bodies.gravity;
        wire_gravity(&w, (int32_t[]){gravity[0], gravity[1], gravity[2]});
        wire_put(&w, replicator->codebook.chosen);
        wire_put(&w, count);
        bytes_append(w.out, records.bytes, (records.count + 7) / 8);
        wire_close_block(&w, section);
    }
    message_send(viewer->sender, false, w.out);
    array_push(&viewer->sent.packets, (SentPacket){tick, backlog_confirmed_tick(viewer), viewer->seen.frame, count});
    worker->totals.snapshot_bytes += w.out->count;
    worker->totals.motion_records += count;
    worker->totals.motion_bits += records.count;
    return w.out->count + PACKET_OVERHEAD_BYTES;
}

static bool suits(const Coded *coded, uint32_t ages) { return !((coded->ages ^ ages) & coded->ages_used); }

/* The ages that are cheapest to name, of those that will do. */
static uint32_t ages_for(const Coded *coded, DeltaHead previous) {
    uint32_t newer = coded->ages % MOTION_HISTORY, neighbours = newer + MOTION_HISTORY * ((newer + 1) % MOTION_HISTORY);
    uint32_t ages = bits_choose(coded->ages_used == UINT8_MAX, coded->ages, neighbours);
    ages = bits_choose(suits(coded, previous.former_ages), previous.former_ages, ages);
    return bits_choose(suits(coded, previous.ages), previous.ages, ages);
}

/* How many of the records from `first` on follow each other, suit the ages and fit in so many bits. The first does. */
static uint32_t run_length(const Coded *deltas, const Candidate *first, uint32_t most, uint32_t ages, uint32_t room) {
    uint32_t count = 1;
    for (uint32_t bits = deltas[first->coded].bit_count; count < most; count++) {
        const Coded *coded = &deltas[first[count].coded];
        bits += coded->bit_count;
        if (((first[count].slot - first->slot) ^ count) | !suits(coded, ages) | (bits > room)) break;
    }
    return count;
}

static uint32_t send_picked(Viewer *viewer) {
    /* Copies, which the compiler knows that no byte written can change. */
    const Candidate *picked = viewer->worker->shortlist.candidates.items;
    const Coded *deltas = viewer->worker->deltas.coded.items;
    const uint32_t picked_count = viewer->worker->shortlist.candidates.count;
    uint8_t bytes[MAX_PACKET_BYTES + BITS_SLACK_BYTES];
    BitWriter records = {bytes};
    DeltaHead head = DELTA_HEAD_START;
    uint32_t room = 8 * (viewer->max_payload - SNAPSHOT_HEADER_BYTES - DELTA_HEAD_MAX_BYTES), spent = 0, count = 0,
             head_bits = 0;
    for (uint32_t i = 0; i < picked_count;) {
        const Candidate *first = &picked[i];
        const Coded *coded = &deltas[first->coded];
        if (records.count + coded->bit_count > room) {
            spent += send_packet(viewer, records, count, false);
            records = (BitWriter){bytes}, head = DELTA_HEAD_START, count = 0;
        }
        uint32_t ages = ages_for(coded, head), before = records.count;
        head = delta_head_write(&records, head, first->slot,
                                run_length(deltas, first, picked_count - i, ages, room - before), ages);
        head_bits += records.count - before, count += head.count, i += head.count;
        for (const Candidate *next = first; next < first + head.count; next++) {
            coded = &deltas[next->coded];
            bits_splice(&records, coded->bytes, coded->bit_count);
        }
    }
    if (head_bits)
        viewer->priority.head_bits += ((float)head_bits / (float)picked_count - viewer->priority.head_bits) / 2;
    return spent + send_packet(viewer, records, count, true);
}

static void note_sent(Viewer *viewer) {
    const Candidate *candidates = viewer->worker->shortlist.candidates.items;
    uint32_t count = viewer->worker->shortlist.candidates.count, first = viewer->sent.slots.count,
             frame = viewer->seen.frame;
    array_resize(&viewer->sent.slots, first + count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = viewer->sent.slots.items[first + i] = candidates[i].slot;
        seen_move_up(&viewer->seen.slots.items[slot], frame);
        bitset_remove(&viewer->seen.pending, slot);
    }
}

uint32_t snapshot_send(Viewer *viewer, uint32_t budget_bytes) {
    seen_begin_frame(viewer);
    priority_pick(viewer, affordable_bits(viewer, budget_bytes));
    note_sent(viewer);
    if (viewer->replicator->costs) traffic_note_poses(viewer);
    return send_picked(viewer);
}
