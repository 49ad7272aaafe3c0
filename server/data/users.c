/* Users' rows: leases, data and bans.
 *
 * A row names its holder and a fence, which grows each time that the lease is taken. A write needs both to be its own,
 * under the row's lock. So whatever the clocks do, a server that has lost a lease can no longer write. The clocks only
 * decide when another may take it: the holder's row in tumble_servers says until when all its leases last. */
#include "base/map.h"
#include "server/data/bans.h"
#include "server/data/batch.h"
#include "server/data/presence.h"

#include <assert.h>

enum { WANTED_BY_SERVER = 1, WANTED_BY_OPERATOR = 2, WANTED_FOR_BAN = 4 };
enum { SCRIPTS_FINISH_MS = 1000 };

/* It is locked and read first, changed in memory, and written once at the end. */
typedef struct Row {
    int64_t user_id, holder, fence, wanted;
    bool has_data;
    const DataValue *data; /* what is to be written; may be NULL */
} Row;

typedef struct Users {
    Batch *batch;
    Array(Row) rows; /* by user id */
} Users;

static int compare_rows(const void *a, const void *b) {
    return (((const Row *)a)->user_id > ((const Row *)b)->user_id) -
           (((const Row *)a)->user_id < ((const Row *)b)->user_id);
}

static int compare_leases(const void *a, const void *b) {
    return (((const Lease *)a)->id > ((const Lease *)b)->id) - (((const Lease *)a)->id < ((const Lease *)b)->id);
}

/* NULL once it has been released, refused or lost. */
static Lease *find_lease(const Batch *batch, uint32_t id) {
    if (!batch->leases.count) return NULL;
    return bsearch(&(Lease){id}, batch->leases.items, batch->leases.count, sizeof(Lease), compare_leases);
}

static Row *row_of(const Users *users, uint64_t user_id) {
    assert(users->rows.count);
    Row *row = bsearch(&(Row){(int64_t)user_id}, users->rows.items, users->rows.count, sizeof(Row), compare_rows);
    assert(row);
    return row;
}

static void tell(Batch *batch, const Lease *lease, DataOutcome outcome, const char *text) {
    batch_answer(batch, &(DataRequest){.id = lease->id}, outcome, text);
}

/* ---- Bans ---- */

static bool is_banned(Batch *batch, uint64_t user_id, Error *text) {
    if (!database_run(batch->db,
                      "SELECT expires, reason FROM tumble_bans WHERE user_id = $1 AND (expires = 0 OR expires > $2)",
                      "ii", (int64_t)user_id, batch->now))
        return false;
    int64_t expires = database_integer(batch->db, 0, 0);
    ban_explain(database_text(batch->db, 0, 1), expires ? expires - batch->now : 0, text);
    return true;
}

static void ban(Users *users, const DataRequest *request) {
    Batch *batch = users->batch;
    database_run(batch->db,
                 "INSERT INTO tumble_bans VALUES ($1, $2, $3) "
                 "ON CONFLICT (user_id) DO UPDATE SET expires = excluded.expires, reason = excluded.reason",
                 "iit", (int64_t)request->user_id, request->number ? batch->now + request->number : 0, request->text);
    row_of(users, request->user_id)->wanted |= WANTED_FOR_BAN;
    batch_answer(batch, request, DATA_DONE, "true");
}

static void unban(Users *users, const DataRequest *request) {
    Batch *batch = users->batch;
    bool was_banned = is_banned(batch, request->user_id, NULL);
    database_run(batch->db, "DELETE FROM tumble_bans WHERE user_id = $1", "i", (int64_t)request->user_id);
    row_of(users, request->user_id)->wanted &= ~WANTED_FOR_BAN;
    batch_answer(batch, request, DATA_DONE, was_banned ? "true" : "false");
}

/* ---- Leases ---- */

static bool holds(const Users *users, const Lease *lease) {
    const Row *row = lease && lease->held ? row_of(users, lease->user_id) : NULL;
    return row && row->holder == users->batch->server && row->fence == lease->fence;
}

