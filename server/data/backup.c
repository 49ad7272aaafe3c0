#include "server/data/backup.h"

#include "base/thread.h"
#include "server/data/schema.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

struct Backup {
    const char *location;
    char *path, *draft; /* the second is its name until it is whole */
    pthread_t thread;
    atomic_bool abandoned, ended;
    bool whole;
    Error fault;
};

/* Rows come a few at a time, each page from the last key on, so that memory does not grow with the database. */
#define PAGE " LIMIT 64"

static bool goes_on(const Backup *backup, const Database *to) { return !backup->abandoned && !to->failed; }

/* No lease is copied. */
static void copy_players(const Backup *backup, Database *from, Database *to) {
    uint32_t count = database_run(from, "SELECT user_id, data FROM tumble_players ORDER BY user_id" PAGE, "");
    while (count && goes_on(backup, to)) {
        for (uint32_t i = 0; i < count; i++)
            if (database_text(from, i, 1))
                database_run(to, "INSERT INTO tumble_players (user_id, data) VALUES ($1, $2)", "it",
                             database_integer(from, i, 0), database_text(from, i, 1));
        count = database_run(from, "SELECT user_id, data FROM tumble_players WHERE user_id > $1 ORDER BY user_id" PAGE,
                             "i", database_integer(from, count - 1, 0));
    }
}

static void copy_bans(const Backup *backup, Database *from, Database *to) {
    uint32_t count = database_run(from, "SELECT user_id, expires, reason FROM tumble_bans ORDER BY user_id" PAGE, "");
    while (count && goes_on(backup, to)) {
        for (uint32_t i = 0; i < count; i++)
            database_run(to, "INSERT INTO tumble_bans VALUES ($1, $2, $3)", "iit", database_integer(from, i, 0),
                         database_integer(from, i, 1), database_text(from, i, 2));
        count = database_run(
            from, "SELECT user_id, expires, reason FROM tumble_bans WHERE user_id > $1 ORDER BY user_id" PAGE, "i",
            database_integer(from, count - 1, 0));
    }
}

/* No name or key is empty, so the first page follows the empty ones. */
static void copy_entries(const Backup *backup, Database *from, Database *to) {
    char *store = memory_copy_text(""), *key = memory_copy_text("");
    const char *sql = "SELECT store, key, version, score, score_rest, value FROM tumble_entries "
                      "WHERE (store, key) > ($1, $2) ORDER BY store, key" PAGE;
    for (uint32_t count; goes_on(backup, to) && (count = database_run(from, sql, "tt", store, key));) {
        for (uint32_t i = 0; i < count; i++) {
            const char *score = database_text(from, i, 3);
            database_run(to, "INSERT INTO tumble_entries VALUES ($1, $2, $3, $4, $5, $6)", "ttidit",
                         database_text(from, i, 0), database_text(from, i, 1), database_integer(from, i, 2),
                         score ? strtod(score, NULL) : NAN, database_integer(from, i, 4), database_text(from, i, 5));
        }
        free(store), free(key);
        store = memory_copy_text(database_text(from, count - 1, 0));
        key = memory_copy_text(database_text(from, count - 1, 1));
    }
    free(store), free(key);
}

static bool copy(Backup *backup, Database *from, Database *to) {
    database_run(from, from->dialect->begin_read, "");
    /* A file that stands alone, with no WAL beside it. */
    database_run(to, "PRAGMA journal_mode = DELETE", "");
    database_begin(to);
    copy_players(backup, from, to);
    copy_bans(backup, from, to);
    copy_entries(backup, from, to);
    if (backup->abandoned) return fail(&backup->fault, "the server shut down first");
    if (from->failed) return fail(&backup->fault, "%s: %s", data_location_name(backup->location), from->fault.text);
    return database_commit(to) || fail(&backup->fault, "%s", to->fault.text);
}

static void *run(void *context) {
    Backup *backup = context;
    Database *from = schema_open(backup->location, false, &backup->abandoned, &backup->fault);
    if (!from) error_prefix(&backup->fault, "%s: ", data_location_name(backup->location));
    Database *to = from ? schema_open(backup->draft, true, NULL, &backup->fault) : NULL;
    bool copied = to && copy(backup, from, to);
    database_close(from);
    database_close(to);
    /* Unlike a rename, a link replaces nothing. */
    backup->whole = copied && (link(backup->draft, backup->path) == 0 || fail(&backup->fault, "%s", strerror(errno)));
    unlink(backup->draft);
    backup->ended = true;
    return NULL;
}

static void destroy(Backup *backup) {
    free(backup->path);
    free(backup->draft);
    free(backup);
}

Backup *backup_begin(const char *location, const char *path, Error *err) {
    size_t size = strlen(path) + sizeof "./.XXXXXX";
    Backup *backup = memory_copy(&(Backup){location, memory_copy_text(path), memory_new(size, 1)}, sizeof *backup);
    snprintf(backup->draft, size, "%s%s.XXXXXX", path[0] == '/' ? "" : "./", path);
    bool is_new = access(path, F_OK) != 0 || fail(err, "it exists, and is left as it is");
    int draft = is_new ? mkstemp(backup->draft) : -1;
    if (is_new && draft < 0) error_set(err, "%s", strerror(errno));
    if (draft >= 0 && close(draft) == 0 && thread_start(&backup->thread, run, backup, err)) return backup;
    if (draft >= 0) unlink(backup->draft);
    destroy(backup);
    return NULL;
}

bool backup_has_ended(const Backup *backup) { return backup->ended; }

bool backup_finish(Backup *backup, Error *err) {
    backup->abandoned = !backup->ended;
    pthread_join(backup->thread, NULL);
    bool whole = backup->whole || fail(err, "%s", backup->fault.text);
    destroy(backup);
    return whole;
}
