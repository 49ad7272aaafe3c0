/* A reference to an instance that a viewer may not see is sent as nil, and is filled in if that changes. */
#pragma once

#include "base/map.h"
#include "server/replicate/entries.h"

/* A shown instance names one that some viewer may not see. */
typedef struct HiddenReference {
    InstanceId holder, target;
} HiddenReference;

typedef struct HiddenReferences {
    Array(HiddenReference) all;
    Map listed;  /* hashes of those */
    Map targets; /* their indices */
    uint32_t prune_at;
    Array(HiddenReference) to_reveal; /* those that some viewers may be due to learn of in this tick */
} HiddenReferences;

/* The value as that viewer may have it; or without one, as all may who see the holder. */
Value references_filter(Replicator *replicator, const Viewer *viewer, const Instance *holder, Value value);
/* Lists those that were hidden from viewers in this publication. */
void references_gather(Replicator *replicator);
/* After the entries of this tick's edits are up to date, and before the edits are cleared. */
void references_review(Replicator *replicator);
/* An edit of the holder's values that name the target. It borrows the attributes' names. */
InstanceEdit references_edit(const Replicator *replicator, HiddenReference reference);
void references_free(HiddenReferences *hidden);
