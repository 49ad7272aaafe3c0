#include "server/data/schema.h"

#include <inttypes.h>

/* Times are in milliseconds since 1970, by the database's clock. */
static const char *const create_tables =
    "CREATE TABLE tumble_schema (version BIGINT NOT NULL);"
    "CREATE TABLE tumble_servers (id BIGINT PRIMARY KEY, expires BIGINT NOT NULL, batch BIGINT NOT NULL);"
    "CREATE TABLE tumble_players (user_id BIGINT PRIMARY KEY, holder BIGINT NOT NULL DEFAULT 0, "
    "fence BIGINT NOT NULL DEFAULT 0, wanted BIGINT NOT NULL DEFAULT 0, data TEXT);"
    "CREATE TABLE tumble_bans (user_id BIGINT PRIMARY KEY, expires BIGINT NOT NULL, reason TEXT NOT NULL);"
    "CREATE INDEX tumble_players_by_holder ON tumble_players (holder) WHERE holder <> 0;"
    "CREATE INDEX tumble_entries_by_key ON tumble_entries (key);"
    "CREATE INDEX tumble_entries_by_score ON tumble_entries (store, score, score_rest, key) WHERE score IS NOT NULL";

const char *data_location_name(const char *location) {
    return !location ? "memory" : data_is_postgres(location) ? "PostgreSQL" : location;
}

bool data_check_location(const char *location, Error *err) {
    if (data_is_postgres(location)) return postgres_check_url(location, err);
    bool is_for_sqlite_alone = strcmp(location, ":memory:") == 0 || strncmp(location, "file:", 5) == 0;
    /* A file's name is logged, so what may be a mistyped URL with a password is none. */
    const char *colon = strchr(location, ':');
    bool is_url = strstr(location, "://") || strstr(location, "password=") || (colon && strchr(colon, '@'));
    return (location[0] && !is_for_sqlite_alone && !is_url) ||
           fail(err, "expected the name of a file, or a URL that begins with postgres://");
}

static void create_if_missing(Database *db) {
    if (database_run(db, db->dialect->has_schema, "")) return;
    database_begin(db);
    database_run(db, db->dialect->lock_schema, "");
    /* Another server may have made them meanwhile. */
    if (!database_run(db, db->dialect->has_schema, "")) {
        database_run(db, db->dialect->create_entries, "");
        database_run(db, create_tables, "");
        database_run(db, "INSERT INTO tumble_schema VALUES ($1)", "i", (int64_t)DATA_SCHEMA_VERSION);
    }
    database_commit(db);
}

Database *schema_open(const char *location, bool create, const atomic_bool *abandoned, Error *err) {
    Database *db =
        data_is_postgres(location) ? postgres_open(location, abandoned, err) : sqlite_open(location, create, err);
    if (!db) return NULL;
    if (create) create_if_missing(db);
    database_run(db, "SELECT version FROM tumble_schema", "");
    int64_t version = database_integer(db, 0, 0);
    if (version == DATA_SCHEMA_VERSION) return db;
    if (db->failed)
        *err = db->fault;
    else
        error_set(err, "its tables are of version %" PRId64 ", and this release reads version %d; use a later release",
                  version, DATA_SCHEMA_VERSION);
    database_close(db);
    return NULL;
}
