/* What the bytes that clients are sent are spent on. Threads only note what they send, and it is summed afterwards. */
#pragma once

#include "server/replicate/tree/backlog.h"

typedef struct PoseTraffic {
    uint64_t bits, count;
} PoseTraffic;

/* One thread's, since the last sum. */
typedef struct TrafficLog {
    Array(Chunk *) chunks;    /* once for each viewer; it holds a reference */
    Array(PoseTraffic) poses; /* by wire class */
} TrafficLog;

/* These are called only while the replicator has `costs`. The first is of the poses that were picked for the viewer. */
void traffic_note_poses(const Viewer *viewer);
void traffic_note_remote(const Replicator *replicator, InstanceId remote, size_t bytes);
/* At the end of a publication. */
void traffic_sum(Replicator *replicator);
void traffic_log_free(TrafficLog *log);
