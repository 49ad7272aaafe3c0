/* The two structs that hold the modules' data: one for what all viewers share, and one for each viewer. */
#pragma once

#include "server/replicate/interest/interest.h"
#include "server/replicate/motion/acks.h"
#include "server/replicate/motion/bodies.h"
#include "server/replicate/motion/deltas.h"
#include "server/replicate/motion/priority.h"
#include "server/replicate/motion/seen.h"
#include "server/replicate/tree/backlog.h"
#include "server/replicate/tree/checks.h"
#include "server/replicate/tree/deferred.h"
#include "server/replicate/tree/describe.h"
#include "server/replicate/tree/join.h"
#include "server/replicate/tree/meshes.h"
#include "server/replicate/tree/references.h"
#include "server/replicate/tree/remotes.h"
#include "server/replicate/worker.h"

struct Replicator {
    const World *world;
    ReplicatorDef def;
    float detail;              /* see replicator_set_detail */
    uint32_t join_bytes;       /* see replicator_set_join_bytes */
    const TrafficCosts *costs; /* NULL unless someone looks */
    float steps_per_unit;
    Array(WireClass) classes;
    const Property *replication;
    Chunk *preamble; /* the codes and the classes */

    Array(Entry) entries;
    Array(InstanceEdit) edits;
    Interest interest;
    TickRecords records;
    HiddenReferences hidden;
    Array(Post) posts;
    Bodies bodies;
    Codebook codebook;
    Array(Worker) workers; /* one for each thread */

    Array(Viewer *) viewers;
    bool viewers_cached;    /* they have been read since the last publication */
    uint32_t joining_count; /* among those that are due */
    Array(Viewer *) due;    /* scratch, as is all that follows */
    IndexArray indices;
    RemoteValues remote_values;
    Bytes message;
};

struct Viewer {
    Replicator *replicator;
    Worker *worker; /* the one that last served it; between publications any may be used */
    Sender sender;
    Preface preface;
    uint32_t preface_bytes; /* what it usually takes: one long one does not count */
    uint32_t max_payload, phase;
    uint64_t epoch;
    bool too_slow, joining, has_focus, claims_focus, heard_early;
    bool awaiting; /* the surroundings of `center`, where its character is to appear */
    InstanceId player, character;
    Vec3 focus, center;   /* of priority, and of streaming */
    float credit;         /* bytes */
    uint32_t state_bytes; /* of its last snapshot, with the preface */
    Congestion congestion;

    Backlog backlog;
    Join join;
    Deferred deferred;
    MeshQueue meshes;
    Checks checks;
    SeenBodies seen;
    Priority priority;
    SentPackets sent;
};

static inline uint32_t viewer_tick(const Viewer *viewer, uint64_t tick) {
    return tick > viewer->epoch ? (uint32_t)(tick - viewer->epoch) : 0;
}

static inline bool viewer_knows(const Viewer *viewer, uint32_t index) { return bitset_has(&viewer->join.known, index); }

/* It lacks nothing but what is hidden from it or far away. */
static inline bool viewer_is_up_to_date(const Viewer *viewer) {
    return !viewer->joining && !viewer->join.behind && !viewer->join.has_wishes;
}
