/* What one thread needs to serve viewers. While they are served, a thread writes only this and its own viewers. */
#pragma once

#include "server/replicate/motion/deltas.h"
#include "server/replicate/traffic.h"
#include "server/replicate/tree/references.h"

typedef struct Worker {
    ReplicatorTotals totals;
    TrafficLog traffic;
    DeltaCache deltas;
    Array(HiddenReference) hidden; /* that it came upon; listed once all are served */
    const Viewer *next_due;        /* after the one that is being served; may be NULL */
    Shortlist shortlist;           /* scratch, as is all that follows */
    IndexArray indices;
    Bytes message;
    char own_cache_line[64];
} Worker;
