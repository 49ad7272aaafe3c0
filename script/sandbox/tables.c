/* The table library. A range can be of any length, so it is paid for before it is touched. */
#include "script/sandbox/library.h"

enum { WORK_ELEMENT = 2, WORK_COMPARISON = 8, WORK_JOINED = 8 };

/* Of the elements from `first` to `last`. */
static void pay_for_range(lua_State *lua, lua_Integer first, lua_Integer last, uint64_t price) {
    uint64_t span = (uint64_t)last - (uint64_t)first;
    if (first <= last) sandbox_charge(lua, span > UINT32_MAX ? UINT64_MAX : (span + 1) * price);
}

static lua_Integer check_length(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_Integer length = luaL_len(lua, 1);
    luaL_argcheck(lua, length >= 0 && length < LUA_MAXINTEGER, 1, "its length is out of range");
    return length;
}

static int call_stock(lua_State *lua) { return lua_tocfunction(lua, lua_upvalueindex(1))(lua); }

/* A __len could answer differently the second time, so the stock function is given the range that was paid for. */
static int call_on_range(lua_State *lua, int first_index, uint64_t price) {
    lua_settop(lua, first_index + 1);
    if (lua_isnil(lua, first_index + 1)) {
        lua_pushinteger(lua, check_length(lua));
        lua_replace(lua, first_index + 1);
    }
    pay_for_range(lua, luaL_optinteger(lua, first_index, 1), luaL_checkinteger(lua, first_index + 1), price);
    return call_stock(lua);
}

static int concat(lua_State *lua) { return call_on_range(lua, 3, WORK_JOINED); }
static int unpack(lua_State *lua) { return call_on_range(lua, 2, 1); }

static int move(lua_State *lua) {
    pay_for_range(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3), WORK_ELEMENT);
    return call_stock(lua);
}

static void copy_element(lua_State *lua, lua_Integer from, lua_Integer to) {
    lua_geti(lua, 1, from);
    lua_seti(lua, 1, to);
}

static int insert(lua_State *lua) {
    lua_Integer end = check_length(lua) + 1;
    int count = lua_gettop(lua);
    if (count != 2 && count != 3) sandbox_raise(lua, "wrong number of arguments to 'insert'");
    lua_Integer place = count == 3 ? luaL_checkinteger(lua, 2) : end;
    luaL_argcheck(lua, place >= 1 && place <= end, 2, "position out of bounds");
    pay_for_range(lua, place, end, WORK_ELEMENT);
    for (; end > place; end--) copy_element(lua, end - 1, end);
    lua_seti(lua, 1, place);
    return 0;
}

static int remove_element(lua_State *lua) {
    lua_Integer last = check_length(lua), place = luaL_optinteger(lua, 2, last);
    luaL_argcheck(lua, place == last || (place >= 1 && place <= last + 1), 2, "position out of bounds");
    pay_for_range(lua, place, last, WORK_ELEMENT);
    lua_geti(lua, 1, place);
    for (; place < last; place++) copy_element(lua, place + 1, place);
    lua_pushnil(lua);
    lua_seti(lua, 1, place);
    return 1;
}

/* Whether the value on top belongs before the one below it. The comparison, if any, is at 2. */
static bool top_comes_first(lua_State *lua) {
    sandbox_charge(lua, WORK_COMPARISON);
    if (lua_isnil(lua, 2)) return lua_compare(lua, -1, -2, LUA_OPLT);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -4);
    lua_call(lua, 2, 1);
    bool first = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return first;
}

/* Merges the runs [start, middle) and [middle, end) of the list at 3 into the list at 4. */
static void merge_runs(lua_State *lua, lua_Integer start, lua_Integer middle, lua_Integer end) {
    lua_Integer left = start, right = middle;
    for (lua_Integer to = start; to < end; to++) {
        bool take_right = left == middle;
        if (left < middle && right < end) {
            lua_rawgeti(lua, 3, left);
            lua_rawgeti(lua, 3, right);
            take_right = top_comes_first(lua);
            lua_pop(lua, 2);
        }
        lua_rawgeti(lua, 3, take_right ? right++ : left++);
        lua_rawseti(lua, 4, to);
    }
}

/* A merge sort: equal elements keep their order, where Lua's own picks pivots by the clock. */
static int sort(lua_State *lua) {
    lua_Integer count = check_length(lua), end = count + 1;
    if (!lua_isnoneornil(lua, 2)) luaL_checktype(lua, 2, LUA_TFUNCTION);
    luaL_argcheck(lua, count < INT32_MAX, 1, "array too big");
    pay_for_range(lua, 0, count, WORK_COMPARISON);
    lua_settop(lua, 2);
    lua_createtable(lua, (int)count, 0);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(lua, 1, i);
        lua_rawseti(lua, 3, i);
    }
    for (lua_Integer run = 1; run < count; run *= 2) {
        for (lua_Integer start = 1; start < end; start += 2 * run)
            merge_runs(lua, start, start + run < end ? start + run : end,
                       start + 2 * run < end ? start + 2 * run : end);
        lua_insert(lua, 3);
    }
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, 3, i);
        lua_seti(lua, 1, i);
    }
    return 0;
}

const luaL_Reg table_functions[] = {
    {"concat", concat},         {"unpack", unpack}, {"move", move}, {"insert", insert},
    {"remove", remove_element}, {"sort", sort},     {NULL, NULL},
};
