#include "base/map.h"
#include "server/data/database.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

/* SQLite's own handler backs off to 100 ms, in which a busy neighbour takes the lock again. */
enum { BUSY_NAP_MS = 1 };

typedef struct Sqlite {
    Database db;
    sqlite3 *connection;
    Array(sqlite3_stmt *) statements;
    Map statement_places; /* by the address of their text */
} Sqlite;

static void bind(sqlite3_stmt *statement, int number, const Parameter *parameter) {
    char name[16];
    snprintf(name, sizeof name, "$%d", number);
    int place = sqlite3_bind_parameter_index(statement, name);
    if (parameter->is_null)
        sqlite3_bind_null(statement, place);
    else if (parameter->type == 'i')
        sqlite3_bind_int64(statement, place, parameter->integer);
    else if (parameter->type == 'd')
        sqlite3_bind_double(statement, place, parameter->number);
    else
        sqlite3_bind_text(statement, place, parameter->text, -1, SQLITE_STATIC);
}

/* SQLite's own text for a double has only 15 digits. */
static char *read_cell(sqlite3_stmt *statement, int column) {
    char number[32];
    const char *text = number;
    if (sqlite3_column_type(statement, column) == SQLITE_FLOAT)
        snprintf(number, sizeof number, "%.17g", sqlite3_column_double(statement, column));
    else
        text = (const char *)sqlite3_column_text(statement, column);
    return text ? memory_copy_text(text) : NULL;
}

static bool step_through(Sqlite *sqlite, sqlite3_stmt *statement) {
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        sqlite->db.columns = (uint32_t)sqlite3_column_count(statement);
        for (int i = 0; i < (int)sqlite->db.columns; i++) array_push(&sqlite->db.cells, read_cell(statement, i));
    }
    return status == SQLITE_DONE;
}

static bool run(Database *db, const char *sql, const Parameter *parameters, int count) {
    Sqlite *sqlite = (Sqlite *)db;
    /* SQLite would go on writing to a file that nobody can open again. */
    int moved = false;
    if (sql == db->dialect->begin) sqlite3_file_control(sqlite->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved) return fail(&db->fault, "the file has been moved or deleted");
    while (*sql) {
        uint32_t place = map_get(&sqlite->statement_places, (uintptr_t)sql);
        if (place == NO_INDEX) {
            sqlite3_stmt *made;
            if (sqlite3_prepare_v2(sqlite->connection, sql, -1, &made, NULL) != SQLITE_OK)
                return fail(&db->fault, "%s", sqlite3_errmsg(sqlite->connection));
            map_put(&sqlite->statement_places, (uintptr_t)sql, place = sqlite->statements.count);
            array_push(&sqlite->statements, made);
        }
        sqlite3_stmt *statement = sqlite->statements.items[place];
        for (int i = 0; i < count; i++) bind(statement, i + 1, &parameters[i]);
        bool done = step_through(sqlite, statement) || fail(&db->fault, "%s", sqlite3_errmsg(sqlite->connection));
        sqlite3_reset(statement);
        if (!done) return false;
        sql += strlen(sqlite3_sql(statement));
    }
    return true;
}

static void close_sqlite(Database *db) {
    Sqlite *sqlite = (Sqlite *)db;
    array_each(sqlite3_stmt *, statement, &sqlite->statements) sqlite3_finalize(*statement);
    sqlite3_close(sqlite->connection);
    array_free(&sqlite->statements);
    map_free(&sqlite->statement_places);
    free(sqlite);
}

static const Dialect dialect = {
    run,
    close_sqlite,
    .begin = "BEGIN IMMEDIATE; SELECT CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)",
    .begin_read = "BEGIN",
    .lock_schema = "",
    .has_schema = "SELECT 1 FROM sqlite_master WHERE name = 'tumble_schema'",
    .create_entries = DATABASE_CREATE_ENTRIES(""),
    .purge = "PRAGMA wal_checkpoint(TRUNCATE)",
};

static int wait_while_busy(void *unused, int tries) {
    (void)unused;
    return tries * BUSY_NAP_MS < 1000 * DATABASE_PATIENCE_SECONDS && sqlite3_sleep(BUSY_NAP_MS);
}

/* SQLite would make it readable by all. Its other files take this one's mode. */
static bool make_private_file(const char *path, Error *err) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return file >= 0 ? close(file) == 0 : errno == EEXIST || fail(err, "%s", strerror(errno));
}

/* The change of mode takes a lock without calling the busy handler, so two first starts have to take turns. */
static void enter_wal_mode(Sqlite *sqlite) {
    for (int tries = 0; sqlite3_exec(sqlite->connection, "PRAGMA journal_mode = WAL", NULL, NULL, NULL) == SQLITE_BUSY;)
        if (!wait_while_busy(NULL, tries++)) return;
}

Database *sqlite_open(const char *path, bool create, Error *err) {
    if (path && create && !make_private_file(path, err)) return NULL;
    Sqlite *sqlite = memory_new(1, sizeof *sqlite);
    Database *db = &sqlite->db;
    db->dialect = &dialect;
    if (sqlite3_open_v2(path ? path : ":memory:", &sqlite->connection, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        db->failed = !fail(&db->fault, "%s", sqlite3_errmsg(sqlite->connection));
    } else if (sqlite3_db_readonly(sqlite->connection, "main")) {
        db->failed = !fail(&db->fault, "the file is read-only");
    } else {
        enter_wal_mode(sqlite);
        sqlite3_busy_handler(sqlite->connection, wait_while_busy, NULL);
    }
    /* With less than FULL, a commit in WAL mode may be lost to a power cut. */
    database_run(db, "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON", "");
    if (!db->failed) return db;
    *err = db->fault;
    database_close(db);
    return NULL;
}
