/* What is asked of the store, and what it answers. Requests take effect in the order that they were made in. */
#pragma once

#include "server/data/value.h"

enum {
    DATA_MAX_NAME_BYTES = 200, /* of a store's name, and of a key */
    DATA_MAX_TOP = 1000,
    DATA_MAX_TOP_VALUE_BYTES = 4096, /* of JSON; a ranking leaves a longer value out */
    DATA_MAX_REASON_BYTES = 200,
};

/* After each: the members that it reads. */
typedef enum DataKind {
    /* Of one user. A lease is known by the `id` of the load that asked for it, and each has a greater one. */
    DATA_LOAD,    /* user_id. It waits for the lease, and answers with the data or DATA_BANNED */
    DATA_SEIZE,   /* user_id. The same for an operator, who is given no data and heeds no ban */
    DATA_SAVE,    /* writes, all or none. With an `id` of 0 there is no answer, and a newer save may replace it */
    DATA_RELEASE, /* lease. It also ends a wait for one */
    DATA_FORFEIT, /* lease. It is lost, and nothing more is written under it */
    DATA_ERASE,   /* lease. Removes the data, and each entry whose key is the user's id */
    DATA_BAN,     /* user_id, text, and in `number` its milliseconds or 0 for ever */
    DATA_UNBAN,   /* user_id. It answers whether there was a ban */
    /* Of one entry: store and text, which is its key. */
    DATA_GET,       /* it answers with a version too, which is 0 for an absent entry */
    DATA_SET,       /* value, or none to remove it; only a removal is answered with what was there */
    DATA_SWAP,      /* value, if the version is `number`, or that which the swap `after` wrote. None only compares */
    DATA_INCREMENT, /* value */
    /* These only read. */
    DATA_TOP,       /* store, number, ascending */
    DATA_CHECK_BAN, /* user_id */
    DATA_LIST_BANS,
    DATA_READ,   /* user_id */
    DATA_EXPORT, /* user_id */
} DataKind;

typedef struct DataWrite {
    uint32_t lease;
    DataValue value;
} DataWrite;

typedef struct DataRequest {
    DataKind kind;
    uint32_t id;
    bool of_script; /* scripts and their host each count their own ids */
    bool impatient; /* it fails while the database is out of reach, where others wait for it */
    bool ascending;
    uint32_t lease, after, write_count;
    uint64_t user_id;
    int64_t number;
    const char *store, *text;
    DataValue value;
    const DataWrite *writes;
} DataRequest;

/* The first three stand in recordings by their numbers. */
typedef enum DataOutcome {
    DATA_DONE = 0,     /* the text is JSON */
    DATA_FAILED = 1,   /* the text says why, as it does for all below but the next */
    DATA_CONFLICT = 2, /* of a swap: the text and version are the entry's present ones */
    /* The next three also come unasked, with the id of a lease. */
    DATA_BANNED,
    DATA_WANTED, /* another server or an operator waits for it */
    DATA_LOST,
} DataOutcome;

typedef struct DataAnswer {
    DataOutcome outcome;
    uint32_t id;
    bool of_script;
    int64_t version;
    char *text;
} DataAnswer;
