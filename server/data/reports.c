/* The requests that read several rows: rankings, and what operators ask for. */
#include "base/json/writer.h"
#include "server/data/batch.h"

#include <inttypes.h>

enum { MAX_LISTED_BANS = 10000 };

/* Text that is no JSON is given as a string, so that an operator can see what is wrong with it. */
static Json *stored_json(const char *text) {
    Json *json = json_parse(text ? text : "null", NULL);
    return json ? json : json_new_text(text);
}

static char *finish(Json *json) {
    char *text = json_to_text(json);
    json_free(json);
    return text;
}

#define SELECT_TOP                                                                                                     \
    "SELECT key, CASE WHEN length(value) <= $3 THEN value END FROM tumble_entries WHERE store = $1 AND score IS NOT "  \
    "NULL "

static Json *top(Batch *batch, const DataRequest *request) {
    const char *sql = request->ascending ? SELECT_TOP "ORDER BY score, score_rest, key LIMIT $2"
                                         : SELECT_TOP "ORDER BY score DESC, score_rest DESC, key DESC LIMIT $2";
    uint32_t count =
        database_run(batch->db, sql, "tii", request->store, request->number, (int64_t)DATA_MAX_TOP_VALUE_BYTES);
    Json *list = json_new(JSON_LIST);
    for (uint32_t i = 0; i < count; i++) {
        Json *entry = json_add(list, NULL, json_new(JSON_OBJECT));
        json_add(entry, "key", json_new_text(database_text(batch->db, i, 0)));
        json_add(entry, "value", stored_json(database_text(batch->db, i, 1)));
    }
    return list;
}

#define SELECT_BANS "SELECT user_id, expires, reason FROM tumble_bans WHERE (expires = 0 OR expires > $1) "

static Json *ban_in(const Database *db, uint32_t row) {
    Json *ban = json_new(JSON_OBJECT);
    int64_t expires = database_integer(db, row, 1);
    json_add(ban, "userId", json_new_text(database_text(db, row, 0)));
    json_add(ban, "until", expires ? json_new_integer(expires / 1000) : json_new(JSON_NULL));
    json_add(ban, "reason", json_new_text(database_text(db, row, 2)));
    return ban;
}

static Json *list_bans(Batch *batch) {
    Json *list = json_new(JSON_LIST);
    uint32_t count =
        database_run(batch->db, SELECT_BANS "ORDER BY user_id LIMIT $2", "ii", batch->now, (int64_t)MAX_LISTED_BANS);
    for (uint32_t i = 0; i < count; i++) json_add(list, NULL, ban_in(batch->db, i));
    return list;
}

static Json *read_data(Batch *batch, uint64_t user_id) {
    database_run(batch->db, "SELECT data FROM tumble_players WHERE user_id = $1", "i", (int64_t)user_id);
    return stored_json(database_text(batch->db, 0, 0));
}

static Json *export_user(Batch *batch, uint64_t user_id) {
    Database *db = batch->db;
    char key[24];
    snprintf(key, sizeof key, "%" PRId64, (int64_t)user_id);
    Json *all = json_new(JSON_OBJECT);
    json_add(all, "version", json_new_integer(1));
    json_add(all, "userId", json_new_text(key));
    json_add(all, "data", read_data(batch, user_id));
    Json *entries = json_add(all, "stores", json_new(JSON_OBJECT));
    uint32_t count =
        database_run(db, "SELECT store, value FROM tumble_entries WHERE key = $1 ORDER BY store", "t", key);
    for (uint32_t i = 0; i < count; i++)
        json_add(entries, database_text(db, i, 0), stored_json(database_text(db, i, 1)));
    bool banned = database_run(db, SELECT_BANS "AND user_id = $2", "ii", batch->now, (int64_t)user_id);
    json_add(all, "ban", banned ? ban_in(db, 0) : json_new(JSON_NULL));
    return all;
}

void reports_apply(Batch *batch) {
    array_each(const DataRequest *const, each, &batch->requests) {
        const DataRequest *request = *each;
        char *text;
        switch (request->kind) {
        case DATA_TOP: text = finish(top(batch, request)); break;
        case DATA_LIST_BANS: text = finish(list_bans(batch)); break;
        case DATA_READ: text = finish(read_data(batch, request->user_id)); break;
        case DATA_EXPORT: text = finish(export_user(batch, request->user_id)); break;
        default: continue;
        }
        batch_answer(batch, request, DATA_DONE, text);
        free(text);
    }
}
