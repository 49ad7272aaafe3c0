/* Lua values to stored ones, and back. */
#include "base/hash.h"
#include "script/sandbox/library.h"
#include "server/script/host.h"

#include <ctype.h>

enum { WORK_VALUE = 50, MAX_NAMED_DEPTH = 6, MAX_ITEMS = DATA_MAX_BYTES / DATA_ITEM_BYTES };

typedef struct Walk {
    lua_State *lua;
    Scripts *scripts;
    bool ordered;
    size_t bytes;
    Error *err;
} Walk;

static bool flatten(Walk *walk, int index, uint32_t depth, uint64_t *hash);

static bool add(Walk *walk, RemoteValue item) {
    walk->bytes += DATA_ITEM_BYTES + (item.shape == REMOTE_PLAIN ? item.size : 0);
    array_push(&walk->scripts->flattened, item);
    return walk->bytes <= DATA_MAX_BYTES || fail(walk->err, ": the data grows beyond %d bytes here", DATA_MAX_BYTES);
}

/* Puts the key at `index` before the rest of the path. */
static bool fail_at_key(const Walk *walk, int index, uint32_t depth) {
    lua_State *lua = walk->lua;
    if (depth >= MAX_NAMED_DEPTH) return depth == MAX_NAMED_DEPTH && fail_in(walk->err, "...");
    if (lua_isinteger(lua, index)) return fail_in(walk->err, "[%lld]", (long long)lua_tointeger(lua, index));
    if (lua_type(lua, index) != LUA_TSTRING) return fail_in(walk->err, "[%s]", luaL_typename(lua, index));
    const char *key = lua_tostring(lua, index);
    return fail_in(walk->err, isalpha((unsigned char)key[0]) && !strpbrk(key, " .") ? ".%.40s" : "[\"%.40s\"]", key);
}

/* The length of a table whose keys are 1 to that, or else 0. */
static lua_Integer list_length(lua_State *lua, int table) {
    lua_Integer length = (lua_Integer)lua_rawlen(lua, table), count = 0;
    if (!length || length > MAX_ITEMS) return 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1), count++) {
        lua_Integer key = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (key >= 1 && key <= length) continue;
        lua_pop(lua, 2);
        return 0;
    }
    return count == length ? length : 0;
}

/* Of the key and value on top of the stack. The hashes of pairs are summed, so their order does not count. */
static bool flatten_pair(Walk *walk, bool with_key, uint32_t depth, uint64_t *hash) {
    int key = lua_gettop(walk->lua) - 1;
    uint64_t of_key = with_key ? 0 : (uint64_t)lua_tointeger(walk->lua, key), of_value = 0;
    bool good = !with_key || ((!lua_istable(walk->lua, key) || fail(walk->err, ": a table cannot be a key")) &&
                              flatten(walk, key, depth, &of_key));
    good = good && flatten(walk, key + 1, depth + 1, &of_value);
    *hash += hash_mix(hash_mix(of_key) + of_value);
    return good || fail_at_key(walk, key, depth);
}

static bool flatten_table(Walk *walk, int table, uint32_t depth, uint64_t *hash) {
    lua_State *lua = walk->lua;
    if (depth == DATA_MAX_DEPTH || !lua_checkstack(lua, LUA_MINSTACK))
        return fail(walk->err, ": tables nest at most %d deep, and cannot hold themselves", DATA_MAX_DEPTH);
    int top = lua_gettop(lua);
    lua_Integer length = list_length(lua, table), count = length, at = 0;
    uint32_t place = walk->scripts->flattened.count, size = 0;
    bool good = add(walk, (RemoteValue){length ? REMOTE_LIST : REMOTE_MAP});
    *hash = HASH_START;
    if (length || walk->ordered) {
        if (!length) count = order_push_keys(lua, table);
        for (; good && order_push_pair_after(lua, table, length ? 0 : top + 1, count, &at); lua_pop(lua, 2), size++)
            good = flatten_pair(walk, !length, depth, hash);
    } else {
        for (lua_pushnil(lua); good && lua_next(lua, table); lua_pop(lua, 1), size++)
            good = flatten_pair(walk, true, depth, hash);
    }
    walk->scripts->flattened.items[place].size = size;
    lua_settop(lua, top);
    return good;
}

static uint64_t hash_plain(const RemoteValue *item) {
    const Value *value = &item->value;
    switch (value->type) {
    case TYPE_BOOL: return HASH_START + 1 + value->boolean;
    case TYPE_STRING: return hash_bytes(HASH_START + TYPE_STRING, value->string, item->size);
    case TYPE_VECTOR: return hash_bytes(HASH_START + TYPE_VECTOR, &value->vector, sizeof value->vector);
    case TYPE_POSE: return hash_bytes(HASH_START + TYPE_POSE, &value->pose, sizeof value->pose);
    case TYPE_COLOR: return hash_mix(value->color) + TYPE_COLOR;
    default: return hash_mix((uint64_t)value->integer) + value->type; /* which are also a number's bits */
    }
}

/* Strings are borrowed from the table. */
static bool flatten(Walk *walk, int index, uint32_t depth, uint64_t *hash) {
    lua_State *lua = walk->lua;
    RemoteValue item = {REMOTE_PLAIN};
    int type = lua_type(lua, index);
    if (type == LUA_TTABLE) return flatten_table(walk, index, depth, hash);
    if (type == LUA_TSTRING)
        item = (RemoteValue){REMOTE_PLAIN, (uint32_t)lua_rawlen(lua, index), value_string(lua_tostring(lua, index))};
    else if (type == LUA_TFUNCTION || type == LUA_TTHREAD)
        return fail(walk->err, ": a %s cannot be stored", lua_typename(lua, type));
    else if (type == LUA_TUSERDATA && !api_test(lua, index, TAG_VECTOR) && !api_test(lua, index, TAG_CFRAME) &&
             !api_test(lua, index, TAG_COLOR))
        return fail(walk->err, ": %s cannot be stored",
                    api_test(lua, index, TAG_INSTANCE) ? "an instance" : "this object");
    else
        read_value(lua, index, TYPE_NIL, &item.value, NULL);
    if (!value_is_finite(item.value)) return fail(walk->err, ": NaN and infinity cannot be stored");
    if (!add(walk, item)) return false;
    *hash = hash_plain(&item);
    return true;
}

bool data_flatten(lua_State *lua, int index, DataValue *value, uint64_t *hash, Error *err) {
    Scripts *scripts = scripts_of(lua);
    Walk walk = {lua, scripts, scripts->sandbox->actor, .err = err};
    scripts->flattened.count = 0;
    bool good = flatten(&walk, lua_absindex(lua, index), 0, hash);
    /* Without a check, which could collect the strings that the value borrows. */
    sandbox_spend(scripts->sandbox, WORK_VALUE * (uint64_t)scripts->flattened.count + walk.bytes / BYTES_PER_WORK);
    *value = (DataValue){.values = scripts->flattened.items, scripts->flattened.count};
    return good;
}

int data_push_json(lua_State *lua, const char *text) {
    Arena *memory = &scripts_of(lua)->server->data.scratch;
    DataValue value;
    sandbox_charge(lua, strlen(text));
    arena_reset(memory);
    if (data_parse(text, memory, &value, NULL)) return remote_push_arguments(lua, &value);
    lua_pushnil(lua);
    return 1;
}

int data_push_table(lua_State *lua, const char *text) {
    data_push_json(lua, text);
    if (lua_istable(lua, -1)) return 1;
    lua_pop(lua, 1);
    lua_newtable(lua);
    return 1;
}