static void forget(Batch *batch, Lease *lease) {
    memmove(lease, lease + 1, (size_t)(&array_last(&batch->leases) - lease) * sizeof *lease);
    batch->leases.count--;
}

static int64_t wish_of(const Lease *lease) { return lease->for_operator ? WANTED_BY_OPERATOR : WANTED_BY_SERVER; }

static void release(Users *users, Lease *lease) {
    if (!lease) return;
    Row *row = row_of(users, lease->user_id);
    if (holds(users, lease)) row->holder = 0;
    /* Whoever else waits asks again at its next try. */
    if (!lease->held) row->wanted &= ~wish_of(lease);
    forget(users->batch, lease);
}

static void lose(Users *users, Lease *lease, const char *why) {
    if (lease) tell(users->batch, lease, DATA_LOST, why);
    release(users, lease);
}

/* After an outage every lease has run out, though its holder lives and has much to save. So a lease must be seen to
 * stay expired for longer than its holder needs to connect again. */
static bool is_free(const Users *users, Lease *lease, const Row *row) {
    Batch *batch = users->batch;
    if (row->holder == batch->server) {
        array_each(const Lease, other, &batch->leases)
            if (other->user_id == lease->user_id && holds(users, other)) return false;
        return true;
    }
    if (!row->holder || presence_has_ended(batch->presence, row->holder)) return true;
    if (!database_run(batch->db, "SELECT expires FROM tumble_servers WHERE id = $1", "i", row->holder)) return true;
    bool expired = database_integer(batch->db, 0, 0) < batch->now;
    if (!expired || !lease->expired_since) lease->expired_since = expired ? batch->now : 0;
    return expired && batch->now - lease->expired_since >= batch->lease_ms / 4;
}

/* The time keeps the fence growing when an empty row has been deleted. */
static void take(Batch *batch, Lease *lease, Row *row) {
    row->fence = row->fence < batch->now ? batch->now : row->fence + 1;
    row->holder = batch->server;
    row->wanted = 0;
    lease->held = true;
    lease->fence = row->fence;
}

static void write_data(Batch *batch, Row *row) {
    if (!row->data) return;
    char *text = row->data->count ? data_to_json(*row->data) : NULL;
    row->has_data = text;
    row->data = NULL;
    database_run(batch->db, "UPDATE tumble_players SET data = $2 WHERE user_id = $1", "it", row->user_id, text);
    free(text);
}

/* What cannot be read stays as it is, for an operator to mend. */
static void give_data(Users *users, Lease *lease, Row *row) {
    Batch *batch = users->batch;
    write_data(batch, row);
    database_run(batch->db, "SELECT data FROM tumble_players WHERE user_id = $1", "i", row->user_id);
    const char *text = database_text(batch->db, 0, 0) ? database_text(batch->db, 0, 0) : "{}";
    Arena memory = {0};
    DataValue value;
    Error err;
    bool readable = (data_parse(text, &memory, &value, &err) && data_check_table(value, &err)) ||
                    fail_in(&err, "the stored data is damaged: ");
    arena_free(&memory);
    tell(batch, lease, readable ? DATA_DONE : DATA_FAILED, readable ? text : err.text);
    if (!readable) release(users, lease);
}

/* `playerRemoving` may have begun to write entries about the user, which an erasure has to come after. */
static bool lets_scripts_finish(const Batch *batch, Lease *lease) {
    if (!lease->for_operator || !lease->met_holder) return false;
    if (!lease->free_since) lease->free_since = batch->now;
    return batch->now - lease->free_since < SCRIPTS_FINISH_MS;
}

static void try_to_take(Users *users, Lease *lease) {
    Batch *batch = users->batch;
    Row *row = row_of(users, lease->user_id);
    Error why;
    if (!lease->for_operator && is_banned(batch, lease->user_id, &why)) {
        tell(batch, lease, DATA_BANNED, why.text);
        release(users, lease);
    } else if (!is_free(users, lease, row)) {
        row->wanted |= wish_of(lease);
        lease->met_holder = true;
        lease->free_since = 0;
    } else if (!lets_scripts_finish(batch, lease)) {
        take(batch, lease, row);
        lease->for_operator ? tell(batch, lease, DATA_DONE, "true") : give_data(users, lease, row);
    }
}

