/* pairs and next. Lua's own order follows a random seed and addresses; this one follows the keys alone:
 * 1, 2, 3..., other numbers, strings by their bytes, false, true, and then objects from oldest to newest. */
#include "script/sandbox/library.h"

#include <string.h>

enum { WORK_KEY = 4, SPARSE_SLOTS = 4096, KEYS_ON_STACK = 32 };

typedef enum Rank { RANK_INDEX, RANK_INTEGER, RANK_FLOAT, RANK_STRING, RANK_BOOLEAN, RANK_OBJECT } Rank;

typedef struct Key {
    Rank rank;
    uint32_t place; /* where the list of unsorted keys has it */
    union {
        int64_t integer;
        double number;
        const char *text;
    };
    size_t length;
} Key;

static Key key_at(lua_State *lua, int index) {
    Key key = {RANK_OBJECT};
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER: {
        int whole;
        key.integer = lua_tointegerx(lua, index, &whole);
        if (!whole) return (Key){RANK_FLOAT, .number = lua_tonumber(lua, index)};
        key.rank = key.integer > 0 ? RANK_INDEX : RANK_INTEGER;
        return key;
    }
    case LUA_TSTRING:
        key.rank = RANK_STRING;
        key.text = lua_tolstring(lua, index, &key.length);
        return key;
    case LUA_TBOOLEAN: return (Key){RANK_BOOLEAN, .integer = lua_toboolean(lua, index)};
    default: key.integer = (int64_t)sandbox_serial(lua, index); return key;
    }
}

static int compare_keys(const void *first, const void *second) {
    const Key *a = first, *b = second;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a->rank == RANK_FLOAT) return (a->number > b->number) - (a->number < b->number);
    if (a->rank != RANK_STRING) return (a->integer > b->integer) - (a->integer < b->integer);
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

typedef struct Census {
    lua_Integer count;
    uint64_t bytes; /* of the keys that are strings */
    bool is_list;   /* the keys are 1 to count */
} Census;

static Census take_census(lua_State *lua, int table) {
    Census census = {.is_list = true};
    lua_Integer greatest = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        lua_Integer index = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (index > greatest) greatest = index;
        if (index <= 0) census.is_list = false;
        if (lua_type(lua, -2) == LUA_TSTRING) census.bytes += lua_rawlen(lua, -2);
        census.count++;
    }
    census.is_list = census.is_list && greatest == census.count;
    /* A table that was large once is as slow to walk when it is empty. */
    size_t slots = sandbox_table_slots(lua, table);
    bool sparse = slots > SPARSE_SLOTS && slots / 8 > (size_t)census.count;
    sandbox_charge(lua, WORK_CALL + WORK_KEY * (uint64_t)census.count + (sparse ? slots / 4 : 0));
    return census;
}

static void push_sorted_keys(lua_State *lua, int table, Census census) {
    uint64_t rounds = 1;
    while ((lua_Integer)1 << rounds < census.count) rounds++;
    sandbox_charge(lua, rounds * (2 * (uint64_t)census.count + census.bytes / 64));
    luaL_checkstack(lua, 6, NULL);
    lua_createtable(lua, (int)census.count, 0);
    int sorted = lua_gettop(lua);
    lua_createtable(lua, (int)census.count, 0);
    Key few[KEYS_ON_STACK];
    Key *keys = census.count <= KEYS_ON_STACK ? few : memory_new((size_t)census.count, sizeof *keys);
    uint32_t count = 0;
    /* Nothing in these loops allocates, so nothing raises. */
    for (lua_pushnil(lua); count < census.count && lua_next(lua, table); count++) {
        lua_pop(lua, 1);
        keys[count] = key_at(lua, -1);
        keys[count].place = count + 1;
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, sorted + 1, count + 1);
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < count; i++) {
        lua_rawgeti(lua, sorted + 1, keys[i].place);
        lua_rawseti(lua, sorted, i + 1);
    }
    if (keys != few) free(keys);
    lua_settop(lua, sorted);
}

lua_Integer order_push_keys(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    Census census = take_census(lua, index);
    push_sorted_keys(lua, index, census);
    return census.count;
}

