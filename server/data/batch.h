/* Requests that are carried out in one transaction. It works on its own copy of the leases and holds its answers back,
 * so that one that fails leaves no trace, and can be tried again. */
#pragma once

#include "server/data/database.h"
#include "server/data/request.h"

typedef struct Lease {
    uint32_t id;
    uint64_t user_id;
    bool held; /* or else waited for */
    bool for_operator;
    bool told;             /* that it is wanted */
    bool met_holder;       /* it has had to wait */
    int64_t free_since;    /* when an operator's first saw the data free after that; or 0 */
    int64_t fence;         /* 0 while it is held only in memory, since the file has yet to be made */
    int64_t expired_since; /* when the lease that this one waits for was first seen to have run out; or 0 */
} Lease;

typedef Array(Lease) Leases; /* by id */
typedef Array(DataAnswer) DataAnswers;

typedef struct Batch {
    Database *db;
    int64_t server, now, lease_ms;
    int presence;
    bool in_memory; /* in place of a file that has yet to be made */
    bool reviews;   /* it looks at whether its leases are wanted or lost */
    Array(const DataRequest *) requests;
    Leases leases;
    DataAnswers answers;
    uint32_t saves;
    bool erased;
} Batch;

/* A request with an id of 0 gets none. The text is copied. */
static inline void batch_answer(Batch *batch, const DataRequest *request, DataOutcome outcome, const char *text) {
    if (request->id)
        array_push(&batch->answers, (DataAnswer){outcome, request->id, request->of_script, 0, memory_copy_text(text)});
}

/* Each takes the requests that are its own. Rows are locked in this order, and within each by their keys, so that no
 * two servers' transactions wait for each other. */
void users_apply(Batch *batch);
void entries_apply(Batch *batch);
void reports_apply(Batch *batch);

/* Outside a transaction: whether any of that many leases is wanted or lost. */
bool users_need_review(Database *db, int64_t server, uint32_t held);
/* The entries whose key is that user's id. */
void entries_erase_user(Batch *batch, uint64_t user_id);
