/* Remote events to clients. A reliable one travels in the tree stream, where all that it names exists. */
#pragma once

#include "proto/remote.h"
#include "server/replicate/replicator.h"

typedef struct Post {
    Viewer *viewer;
    RemoteMessage message;
    bool reliable;
} Post;

/* How many of the posts go before the tick's edits. */
uint32_t remotes_count_early(const Replicator *replicator);
void remotes_send_early(Replicator *replicator, uint32_t early);
void remotes_send_rest(Replicator *replicator, uint32_t early);
