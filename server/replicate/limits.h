/* The sizes of packets, as a budget counts them. */
#pragma once

#include "proto/delta.h"

enum {
    MAX_PACKET_BYTES = 1200,
    MAX_PACKETS_PER_SNAPSHOT = 48,
    PACKET_OVERHEAD_BYTES = 40, /* IP, UDP and the transport's headers count towards the budget */
    SNAPSHOT_HEADER_BYTES = 36, /* of a packet and its motion section: they take less in any real session */
    LEAST_SNAPSHOT_BYTES = PACKET_OVERHEAD_BYTES + SNAPSHOT_HEADER_BYTES + DELTA_HEAD_MAX_BYTES + DELTA_MAX_BYTES,
};

static inline uint32_t greater(uint32_t a, uint32_t b) { return a > b ? a : b; }
static inline uint32_t lesser(uint32_t a, uint32_t b) { return a < b ? a : b; }
