/* The requests that wait for the store's thread, each a copy in one block. The caller guards it with a lock. */
#pragma once

#include "base/map.h"
#include "server/data/request.h"

/* All zero is empty. */
typedef struct DataQueue {
    Array(DataRequest *) requests; /* the oldest first; NULL where one was taken out */
    uint32_t first;                /* those before it have been taken */
    uint32_t count;
    Map autosaves; /* by lease: the place of one that is the last request under it */
} DataQueue;

/* The caller frees it. */
DataRequest *data_request_copy(const DataRequest *request);
/* The queue owns it from now on. An autosave replaces the one before it, so that an outage piles none up. */
void data_queue_add(DataQueue *queue, DataRequest *request);
/* NULL if there is none. */
DataRequest *data_queue_take(DataQueue *queue);
/* The same for the oldest that is `impatient`, from `*place` on, which starts as 0. */
DataRequest *data_queue_take_impatient(DataQueue *queue, uint32_t *place);
void data_queue_free(DataQueue *queue);
