/* A stored value: what a remote event carries, but for instances. It is kept as JSON; docs/internals/formats.md has the
 * format. */
#pragma once

#include "base/json/tree.h"
#include "world/remote.h"

enum {
    DATA_MAX_BYTES = 1 << 20,
    DATA_ITEM_BYTES = 16, /* what each key and each value counts for, beside a string's own bytes */
    DATA_MAX_DEPTH = 32,
};

/* One value and its contents, or nothing with a `count` of 0. It names no remote. */
typedef RemoteMessage DataValue;

/* Keys are sorted, so equal values give equal text. The caller frees it. */
char *data_to_json(DataValue value);
/* Both put the value in `memory`. A null leaves its key out. */
bool data_from_json(const Json *json, Arena *memory, DataValue *value, Error *err);
bool data_parse(const char *text, Arena *memory, DataValue *value, Error *err);
/* Whether it is a table within the limits, as a player's data must be. */
bool data_check_table(DataValue value, Error *err);
/* The number that an entry is ranked by: itself, or its field `score`. Nil without one. */
Value data_score(DataValue value);