/* Its player began on empty data while there was no file. That stands only if nobody has stored any since. */
static void claim(Users *users, Lease *lease) {
    Row *row = row_of(users, lease->user_id);
    if (!row->has_data && is_free(users, lease, row))
        take(users->batch, lease, row);
    else
        lose(users, lease, "another server has this player's data");
}

static bool is_unclaimed(const Batch *batch, const Lease *lease) {
    return lease->held && !lease->fence && !batch->in_memory;
}

/* ---- Saves ---- */

/* If a trade cannot be written whole, no side of it may be written later either. */
static void save(Users *users, const DataRequest *request) {
    Batch *batch = users->batch;
    const DataWrite *end = request->writes + request->write_count;
    bool allowed = true;
    for (const DataWrite *write = request->writes; write < end; write++)
        allowed &= holds(users, find_lease(batch, write->lease));
    for (const DataWrite *write = request->writes; write < end; write++) {
        Lease *lease = find_lease(batch, write->lease);
        if (allowed)
            row_of(users, lease->user_id)->data = &write->value;
        else
            lose(users, lease,
                 holds(users, lease) ? "a trade could not be saved" : "another server has taken this player's data");
    }
    batch->saves += allowed ? request->write_count : 0;
    batch_answer(batch, request, allowed ? DATA_DONE : DATA_FAILED,
                 allowed ? "true" : "nothing was saved, since this server no longer holds a player's data");
}

static void erase(Users *users, const DataRequest *request) {
    static const DataValue nothing = {0};
    Batch *batch = users->batch;
    const Lease *lease = find_lease(batch, request->lease);
    bool allowed = holds(users, lease);
    if (allowed) {
        row_of(users, lease->user_id)->data = &nothing;
        entries_erase_user(batch, lease->user_id);
        batch->erased = true;
    }
    batch_answer(batch, request, allowed ? DATA_DONE : DATA_FAILED, allowed ? "true" : "another server took the data");
}

static void apply(Users *users, const DataRequest *request) {
    Batch *batch = users->batch;
    Error why;
    switch (request->kind) {
    case DATA_LOAD:
    case DATA_SEIZE:
        assert(!batch->leases.count || array_last(&batch->leases).id < request->id);
        array_push(&batch->leases, (Lease){request->id, request->user_id, .for_operator = request->kind == DATA_SEIZE});
        break;
    case DATA_SAVE: save(users, request); break;
    case DATA_RELEASE:
        release(users, find_lease(batch, request->lease));
        batch_answer(batch, request, DATA_DONE, "true");
        break;
    case DATA_FORFEIT: lose(users, find_lease(batch, request->lease), "a trade could not be saved"); break;
    case DATA_ERASE: erase(users, request); break;
    case DATA_BAN: ban(users, request); break;
    case DATA_UNBAN: unban(users, request); break;
    case DATA_CHECK_BAN:
        is_banned(batch, request->user_id, &why) ? batch_answer(batch, request, DATA_BANNED, why.text)
                                                 : batch_answer(batch, request, DATA_DONE, "false");
        break;
    default: break;
    }
}

/* ---- The transaction ---- */

static void list_lease(Users *users, uint32_t id) {
    const Lease *lease = find_lease(users->batch, id);
    if (lease) array_push(&users->rows, (Row){(int64_t)lease->user_id});
}

static void list_rows(Users *users) {
    const Batch *batch = users->batch;
    array_each(const Lease, lease, &batch->leases)
        if (!lease->held || is_unclaimed(batch, lease)) list_lease(users, lease->id);
    array_each(const DataRequest *const, each, &batch->requests) {
        const DataRequest *request = *each;
        DataKind kind = request->kind;
        if (kind == DATA_LOAD || kind == DATA_SEIZE || kind == DATA_BAN || kind == DATA_UNBAN)
            array_push(&users->rows, (Row){(int64_t)request->user_id});
        list_lease(users, request->lease);
        for (uint32_t i = 0; i < request->write_count; i++) list_lease(users, request->writes[i].lease);
    }
}