/* Pushes the first key after `*place` that still has a value, and that value. Without `keys` they are 1 to `count`. */
static bool push_pair_after(lua_State *lua, int table, int keys, lua_Integer count, lua_Integer *place) {
    while (++*place <= count) {
        if (keys)
            lua_rawgeti(lua, keys, *place);
        else
            lua_pushinteger(lua, *place);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table) != LUA_TNIL) return true;
        lua_pop(lua, 2);
        sandbox_charge(lua, WORK_KEY);
    }
    lua_pushnil(lua);
    return false;
}

/* Upvalues: the table, its keys or nil, their number, and the place reached. */
static int step_pairs(lua_State *lua) {
    lua_Integer place = lua_tointeger(lua, lua_upvalueindex(4));
    int keys = lua_isnil(lua, lua_upvalueindex(2)) ? 0 : lua_upvalueindex(2);
    bool found = push_pair_after(lua, lua_upvalueindex(1), keys, lua_tointeger(lua, lua_upvalueindex(3)), &place);
    lua_pushinteger(lua, place);
    lua_replace(lua, lua_upvalueindex(4));
    return 1 + found;
}

static int pairs(lua_State *lua) {
    luaL_checkany(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    Census census = take_census(lua, 1);
    lua_pushvalue(lua, 1);
    if (census.is_list)
        lua_pushnil(lua);
    else
        push_sorted_keys(lua, 1, census);
    lua_pushinteger(lua, census.count);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, step_pairs, 4);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    return 3;
}

/* The sorted keys of each table that `next` is part of the way through. */
static void push_walks(lua_State *lua) {
    if (luaL_getsubtable(lua, LUA_REGISTRYINDEX, "walks")) return;
    lua_newtable(lua);
    lua_pushliteral(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
}

/* For `next`, which has the table at 1, the key at 2 and the walks at 3. */
static void forget_walk(lua_State *lua) {
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    lua_rawset(lua, 3);
}

static int push_least_pair(lua_State *lua) {
    sandbox_charge(lua, take_census(lua, 1).bytes / 64);
    Key least = {0};
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        lua_pop(lua, 1);
        Key key = key_at(lua, -1);
        if (!lua_isnil(lua, 2) && compare_keys(&key, &least) > 0) continue;
        least = key;
        lua_copy(lua, -1, 2);
    }
    lua_pushvalue(lua, 2);
    if (lua_isnil(lua, 2)) return 1;
    lua_pushvalue(lua, 2);
    lua_rawget(lua, 1);
    return 2;
}

static int push_next_pair(lua_State *lua) {
    lua_pushvalue(lua, 1);
    if (lua_rawget(lua, 3) == LUA_TNIL) {
        lua_pop(lua, 1);
        order_push_keys(lua, 1);
        lua_pushvalue(lua, 1);
        lua_pushvalue(lua, 4);
        lua_rawset(lua, 3);
    }
    Key after = key_at(lua, 2);
    lua_Integer count = (lua_Integer)lua_rawlen(lua, 4), low = 0, high = count;
    while (low < high) {
        lua_Integer middle = (low + high + 1) / 2;
        lua_rawgeti(lua, 4, middle);
        Key key = key_at(lua, -1);
        lua_pop(lua, 1);
        sandbox_charge(lua, 2 + after.length / 64);
        if (compare_keys(&key, &after) <= 0)
            low = middle;
        else
            high = middle - 1;
    }
    if (push_pair_after(lua, 1, 4, count, &low)) return 2;
    forget_walk(lua);
    return 1;
}

static int next(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    push_walks(lua);
    bool first = lua_isnil(lua, 2);
    if (first) forget_walk(lua);
    lua_Integer index = lua_isinteger(lua, 2) ? lua_tointeger(lua, 2) : 0;
    if (first || (index > 0 && index < LUA_MAXINTEGER)) {
        lua_pushinteger(lua, index + 1);
        if (lua_rawgeti(lua, 1, index + 1) != LUA_TNIL) return 2;
        lua_pop(lua, 2);
    }
    return first ? push_least_pair(lua) : push_next_pair(lua);
}

const luaL_Reg order_functions[] = {{"pairs", pairs}, {"next", next}, {NULL, NULL}};
