/* Spends a viewer's budget on its shortlist, the highest rank first. */
#pragma once

#include "base/bitset.h"
#include "server/replicate/replicator.h"

/* What a viewer's last snapshots showed. */
typedef struct Priority {
    Bitset low_weight;            /* slots that are not worth ranking in every snapshot */
    uint32_t cut_rank;            /* at which the last snapshot's budget ran out, or 0; */
    uint32_t prominent_cut;       /* and at which the share of prominent bodies did */
    float head_bits, record_bits; /* recent means; the second includes the first */
} Priority;

/* Leaves in `candidates`, by slot, the bodies to send. */
void priority_pick(Viewer *viewer, float bits);
