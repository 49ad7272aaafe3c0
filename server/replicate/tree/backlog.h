/* One viewer's share of the tree stream: what waits, what is on its way, and what has arrived. */
#pragma once

#include "server/replicate/replicator.h"

/* Records that many viewers may wait for. */
typedef struct Chunk {
    _Atomic uint32_t references;
    uint64_t tick;
    Bytes bytes;
} Chunk;

/* Until the client has this many bytes of the tree, it has only all records up to this tick. */
typedef struct TreeMark {
    uint64_t bytes, tick;
} TreeMark;

typedef struct Backlog {
    Array(Chunk *) chunks;
    uint32_t first, first_offset; /* what comes before has been sent */
    uint64_t weight;              /* about its bytes */
    uint64_t sent_bytes, received_bytes;
    Array(TreeMark) marks;
} Backlog;

/* It begins with a record of the tick, and the caller holds one reference. */
Chunk *chunk_create(uint64_t tick);
void chunk_release(Chunk *chunk);
/* Does nothing with a chunk that holds only its tick. */
void backlog_push(Viewer *viewer, Chunk *chunk);
/* Returns the bytes that it took, overhead included. */
uint32_t backlog_send(Viewer *viewer, uint32_t budget_bytes);
/* It stops counting at `enough`. */
uint64_t backlog_waiting_bytes(const Viewer *viewer, uint64_t enough);
bool backlog_acknowledge(Viewer *viewer, uint64_t bytes);
/* All records up to this tick have been sent, or are known to have arrived. */
uint64_t backlog_sent_tick(const Viewer *viewer);
uint64_t backlog_confirmed_tick(const Viewer *viewer);
void backlog_free(Backlog *backlog);
