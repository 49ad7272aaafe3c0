/* Lua values to a RemoteEvent's messages, and back. */
#include "script/bindings.h"
#include "script/sandbox/library.h"

enum { WORK_MESSAGE = 1000, WORK_VALUE = 50, WORK_TEXT_BYTE = 4 };

static void flatten(lua_State *lua, int index, uint32_t depth);

static void add_value(lua_State *lua, RemoteValue value) {
    Scripts *scripts = scripts_of(lua);
    sandbox_charge(lua, WORK_VALUE + WORK_TEXT_BYTE * (uint64_t)value.size);
    if (scripts->flattened.count == REMOTE_MAX_VALUES)
        sandbox_raise(lua, "a message has at most %d values", REMOTE_MAX_VALUES);
    array_push(&scripts->flattened, value);
}

static void flatten_table(lua_State *lua, int table, uint32_t depth) {
    if (depth == REMOTE_MAX_DEPTH)
        sandbox_raise(lua, "tables in a message nest at most %d deep, and cannot hold themselves", REMOTE_MAX_DEPTH);
    luaL_checkstack(lua, 8, NULL);
    lua_Integer count = order_push_keys(lua, table);
    int keys = lua_gettop(lua);
    lua_rawgeti(lua, keys, count);
    /* Positive integers come first among keys, so if the last key is `count`, they are 1 to `count`. */
    bool is_list = !count || (lua_isinteger(lua, -1) && lua_tointeger(lua, -1) == count);
    add_value(lua, (RemoteValue){is_list ? REMOTE_LIST : REMOTE_MAP, (uint32_t)count});
    for (lua_Integer i = 1; i <= count; i++) {
        lua_settop(lua, keys);
        if (lua_rawgeti(lua, keys, i) == LUA_TTABLE) sandbox_raise(lua, "a table cannot be a key in a message");
        if (!is_list) flatten(lua, keys + 1, depth);
        lua_rawget(lua, table);
        flatten(lua, keys + 1, depth + 1);
    }
    lua_settop(lua, keys - 1);
}

/* Strings are borrowed from the arguments. */
static void flatten(lua_State *lua, int index, uint32_t depth) {
    RemoteValue item = {REMOTE_PLAIN};
    Error err;
    if (lua_istable(lua, index)) {
        flatten_table(lua, index, depth);
        return;
    }
    if (lua_type(lua, index) == LUA_TSTRING)
        item = (RemoteValue){REMOTE_PLAIN, (uint32_t)lua_rawlen(lua, index), value_string(lua_tostring(lua, index))};
    else if (!read_value(lua, index, TYPE_NIL, &item.value, &err))
        sandbox_raise(lua, "a message cannot hold %s", api_describe(lua, index));
    if (!value_is_finite(item.value)) sandbox_raise(lua, "a message cannot hold NaN or infinity");
    add_value(lua, item);
}

RemoteMessage remote_message_of_arguments(lua_State *lua, InstanceId remote, int first) {
    Scripts *scripts = scripts_of(lua);
    sandbox_charge(lua, WORK_MESSAGE);
    scripts->flattened.count = 0;
    for (int i = first, last = lua_gettop(lua); i <= last; i++) flatten(lua, i, 0);
    RemoteMessage message = {remote, scripts->flattened.items, scripts->flattened.count};
    if (!remote_message_is_valid(&message))
        sandbox_raise(lua, "a message has at most %d arguments and %d bytes of strings", REMOTE_MAX_ARGUMENTS,
                      REMOTE_MAX_TEXT_BYTES);
    return message;
}

/* Returns the value after this one and its contents. */
static const RemoteValue *push_remote_value(lua_State *lua, const RemoteValue *item) {
    luaL_checkstack(lua, 8, NULL);
    if (item->shape == REMOTE_PLAIN) {
        if (item->value.type == TYPE_STRING)
            lua_pushlstring(lua, item->value.string, item->size);
        else
            push_exact_value(lua, item->value);
        return item + 1;
    }
    lua_newtable(lua);
    const RemoteValue *next = item + 1;
    for (uint32_t i = 1; i <= item->size; i++) {
        if (item->shape == REMOTE_MAP)
            next = push_remote_value(lua, next);
        else
            lua_pushinteger(lua, i);
        next = push_remote_value(lua, next);
        if (lua_isnil(lua, -2))
            lua_pop(lua, 2);
        else
            lua_rawset(lua, -3);
    }
    return next;
}

int remote_push_arguments(lua_State *lua, const RemoteMessage *message) {
    int count = 0;
    for (uint32_t at = 0; at < message->count; count++)
        at = (uint32_t)(push_remote_value(lua, &message->values[at]) - message->values);
    return count;
}
