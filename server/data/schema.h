/* The tables, and where they are. docs/guides/databases.md describes them. */
#pragma once

#include "server/data/database.h"

/* A release that raises it migrates from each earlier one, and tests that on the fixtures. */
enum { DATA_SCHEMA_VERSION = 1 };

static inline bool data_is_postgres(const char *location) {
    return location && (strncmp(location, "postgres://", 11) == 0 || strncmp(location, "postgresql://", 13) == 0);
}

/* For messages: a file's name, but never a URL. */
const char *data_location_name(const char *location);
/* Whether it is a file's name or a sound URL. The reason does not quote it. */
bool data_check_location(const char *location, Error *err);
/* `location` is NULL for memory. With `create`, the file and the tables are made if they are missing. Without, their
 * absence is a fault, so that a database that has vanished is not taken for a new one. NULL with a reason. */
Database *schema_open(const char *location, bool create, const atomic_bool *abandoned, Error *err);
