/* `next`, in the order of order.c.
 *
 * next(t) wants the least key, and games call it often to ask whether a table is empty or to take any entry. So a large
 * table gets a heap of its keys. Lua tells of a new key only through __newindex, so the heap is the table's metatable,
 * which scripts never see. A table that has a metatable of its own is searched instead.
 *
 * next(t, key) goes along a sorted list of the keys, which is kept for as long as each call goes on from the last. */
#include "script/sandbox/order.h"

enum { FEW_KEYS = 8 };                   /* are quicker to search than to watch */
enum { HEAP_SIZE = -1, HEAP_ROOM = -2 }; /* where a heap keeps its count of keys, and the most that it may have */
enum { WALK_PLACE = -1 };                /* where a list of keys keeps that of the last one given */

static lua_Integer get_number(lua_State *lua, int table, lua_Integer slot) {
    lua_rawgeti(lua, table, slot);
    lua_Integer number = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return number;
}

static void set_number(lua_State *lua, int table, lua_Integer slot, lua_Integer number) {
    lua_pushinteger(lua, number);
    lua_rawseti(lua, table, slot);
}

static Key key_in(lua_State *lua, int list, lua_Integer place) {
    lua_rawgeti(lua, list, place);
    Key key = order_key(lua, -1);
    lua_pop(lua, 1);
    return key;
}

static bool comes_before(Key a, Key b) { return order_compare(&a, &b) < 0; }

/* ---- The heap. Keys that were removed from the table stay in it until they come to the top. ---- */

static void move_key(lua_State *lua, int heap, lua_Integer from, lua_Integer to) {
    lua_rawgeti(lua, heap, from);
    lua_rawseti(lua, heap, to);
}

static void sift_down(lua_State *lua, int heap, lua_Integer size, lua_Integer at) {
    lua_rawgeti(lua, heap, at);
    Key moved = order_key(lua, -1);
    for (lua_Integer child = 2 * at; child <= size; at = child, child *= 2) {
        child += child < size && comes_before(key_in(lua, heap, child + 1), key_in(lua, heap, child));
        if (!comes_before(key_in(lua, heap, child), moved)) break;
        move_key(lua, heap, child, at);
    }
    lua_rawseti(lua, heap, at);
}

/* The __newindex of a watched table. */
static int add_key(lua_State *lua) {
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, 3);
    lua_rawset(lua, 1);
    if (lua_isnil(lua, 3) || !lua_getmetatable(lua, 1)) return 0;
    lua_Integer at = get_number(lua, 4, HEAP_SIZE) + 1;
    if (at > get_number(lua, 4, HEAP_ROOM)) {
        next_unwatch(lua, 1);
        return 0;
    }
    set_number(lua, 4, HEAP_SIZE, at);
    Key key = order_key(lua, 2);
    for (; at > 1 && comes_before(key, key_in(lua, 4, at / 2)); at /= 2) move_key(lua, 4, at / 2, at);
    /* A table holds the key 2.0 as 2. */
    if (key.rank <= RANK_INTEGER)
        lua_pushinteger(lua, key.integer);
    else
        lua_pushvalue(lua, 2);
    lua_rawseti(lua, 4, at);
    return 0;
}

static bool is_watched(lua_State *lua, int index) {
    if (luaL_getmetafield(lua, index, "__newindex") == LUA_TNIL) return false;
    bool watched = lua_tocfunction(lua, -1) == add_key;
    lua_pop(lua, 1);
    return watched;
}

void next_unwatch(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    if (!is_watched(lua, index)) return;
    lua_pushnil(lua);
    lua_setmetatable(lua, index);
}

/* ---- In the rest, the table is at 1 and the key at 2. ---- */

static void watch(lua_State *lua) {
    lua_newtable(lua);
    int heap = lua_gettop(lua);
    lua_Integer size = 0;
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, heap, ++size);
    }
    for (lua_Integer at = size / 2; at > 0; at--) sift_down(lua, heap, size, at);
    set_number(lua, heap, HEAP_SIZE, size);
    set_number(lua, heap, HEAP_ROOM, 2 * size + FEW_KEYS);
    lua_pushcfunction(lua, add_key);
    lua_setfield(lua, heap, "__newindex");
    lua_setmetatable(lua, 1);
}

