/* Reads the packets of the motion stream, in whatever order and however often they come. */
#include "client/client.h"

#include "base/prefetch.h"

/* Records are read this many ahead of their use, while the samples that they need come from memory. */
enum { BATCH = 32 };

/* One packet, as it is being read. */
typedef struct Reading {
    uint32_t tick, ring_place;
    bool early;   /* records of the tree that were sent before it have yet to come */
    bool spoiled; /* it came so late that a baseline or its own place in the ring has been overwritten */
    int32_t gravity[3];
} Reading;

static const Motion *baseline(const Replica *replica, const Track *track, const Reading *reading, uint32_t age) {
    const Sample *sample = &track->samples[(reading->ring_place - age) % MOTION_HISTORY];
    return age && sample->tick && sample->tick == reading->tick - age * replica->snapshot_ticks ? &sample->motion
                                                                                                : NULL;
}

static void apply(Replica *replica, Reading *reading, DeltaHead head, const Delta *delta) {
    if (head.slot >= replica->slots.count || (reading->early && delta->fresh)) return;
    const Slot *slot = &replica->slots.items[head.slot];
    if (!slot->node || slot->placed >= reading->tick) return; /* it is about an earlier owner of the slot */
    Track *track = slot->track ? slot->track : track_of(replica, slot->node);
    uint32_t newer = head.ages % MOTION_HISTORY, older = head.ages / MOTION_HISTORY;
    Baselines baselines = {baseline(replica, track, reading, newer), baseline(replica, track, reading, older), newer,
                           older, reading->gravity};
    Motion placed;
    if (delta->kind == DELTA_PLACED) {
        placed = motion_from_pose(slot->node->place.pose, replica->steps_per_unit);
        placed.jumps = (uint8_t)slot->node->place.jumps;
        baselines.newer = &placed;
    }
    Sample sample = {reading->tick}, *place = &track->samples[reading->ring_place];
    if (place->tick <= reading->tick && delta_apply(delta, &baselines, &sample.motion))
        *place = sample;
    else
        reading->spoiled = true;
}

static void prefetch_samples(const Replica *replica, const Reading *reading, DeltaHead head) {
    const Track *track = head.slot < replica->slots.count ? replica->slots.items[head.slot].track : NULL;
    const uint32_t ages[] = {0, head.ages % MOTION_HISTORY, head.ages / MOTION_HISTORY};
    for (size_t i = 0; track && i < COUNT_OF(ages); i++) {
        const Sample *sample = &track->samples[(reading->ring_place - ages[i]) % MOTION_HISTORY];
        prefetch_bytes(sample, sizeof *sample);
    }
}

static void read_motion(TumbleClient *client, Reading *reading, Wire *w) {
    wire_gravity(w, reading->gravity);
    uint32_t set = wire_get(w, DELTA_MAX_CODE_SETS - 1), count = wire_get(w, DELTA_MAX_SLOTS);
    if (w->failed || set >= client->codes.count) return; /* without the codes, all its records are fresh */
    if (count > BATCH) prefetch_bytes(&client->codes.items[set], sizeof(DeltaCodes));
    BitReader bits = {w->at, w->left};
    DeltaHead run = DELTA_HEAD_START, head = run, heads[BATCH]; /* `head` is what is left of the run */
    Delta deltas[BATCH];
    while (count && !w->failed) {
        uint32_t batch = count < BATCH ? count : BATCH;
        for (uint32_t i = 0; i < batch; i++) {
            if (!head.count) head = delta_head_read(&bits, run), run = head;
            heads[i] = head;
            if (head.slot < client->replica.slots.count) prefetch(&client->replica.slots.items[head.slot].track);
            delta_read(&bits, &client->codes.items[set], &deltas[i]);
            head.slot++, head.count--;
        }
        w->failed = bits_failed(&bits);
        for (uint32_t i = 0; i < batch; i++) prefetch_samples(&client->replica, reading, heads[i]);
        for (uint32_t i = 0; i < batch && !w->failed; i++) apply(&client->replica, reading, heads[i], &deltas[i]);
        count -= batch;
    }
}

/* Moves the window up to a newer packet, and returns the packet's bit: 0 for one that is too old, or came before. */
static uint64_t admit(Ack *ack, uint64_t sequence) {
    if (sequence > ack->sequence) {
        uint64_t ahead = sequence - ack->sequence;
        ack->missing = ahead < PROTOCOL_ACK_WINDOW ? ~(~ack->missing << ahead) : UINT64_MAX;
        ack->early = ahead < PROTOCOL_ACK_WINDOW ? ack->early << ahead : 0;
        ack->sequence = sequence;
    }
    uint64_t behind = ack->sequence - sequence;
    return behind < PROTOCOL_ACK_WINDOW ? ack->missing & UINT64_C(1) << behind : 0;
}

static void finish_snapshot(TumbleClient *client, double now, uint64_t tick) {
    double tick_seconds = 1.0 / client->ticks_per_second;
    client->tick = tick;
    client->snapshot_count++;
    timeline_arrive(&client->timeline, now, (double)tick * tick_seconds, client->replica.snapshot_ticks * tick_seconds);
    array_push(&client->replica.events, (TumbleEvent){TUMBLE_EVENT_SNAPSHOT, .tick = tick});
}

void core_read_snapshot(TumbleClient *client, double now, Wire *w) {
    SnapshotHeader header = {0};
    wire_snapshot_header(w, &header);
    if (w->failed || client->state == TUMBLE_CONNECTING) return;
    uint64_t bit = admit(&client->ack, header.sequence);
    if (!bit) return;
    uint32_t tick = replica_tick(&client->replica, header.tick);
    Reading reading = {tick, tick / client->replica.snapshot_ticks % MOTION_HISTORY,
                       .early = header.tree_bytes > client->ack.tree_bytes};
    Wire section;
    for (uint32_t kind; wire_next_block(w, &kind, &section); w->failed |= section.failed)
        if (kind == SECTION_MOTION && !client->without_copy) read_motion(client, &reading, &section);
    if (w->failed) return;
    if (!reading.spoiled) client->ack.missing &= ~bit;
    if (reading.early) client->ack.early |= bit;
    client->packet_count++;
    if (header.last && header.tick > client->tick) finish_snapshot(client, now, header.tick);
    client->unreported++;
}
