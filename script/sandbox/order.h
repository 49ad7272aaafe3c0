/* Walking a table in an order that is the same in every run. */
#pragma once

#include "script/sandbox/sandbox.h"

typedef enum KeyRank { RANK_INDEX, RANK_INTEGER, RANK_FLOAT, RANK_STRING, RANK_BOOLEAN, RANK_OBJECT } KeyRank;

/* It borrows a string's text. */
typedef struct Key {
    KeyRank rank;
    uint32_t place; /* where the list of unsorted keys has it */
    union {
        int64_t integer;
        double number;
        const char *text;
    };
    size_t length;
} Key;

/* ---- order.c ---- */

Key order_key(lua_State *lua, int index);
/* Of two Keys, as qsort wants it. */
int order_compare(const void *first, const void *second);
/* Pushes a list of the table's keys in the order of `pairs`, and returns their number. */
lua_Integer order_push_keys(lua_State *lua, int index);
/* Pushes the first of `keys` after `*place` that still has a value, and that value; or else nil, and is false. If
 * `keys` is 0 they are 1 to `count`. */
bool order_push_pair_after(lua_State *lua, int table, int keys, lua_Integer count, lua_Integer *place);
int order_pairs(lua_State *lua);

/* ---- next.c ---- */

int order_next(lua_State *lua);
/* Call it before reading a script's table's metatable, or adding a key without metamethods. */
void next_unwatch(lua_State *lua, int index);
