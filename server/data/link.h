/* A server's standing with its database: the connection, its leases, and transactions that take effect exactly once.
 * Every call may block, and one thread makes them all. */
#pragma once

#include "server/data/batch.h"

typedef struct DataLinkDef {
    const char *location; /* a file, a postgres:// URL, or NULL for memory */
    bool lazy;            /* the file is made only when something is first written */
    int64_t lease_ms;
    const uint64_t *clock_ms; /* in place of the database's clock; may be NULL */
} DataLinkDef;

/* All zero but for `def` until it is opened. */
typedef struct DataLink {
    DataLinkDef def;
    atomic_bool abandoned; /* any thread may set it, to make a call return soon */
    Database *db;          /* NULL after a failure */
    bool in_memory;        /* the file has yet to be made */
    bool has_opened;       /* the database itself, at least once */
    int64_t server, batches;
    int presence;
    Leases leases;
    Batch batch;
    bool in_doubt; /* the connection failed during the batch's commit */
    Error fault;   /* of the last call that failed */
} DataLink;

bool data_link_open(DataLink *link, Error *err);
/* Carries out `batch.requests`, renews the leases, and tries for those that are waited for. When it is true, `batch`
 * has the answers for the caller to take. While `in_doubt`, the caller must come again with the same requests. */
bool data_link_commit(DataLink *link);
/* Looks, without writing, whether a commit is due because a lease is wanted or lost. False on a failure. */
bool data_link_poll(DataLink *link, bool *due);
/* Gives up all waits for leases, and adds their failures to `answers`. */
void data_link_stop_waiting(DataLink *link, DataAnswers *answers);
uint32_t data_link_count_leases(const DataLink *link, bool held);
/* Frees the leases that are left, if the database can be reached. */
void data_link_close(DataLink *link);
