#include "base/clock.h"
#include "server/data/database.h"

#include <inttypes.h>
#include <libpq-fe.h>
#include <poll.h>
#include <stdio.h>

enum { OID_BIGINT = 20, OID_TEXT = 25, OID_DOUBLE = 701, POLL_MS = 50 };

typedef struct Postgres {
    Database db;
    PGconn *connection;
    const atomic_bool *abandoned;
} Postgres;

/* Later lines quote the statement, or a row of players' data. */
static bool fail_with_first_line(Error *err, const char *message) {
    return fail(err, "%.*s", (int)strcspn(message, "\n"), message);
}

/* A server that has hung or vanished sends nothing, not even an error, so the time limit is kept here. */
static bool await_result(Postgres *postgres, uint64_t deadline) {
    PGconn *connection = postgres->connection;
    for (int unsent; (unsent = PQflush(connection)) || PQisBusy(connection);) {
        if (clock_now_ns() > deadline || *postgres->abandoned)
            return fail(&postgres->db.fault, "PostgreSQL did not answer in time");
        poll(&(struct pollfd){PQsocket(connection), POLLIN | (unsent ? POLLOUT : 0)}, 1, POLL_MS);
        if (unsent < 0 || !PQconsumeInput(connection))
            return fail_with_first_line(&postgres->db.fault, PQerrorMessage(connection));
    }
    return true;
}

static bool take_result(Database *db, const PGresult *result) {
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK)
        return fail_with_first_line(&db->fault, PQresultErrorMessage(result));
    if (PQntuples(result)) db->columns = (uint32_t)PQnfields(result);
    for (int row = 0; row < PQntuples(result); row++)
        for (int i = 0; i < PQnfields(result); i++)
            array_push(&db->cells, PQgetisnull(result, row, i) ? NULL : memory_copy_text(PQgetvalue(result, row, i)));
    return true;
}

static bool send_query(PGconn *connection, const char *sql, const Parameter *parameters, int count) {
    Oid types[DATABASE_MAX_PARAMETERS];
    const char *values[DATABASE_MAX_PARAMETERS];
    char numbers[DATABASE_MAX_PARAMETERS][32];
    for (int i = 0; i < count; i++) {
        const Parameter *each = &parameters[i];
        types[i] = each->type == 'i' ? OID_BIGINT : each->type == 'd' ? OID_DOUBLE : OID_TEXT;
        if (each->type == 'i') snprintf(numbers[i], sizeof numbers[i], "%" PRId64, each->integer);
        if (each->type == 'd') snprintf(numbers[i], sizeof numbers[i], "%.17g", each->number);
        values[i] = each->is_null ? NULL : each->type == 't' ? each->text : numbers[i];
    }
    return count ? PQsendQueryParams(connection, sql, count, types, values, NULL, NULL, 0)
                 : PQsendQuery(connection, sql);
}

static bool run(Database *db, const char *sql, const Parameter *parameters, int count) {
    Postgres *postgres = (Postgres *)db;
    if (!send_query(postgres->connection, sql, parameters, count))
        return fail_with_first_line(&db->fault, PQerrorMessage(postgres->connection));
    uint64_t deadline = clock_now_ns() + 2 * DATABASE_PATIENCE_SECONDS * UINT64_C(1000000000);
    while (await_result(postgres, deadline)) {
        PGresult *result = PQgetResult(postgres->connection);
        if (!result) return true;
        bool good = take_result(db, result);
        PQclear(result);
        if (!good) break;
    }
    return false;
}

static void close_postgres(Database *db) {
    PQfinish(((Postgres *)db)->connection);
    free(db);
}

/* The time limit frees the rows of a server that stalls within a transaction. Nothing is set for the session, so that
 * a pooler may stand between. The number of the lock is "tumble" in ASCII. */
static const Dialect dialect = {
    run,
    close_postgres,
    .begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '3s'; "
             "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint",
    .begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    .lock_schema = "SELECT pg_advisory_xact_lock(128047695162469)",
    .has_schema =
        "SELECT 1 FROM pg_tables WHERE tablename = 'tumble_schema' AND schemaname = ANY(current_schemas(false))",
    .create_entries = DATABASE_CREATE_ENTRIES("COLLATE \"C\""),
};

/* A password with a bare @ or / spills into these fields, which libpq quotes in its errors. */
static bool is_spilled_into(const PQconninfoOption *option) {
    if (!option->val) return false;
    if (strcmp(option->keyword, "port") == 0) return option->val[strspn(option->val, "0123456789,")];
    return (strcmp(option->keyword, "host") == 0 || strcmp(option->keyword, "dbname") == 0) && strchr(option->val, '@');
}

bool postgres_check_url(const char *url, Error *err) {
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool good = options;
    for (const PQconninfoOption *option = options; option && option->keyword; option++)
        good &= !is_spilled_into(option);
    PQconninfoFree(options);
    return good ||
           fail(err, "expected postgres://USER:PASSWORD@HOST:PORT/DATABASE; in a password, write @ as %%40, / as "
                     "%%2F and %% as %%25");
}

static void ignore_notice(void *unused, const char *message) { (void)unused, (void)message; }

static bool check_connection(PGconn *connection, Error *err) {
    if (PQstatus(connection) != CONNECTION_OK || PQsetnonblocking(connection, 1) != 0)
        return fail_with_first_line(err, PQerrorMessage(connection));
    /* Any other would refuse some player's text, and with it every save in the same transaction. */
    const char *encoding = PQparameterStatus(connection, "server_encoding");
    return !encoding || strcmp(encoding, "UTF8") == 0 || strcmp(encoding, "SQL_ASCII") == 0 ||
           fail(err, "the database's encoding is %s; create one with ENCODING 'UTF8'", encoding);
}

Database *postgres_open(const char *url, const atomic_bool *abandoned, Error *err) {
    /* The URL overrides what stands before it. */
    const char *const keys[] = {"connect_timeout", "fallback_application_name", "dbname", "client_encoding", NULL};
    const char *const values[] = {"3", "tumbled", url, "UTF8", NULL};
    PGconn *connection = PQconnectdbParams(keys, values, 1);
    if (!check_connection(connection, err)) {
        PQfinish(connection);
        return NULL;
    }
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    return memory_copy(&(Postgres){{&dialect}, connection, abandoned}, sizeof(Postgres));
}