/* The update changes nothing, but locks the row and returns it, whether it was there or not. */
static void lock_rows(Users *users) {
    Database *db = users->batch->db;
    if (users->rows.count) qsort(users->rows.items, users->rows.count, sizeof(Row), compare_rows);
    uint32_t kept = 0;
    array_each(const Row, listed, &users->rows) {
        if (kept && users->rows.items[kept - 1].user_id == listed->user_id) continue;
        database_run(db,
                     "INSERT INTO tumble_players (user_id) VALUES ($1) ON CONFLICT (user_id) DO UPDATE SET fence = "
                     "tumble_players.fence RETURNING holder, fence, wanted, CASE WHEN data IS NULL THEN 0 ELSE 1 END",
                     "i", listed->user_id);
        users->rows.items[kept++] = (Row){listed->user_id, database_integer(db, 0, 0), database_integer(db, 0, 1),
                                          database_integer(db, 0, 2), database_integer(db, 0, 3)};
    }
    users->rows.count = kept;
}

static void write_row(Batch *batch, Row *row, const Row *before) {
    write_data(batch, row);
    if (!row->holder && !row->has_data)
        database_run(batch->db, "DELETE FROM tumble_players WHERE user_id = $1", "i", row->user_id);
    else if (row->holder != before->holder || row->fence != before->fence || row->wanted != before->wanted)
        database_run(batch->db, "UPDATE tumble_players SET holder = $2, fence = $3, wanted = $4 WHERE user_id = $1",
                     "iiii", row->user_id, row->holder, row->fence, row->holder ? row->wanted : 0);
}

/* Its rows need no lock, since it only tells. */
static void review(Batch *batch) {
    Database *db = batch->db;
    uint32_t count = database_run(db, "SELECT user_id, wanted FROM tumble_players WHERE holder = $1 AND holder <> 0",
                                  "i", batch->server);
    Map wishes = {0};
    for (uint32_t i = 0; i < count; i++)
        map_put(&wishes, (uint64_t)database_integer(db, i, 0), (uint8_t)database_integer(db, i, 1));
    for (uint32_t i = batch->leases.count; i--;) {
        Lease *lease = &batch->leases.items[i];
        uint32_t wanted = lease->held ? map_get(&wishes, lease->user_id) : 0;
        Error why;
        if (wanted == NO_INDEX) {
            tell(batch, lease, DATA_LOST, "another server has taken this player's data");
            forget(batch, lease);
        } else if (lease->told || lease->for_operator) {
            continue;
        } else if (wanted & WANTED_FOR_BAN && is_banned(batch, lease->user_id, &why)) {
            lease->told = true;
            tell(batch, lease, DATA_BANNED, why.text);
        } else if (wanted & ~WANTED_FOR_BAN) {
            lease->told = true;
            tell(batch, lease, DATA_WANTED,
                 wanted & WANTED_BY_OPERATOR ? "an operator is changing this player's data"
                                             : "the same user joined another server");
        }
    }
    map_free(&wishes);
}

bool users_need_review(Database *db, int64_t server, uint32_t held) {
    database_run(db, "SELECT count(*), max(wanted) FROM tumble_players WHERE holder = $1 AND holder <> 0", "i", server);
    return database_integer(db, 0, 0) != held || database_integer(db, 0, 1);
}

void users_apply(Batch *batch) {
    Users users = {batch};
    list_rows(&users);
    lock_rows(&users);
    Row *before = users.rows.count ? memory_copy(users.rows.items, users.rows.count * sizeof(Row)) : NULL;
    for (uint32_t i = batch->leases.count; i--;)
        if (is_unclaimed(batch, &batch->leases.items[i])) claim(&users, &batch->leases.items[i]);
    array_each(const DataRequest *const, request, &batch->requests) apply(&users, *request);
    for (uint32_t i = batch->leases.count; i--;)
        if (!batch->leases.items[i].held) try_to_take(&users, &batch->leases.items[i]);
    for (uint32_t i = 0; i < users.rows.count; i++) write_row(batch, &users.rows.items[i], &before[i]);
    if (batch->reviews) review(batch);
    free(before);
    array_free(&users.rows);
}
