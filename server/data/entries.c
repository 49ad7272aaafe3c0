/* The entries of DataStores. Each write gives an entry a version that it has never had, which a swap compares. */
#include "server/data/batch.h"

#include <inttypes.h>
#include <stdio.h>

static int64_t version_written_by(const Batch *batch, uint32_t request) { return batch->server + request; }

/* A double holds only 53 bits of an integer, so the rest breaks ties. The shift keeps the double exact. */
static double score_of(DataValue value, int64_t *rest) {
    Value score = data_score(value);
    bool is_long =
        score.type == TYPE_INTEGER && (score.integer > INT64_C(1) << 53 || score.integer < -(INT64_C(1) << 53));
    *rest = is_long ? score.integer & 1023 : 0;
    return score.type == TYPE_INTEGER  ? (double)(score.integer - *rest)
           : score.type == TYPE_NUMBER ? score.number
                                       : NAN;
}

#define INSERT_ENTRY "INSERT INTO tumble_entries VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (store, key) "
#define SET_ENTRY "SET version = $3, score = $4, score_rest = $5, value = $6 "

/* Returns whether the statement gave a row. It reads $7 only if `expected` is not 0. */
static bool write_entry(Batch *batch, const char *sql, const DataRequest *request, DataValue value, int64_t expected) {
    int64_t rest;
    double score = score_of(value, &rest);
    char *text = data_to_json(value);
    bool written = database_run(batch->db, sql, expected ? "ttiditi" : "ttidit", request->store, request->text,
                                version_written_by(batch, request->id), score, rest, text, expected);
    free(text);
    return written;
}

static void put(Batch *batch, const DataRequest *request, DataValue value) {
    write_entry(batch, INSERT_ENTRY "DO UPDATE " SET_ENTRY, request, value, 0);
}

/* With the last result, which is an entry's value and version, or no row. */
static void answer_with_entry(Batch *batch, const DataRequest *request, DataOutcome outcome) {
    const char *text = database_text(batch->db, 0, 0);
    batch_answer(batch, request, outcome, text ? text : "null");
    array_last(&batch->answers).version = database_integer(batch->db, 0, 1);
}

static int64_t read_entry(Batch *batch, const DataRequest *request) {
    database_run(batch->db, "SELECT value, version FROM tumble_entries WHERE store = $1 AND key = $2", "tt",
                 request->store, request->text);
    return database_integer(batch->db, 0, 1);
}

static void set(Batch *batch, const DataRequest *request) {
    if (request->value.count)
        put(batch, request, request->value);
    else
        database_run(batch->db, "DELETE FROM tumble_entries WHERE store = $1 AND key = $2 RETURNING value, version",
                     "tt", request->store, request->text);
    answer_with_entry(batch, request, DATA_DONE);
}

static void swap(Batch *batch, const DataRequest *request) {
    int64_t expected = request->after ? version_written_by(batch, request->after) : request->number;
    const char *sql = expected ? "UPDATE tumble_entries " SET_ENTRY
                                 "WHERE store = $1 AND key = $2 AND version = $7 RETURNING 1"
                               : INSERT_ENTRY "DO NOTHING RETURNING 1";
    bool written = request->value.count && write_entry(batch, sql, request, request->value, expected);
    bool agrees = written || (read_entry(batch, request) == expected && !request->value.count);
    agrees ? batch_answer(batch, request, DATA_DONE, "true") : answer_with_entry(batch, request, DATA_CONFLICT);
}

static double as_double(Value number) { return number.type == TYPE_INTEGER ? (double)number.integer : number.number; }

static bool add_to_stored(const char *text, Value *sum, Error *err) {
    Json *json = json_parse(text ? text : "", NULL);
    bool good = json_is(json, JSON_NUMBER) || fail(err, "the entry is no number");
    if (good && json->is_integer && sum->type == TYPE_INTEGER) {
        good = !__builtin_add_overflow(json->integer, sum->integer, &sum->integer) ||
               fail(err, "the sum is beyond 64 bits");
    } else if (good) {
        *sum = value_number(json->number + as_double(*sum));
        good = isfinite(sum->number) || fail(err, "the sum is infinite");
    }
    json_free(json);
    return good;
}

/* The first statement locks the entry, whether it was there or not. */
static void increment(Batch *batch, const DataRequest *request) {
    RemoteValue sum = {.value = value_integer(0)};
    DataValue value = {.values = &sum, 1};
    write_entry(batch, INSERT_ENTRY "DO UPDATE SET version = tumble_entries.version RETURNING value", request, value,
                0);
    sum = request->value.values[0];
    Error err;
    bool added = add_to_stored(database_text(batch->db, 0, 0), &sum.value, &err);
    if (!added) error_prefix(&err, "\"%.60s\" of \"%.60s\": ", request->text, request->store);
    if (added) put(batch, request, value);
    char *text = data_to_json(value);
    batch_answer(batch, request, added ? DATA_DONE : DATA_FAILED, added ? text : err.text);
    free(text);
}

void entries_erase_user(Batch *batch, uint64_t user_id) {
    char key[24];
    snprintf(key, sizeof key, "%" PRId64, (int64_t)user_id);
    database_run(batch->db, "DELETE FROM tumble_entries WHERE key = $1", "t", key);
}

/* Requests for one entry keep their order, which is that of their ids. */
static int compare_requests(const void *first, const void *second) {
    const DataRequest *a = *(const DataRequest *const *)first, *b = *(const DataRequest *const *)second;
    int order = strcmp(a->store, b->store);
    if (!order) order = strcmp(a->text, b->text);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

void entries_apply(Batch *batch) {
    Array(const DataRequest *) own = {0};
    array_each(const DataRequest *const, request, &batch->requests)
        if ((*request)->kind >= DATA_GET && (*request)->kind <= DATA_INCREMENT) array_push(&own, *request);
    if (own.count) qsort(own.items, own.count, sizeof *own.items, compare_requests);
    array_each(const DataRequest *const, request, &own) {
        switch ((*request)->kind) {
        case DATA_SET: set(batch, *request); break;
        case DATA_SWAP: swap(batch, *request); break;
        case DATA_INCREMENT: increment(batch, *request); break;
        default: read_entry(batch, *request), answer_with_entry(batch, *request, DATA_DONE);
        }
    }
    array_free(&own);
}