static int push_top_pair(lua_State *lua) {
    lua_getmetatable(lua, 1);
    int heap = lua_gettop(lua);
    for (lua_Integer size = get_number(lua, heap, HEAP_SIZE); size > 0; lua_settop(lua, heap)) {
        lua_rawgeti(lua, heap, 1);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, 1) != LUA_TNIL) return 2;
        move_key(lua, heap, size, 1);
        lua_pushnil(lua);
        lua_rawseti(lua, heap, size--);
        set_number(lua, heap, HEAP_SIZE, size);
        if (size) sift_down(lua, heap, size, 1);
    }
    lua_pushnil(lua);
    return 1;
}

static int push_least_pair(lua_State *lua) {
    if (is_watched(lua, 1)) return push_top_pair(lua);
    bool has_metatable = lua_getmetatable(lua, 1);
    Key least = {0};
    uint64_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, 1);) {
        if (++count > FEW_KEYS && !has_metatable) {
            watch(lua);
            return push_top_pair(lua);
        }
        lua_pop(lua, 1);
        Key key = order_key(lua, -1);
        if (count > 1 && !comes_before(key, least)) continue;
        least = key;
        lua_copy(lua, -1, 2);
    }
    sandbox_charge(lua, count);
    lua_pushvalue(lua, 2);
    if (!count) return 1;
    lua_pushvalue(lua, 2);
    lua_rawget(lua, 1);
    return 2;
}

/* ---- The lists of the walks that are under way are in a table at 3. ---- */

static void push_walks(lua_State *lua) {
    if (lua_getfield(lua, LUA_REGISTRYINDEX, "walks") != LUA_TNIL) return;
    lua_pop(lua, 1);
    sandbox_push_weak_table(lua, "k");
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, "walks");
}

/* `list` is its place on the stack, or 0 to forget the walk. */
static void set_walk(lua_State *lua, int list) {
    lua_pushvalue(lua, 1);
    if (list)
        lua_pushvalue(lua, list);
    else
        lua_pushnil(lua);
    lua_rawset(lua, 3);
}

static bool is_walked(lua_State *lua) {
    lua_pushvalue(lua, 1);
    bool walked = lua_rawget(lua, 3) != LUA_TNIL;
    lua_pop(lua, 1);
    return walked;
}

/* Pushes the list of keys, and returns the place of the last that is not after the one at 2. */
static lua_Integer push_walk(lua_State *lua) {
    Key after = order_key(lua, 2);
    lua_pushvalue(lua, 1);
    if (lua_rawget(lua, 3) != LUA_TNIL) {
        lua_Integer place = get_number(lua, 4, WALK_PLACE);
        Key last = key_in(lua, 4, place);
        if (order_compare(&last, &after) == 0) return place;
    }
    lua_pop(lua, 1);
    lua_Integer low = 0, high = order_push_keys(lua, 1);
    while (low < high) {
        lua_Integer middle = (low + high + 1) / 2;
        if (comes_before(after, key_in(lua, 4, middle)))
            high = middle - 1;
        else
            low = middle;
    }
    return low;
}

int order_next(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    push_walks(lua);
    bool first = lua_isnil(lua, 2);
    if (first) set_walk(lua, 0);
    lua_Integer index = lua_isinteger(lua, 2) ? lua_tointeger(lua, 2) : 0;
    if (first || (index > 0 && index < LUA_MAXINTEGER)) {
        /* A list needs no sorting up to its first hole. */
        lua_pushinteger(lua, index + 1);
        if (lua_rawgeti(lua, 1, index + 1) != LUA_TNIL && (first || !is_walked(lua))) return 2;
        lua_settop(lua, 3);
    }
    if (first) return push_least_pair(lua);
    lua_Integer place = push_walk(lua);
    bool found = order_push_pair_after(lua, 1, 4, (lua_Integer)lua_rawlen(lua, 4), &place);
    set_number(lua, 4, WALK_PLACE, place);
    set_walk(lua, found ? 4 : 0);
    return 1 + found;
}
