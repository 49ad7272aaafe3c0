/* What became of the packets that were sent: new baselines, bodies to send again, and signs of congestion. */
#pragma once

#include "server/replicate/replicator.h"

typedef enum Fate { FATE_UNKNOWN, FATE_ARRIVED, FATE_EARLY, FATE_LOST, FATE_SETTLED } Fate;

typedef struct SentPacket {
    uint64_t tick, confirmed_tick;
    uint32_t frame, slot_count;
    Fate fate;
} SentPacket;

/* Round trips are in ticks. */
typedef struct Congestion {
    float share; /* of the budget */
    uint64_t interval_end, window_end;
    uint32_t interval_least, previous_least, window_least[2];
} Congestion;

typedef struct SentPackets {
    uint64_t next_sequence;
    Array(SentPacket) packets; /* the latest, up to `next_sequence` */
    IndexArray slots;          /* theirs, one after another */
} SentPackets;

bool acks_receive(Viewer *viewer, const Ack *ack);
/* Before a snapshot: acts on the fates of its packets, and gives up on the oldest. */
void acks_settle(Viewer *viewer);
void acks_free(SentPackets *sent);
