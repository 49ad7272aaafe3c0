/* The order of keys, and `pairs`. Lua's own order follows a random seed and addresses; this one follows the keys alone:
 * 1, 2, 3..., other numbers, strings by their bytes, false, true, and then objects from oldest to newest. */
#include "script/sandbox/order.h"

#include <string.h>

enum { KEYS_ON_STACK = 32 };

Key order_key(lua_State *lua, int index) {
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

int order_compare(const void *first, const void *second) {
    const Key *a = first, *b = second;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    if (a->rank == RANK_FLOAT) return (a->number > b->number) - (a->number < b->number);
    if (a->rank != RANK_STRING) return (a->integer > b->integer) - (a->integer < b->integer);
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

typedef struct Census {
    lua_Integer count;
    bool is_list; /* the keys are 1 to count */
} Census;

static Census take_census(lua_State *lua, int table) {
    Census census = {.is_list = true};
    lua_Integer greatest = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1)) {
        lua_Integer index = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (index > greatest) greatest = index;
        if (index <= 0) census.is_list = false;
        census.count++;
    }
    census.is_list = census.is_list && greatest == census.count;
    sandbox_charge(lua, WORK_CALL + (uint64_t)census.count);
    return census;
}

static void push_sorted_keys(lua_State *lua, int table, Census census) {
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
        keys[count] = order_key(lua, -1);
        keys[count].place = count + 1;
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, sorted + 1, count + 1);
    }
    qsort(keys, count, sizeof *keys, order_compare);
    for (uint32_t i = 0; i < count; i++) {
        lua_rawgeti(lua, sorted + 1, keys[i].place);
        lua_rawseti(lua, sorted, i + 1);
    }
    if (keys != few) memory_free(keys);
    lua_settop(lua, sorted);
}

lua_Integer order_push_keys(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    Census census = take_census(lua, index);
    push_sorted_keys(lua, index, census);
    return census.count;
}

bool order_push_pair_after(lua_State *lua, int table, int keys, lua_Integer count, lua_Integer *place) {
    while (++*place <= count) {
        if (keys)
            lua_rawgeti(lua, keys, *place);
        else
            lua_pushinteger(lua, *place);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table) != LUA_TNIL) return true;
        lua_pop(lua, 2);
    }
    lua_pushnil(lua);
    return false;
}

/* Upvalues: the table, its keys or nil, their number, and the place reached. */
static int step_pairs(lua_State *lua) {
    lua_Integer place = lua_tointeger(lua, lua_upvalueindex(4));
    int keys = lua_isnil(lua, lua_upvalueindex(2)) ? 0 : lua_upvalueindex(2);
    bool found = order_push_pair_after(lua, lua_upvalueindex(1), keys, lua_tointeger(lua, lua_upvalueindex(3)), &place);
    lua_pushinteger(lua, place);
    lua_replace(lua, lua_upvalueindex(4));
    return 1 + found;
}

int order_pairs(lua_State *lua) {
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
