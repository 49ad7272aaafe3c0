/* Players' data, DataStores and bans, behind a queue. A thread of its own does the work, so that no tick waits for the
 * database. While that is out of reach, requests are kept and tried again. */
#pragma once

#include "base/log.h"
#include "server/data/request.h"

#define STORE_DEFAULT_FILE "tumble.db"
enum { STORE_DEFAULT_LEASE_SECONDS = 10 };

typedef struct Store Store;

typedef struct StoreDef {
    /* A file or a postgres:// URL. NULL is memory, which has no thread: `store_take` does the work, so that answers
     * come at the same tick in every run. */
    const char *location;
    bool lazy;            /* the file is made only when something is first written */
    double lease_seconds; /* 0 for the default */
    const Log *log;
    const uint64_t *clock_ms; /* for memory: the time that bans go by */
} StoreDef;

typedef struct StoreStatus {
    bool reachable;
    uint32_t pending;         /* requests that are not carried out, and answers that are not taken */
    uint64_t saves, failures; /* of players' data, and of transactions */
} StoreStatus;

/* It waits for the database once, here. NULL with a reason. */
Store *store_open(const StoreDef *def, Error *err);
/* It goes on for up to that long to carry out what is left. Returns how many writes it could not. Accepts NULL. */
uint32_t store_close(Store *store, double seconds);
/* The request is copied. */
void store_submit(Store *store, const DataRequest *request);
/* The caller frees the answer's text. The leases are renewed only while this is called, so a server whose ticks have
 * hung loses them. */
bool store_take(Store *store, DataAnswer *answer);
StoreStatus store_status(Store *store);
/* How long a load may have to wait for a dead server's lease. */
double store_longest_wait_seconds(const Store *store);
