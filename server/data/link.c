#include "server/data/link.h"

#include "server/data/presence.h"
#include "server/data/schema.h"

#include <errno.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORGET_SERVERS_MS = 7 * 24 * 3600 * 1000 };

/* Any other fault counts as a file that is there, so that data out of reach is not taken for none. */
static bool file_is_missing(const DataLink *link) {
    return lstat(link->def.location, &(struct stat){0}) != 0 && errno == ENOENT;
}

static bool note_failure(DataLink *link) {
    link->fault = link->db->fault;
    database_close(link->db);
    link->db = NULL;
    return false;
}

static bool reach_database(DataLink *link, bool writes) {
    const char *location = link->def.location;
    if (link->in_memory && (writes || !file_is_missing(link))) {
        database_close(link->db);
        link->db = NULL;
        link->in_memory = false;
        array_each(Lease, lease, &link->leases) lease->fence = 0;
    }
    if (link->db) return true;
    link->db = schema_open(link->in_memory ? NULL : location, !link->has_opened, &link->abandoned, &link->fault);
    if (!link->db || link->in_memory || link->has_opened) return link->db;
    link->has_opened = true;
    if (location && !data_is_postgres(location)) link->presence = presence_begin(location, link->server);
    return true;
}

bool data_link_open(DataLink *link, Error *err) {
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) != 0) abort();
    /* Never 0, and with room above it for the versions that it writes. */
    link->server = (int64_t)(bits >> 2) + 1;
    link->presence = -1;
    link->in_memory = link->def.lazy && file_is_missing(link);
    return reach_database(link, false) || fail(err, "%s: %s", data_location_name(link->def.location), link->fault.text);
}

static bool writes_anything(const Batch *batch) {
    array_each(const DataRequest *const, request, &batch->requests) {
        DataKind kind = (*request)->kind;
        if (kind == DATA_SAVE || kind == DATA_BAN || kind == DATA_INCREMENT || (*request)->value.count) return true;
    }
    return false;
}

/* Renews this server's leases. Its row also counts its commits, and the lock on that row waits for the end of any that
 * an earlier connection left behind. Returns the count. */
static int64_t renew(DataLink *link, int64_t now) {
    database_run(link->db,
                 "INSERT INTO tumble_servers VALUES ($1, $2, 0) "
                 "ON CONFLICT (id) DO UPDATE SET expires = excluded.expires RETURNING batch",
                 "ii", link->server, now + link->def.lease_ms);
    return database_integer(link->db, 0, 0);
}

static void drop_answers(Batch *batch) {
    while (batch->answers.count) free(array_pop(&batch->answers).text);
}

static void apply_batch(DataLink *link, int64_t now) {
    Batch *batch = &link->batch;
    drop_answers(batch);
    *batch =
        (Batch){link->db,       link->server,    now,           link->def.lease_ms, link->presence, link->in_memory,
                batch->reviews, batch->requests, batch->leases, batch->answers};
    batch->leases.count = 0;
    array_each(const Lease, lease, &link->leases) array_push(&batch->leases, *lease);
    users_apply(batch);
    entries_apply(batch);
    reports_apply(batch);
    database_run(link->db, "UPDATE tumble_servers SET batch = $2 WHERE id = $1", "ii", link->server, link->batches + 1);
    if (!link->batches)
        database_run(link->db, "DELETE FROM tumble_servers WHERE expires < $1", "i", now - FORGET_SERVERS_MS);
}

bool data_link_commit(DataLink *link) {
    Batch *batch = &link->batch;
    if (!reach_database(link, writes_anything(batch))) return false;
    int64_t now = database_begin(link->db);
    if (link->def.clock_ms) now = (int64_t)*link->def.clock_ms;
    bool was_committed = renew(link, now) > link->batches && link->in_doubt;
    if (link->db->failed) return note_failure(link);
    if (!was_committed) apply_batch(link, now);
    link->in_doubt = was_committed || !link->db->failed;
    if (!database_commit(link->db)) return note_failure(link);
    link->in_doubt = batch->reviews = false;
    link->batches++;
    Leases former = link->leases;
    link->leases = batch->leases;
    batch->leases = former;
    if (batch->erased && link->db->dialect->purge) database_run(link->db, link->db->dialect->purge, "");
    return true;
}

uint32_t data_link_count_leases(const DataLink *link, bool held) {
    uint32_t count = 0;
    array_each(const Lease, lease, &link->leases) count += lease->held == held;
    return count;
}

bool data_link_poll(DataLink *link, bool *due) {
    if (!reach_database(link, false)) return false;
    link->batch.reviews = *due = users_need_review(link->db, link->server, data_link_count_leases(link, true));
    return !link->db->failed || note_failure(link);
}

void data_link_stop_waiting(DataLink *link, DataAnswers *answers) {
    uint32_t kept = 0;
    array_each(const Lease, lease, &link->leases) {
        if (lease->held)
            link->leases.items[kept++] = *lease;
        else
            array_push(answers, (DataAnswer){DATA_FAILED, lease->id, .text = memory_copy_text(link->fault.text)});
    }
    link->leases.count = kept;
}

void data_link_close(DataLink *link) {
    if (link->db && link->batches)
        database_run(link->db, "DELETE FROM tumble_servers WHERE id = $1", "i", link->server);
    database_close(link->db);
    if (link->presence >= 0) close(link->presence);
    drop_answers(&link->batch);
    array_free(&link->batch.answers);
    array_free(&link->batch.requests);
    array_free(&link->batch.leases);
    array_free(&link->leases);
}
