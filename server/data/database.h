/* One connection to SQLite or PostgreSQL. All statements are constant text, which both understand.
 *
 * A failure sticks: later statements do nothing and give no rows, and the caller checks once, at the commit. A
 * connection that has failed is closed, which rolls its transaction back. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdatomic.h>

enum { DATABASE_MAX_PARAMETERS = 8, DATABASE_PATIENCE_SECONDS = 5 };

typedef struct Database Database;

typedef struct Parameter {
    char type; /* i, d or t */
    bool is_null;
    int64_t integer;
    double number;
    const char *text;
} Parameter;

/* How the two differ. */
typedef struct Dialect {
    /* Adds the cells of the result, or sets the fault and is false. Without parameters it takes several statements. */
    bool (*run)(Database *db, const char *sql, const Parameter *parameters, int count);
    void (*close)(Database *db);
    const char *begin;      /* a transaction that writes. Its result is the time in milliseconds since 1970 */
    const char *begin_read; /* one that sees a single moment throughout */
    const char *lock_schema, *has_schema, *create_entries;
    const char *purge; /* overwrites what was deleted, outside a transaction; may be NULL */
} Dialect;

struct Database {
    const Dialect *dialect;
    bool failed;
    Error fault;
    uint32_t columns;
    Array(char *) cells; /* of the last result, row by row; NULL for a null */
};

/* Its keys sort by their bytes under `collation`. */
#define DATABASE_CREATE_ENTRIES(collation)                                                                             \
    "CREATE TABLE tumble_entries (store TEXT NOT NULL, key TEXT " collation " NOT NULL, version BIGINT NOT NULL, "     \
    "score DOUBLE PRECISION, score_rest BIGINT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (store, key))"

/* ---- database.c ---- */

/* `types` has a letter for each of $1, $2...: i for an int64_t, d for a double, t for text. NaN and NULL are null.
 * Returns the number of rows. */
uint32_t database_run(Database *db, const char *sql, const char *types, ...);
/* Of the last result, until the next statement. What is null or absent is NULL, or 0. */
const char *database_text(const Database *db, uint32_t row, uint32_t column);
int64_t database_integer(const Database *db, uint32_t row, uint32_t column);
/* Returns the database's time. */
int64_t database_begin(Database *db);
bool database_commit(Database *db);
void database_close(Database *db); /* accepts NULL */

/* ---- sqlite.c and postgres.c. Both return NULL with a reason. ---- */

/* A `path` of NULL is memory. */
Database *sqlite_open(const char *path, bool create, Error *err);
/* Whether it is a URL that libpq reads as its writer meant. No reason quotes it, since it may hold a password. */
bool postgres_check_url(const char *url, Error *err);
/* Statements fail at once when `abandoned` is set. */
Database *postgres_open(const char *url, const atomic_bool *abandoned, Error *err);
