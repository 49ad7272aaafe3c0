#include "script/sandbox/api.h"

#include "script/sandbox/library.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { WORK_SUGGESTION = 5000 };

void api_push_function(lua_State *lua, lua_CFunction function) {
    lua_pushnil(lua);
    lua_pushcclosure(lua, function, 1);
}

void *api_new(lua_State *lua, uint32_t tag, size_t size, int user_values) {
    const Sandbox *sandbox = sandbox_of(lua);
    uint32_t *object = memset(lua_newuserdatauv(lua, size, user_values), 0, size);
    *object = tag;
    if (tag < sandbox->metatables.count && sandbox->metatables.items[tag]) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, sandbox->metatables.items[tag]);
        lua_setmetatable(lua, -2);
    }
    return object;
}

void api_add_members(lua_State *lua, const ApiType *type) {
    each_member(member, type) {
        if (member->kind == API_METHOD)
            api_push_function(lua, member->call);
        else if (member->kind == API_FIELD || member->kind == API_SIGNAL)
            ((MemberBox *)api_new(lua, TAG_MEMBER, sizeof(MemberBox), 0))->member = member;
        else
            continue;
        lua_setfield(lua, -2, member->name);
    }
}

void api_offer_names(lua_State *lua, int index, Suggestion *suggestion) {
    sandbox_charge(lua, WORK_SUGGESTION);
    lua_Integer count = order_push_keys(lua, index);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        suggestion_offer(suggestion, lua_tostring(lua, -1));
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

const char *api_missing_member_advice(lua_State *lua) {
    return sandbox_of(lua)->def.in_client ? " (in a client; guard the server's own with game.isServer)" : "";
}

/* Both have the members and the type's name as upvalues. */
static int index_object(lua_State *lua) {
    lua_pushvalue(lua, 2);
    int found = lua_rawget(lua, lua_upvalueindex(1));
    if (found == LUA_TFUNCTION) return 1;
    if (found == LUA_TUSERDATA) return ((MemberBox *)lua_touserdata(lua, -1))->member->call(lua);
    Suggestion suggestion = {.typed = api_to_text(lua, 2, NULL)};
    api_offer_names(lua, lua_upvalueindex(1), &suggestion);
    sandbox_raise(lua, "%s has no member \"%.60s\"%s%s", lua_tostring(lua, lua_upvalueindex(2)), suggestion.typed,
                  api_missing_member_advice(lua), suggestion.hint);
}

static int assign_object(lua_State *lua) {
    sandbox_raise(lua, "%s.%.60s cannot be changed", lua_tostring(lua, lua_upvalueindex(2)), api_to_text(lua, 2, NULL));
}

void api_new_metatable(lua_State *lua, const char *name) {
    lua_newtable(lua);
    lua_pushstring(lua, name);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -3, "__name");
    lua_setfield(lua, -2, "__metatable");
}

static void install_metatable(lua_State *lua, const ApiType *type) {
    api_new_metatable(lua, type->name);
    const luaL_Reg access[] = {{"__index", index_object}, {"__newindex", assign_object}, {NULL, NULL}};
    lua_newtable(lua);
    api_add_members(lua, type);
    lua_pushstring(lua, type->name);
    luaL_setfuncs(lua, access, 2);
    each_member(member, type) {
        if (member->kind != API_OPERATOR) continue;
        lua_pushcfunction(lua, member->call);
        lua_setfield(lua, -2, member->name);
    }
    Sandbox *sandbox = sandbox_of(lua);
    while (sandbox->metatables.count <= type->tag) array_push(&sandbox->metatables, 0);
    sandbox->metatables.items[type->tag] = luaL_ref(lua, LUA_REGISTRYINDEX);
}

void api_install(lua_State *lua, const ApiType *type) {
    if (type->tag != TAG_NONE) install_metatable(lua, type);
    each_member(member, type) {
        if (!member->call || (member->kind != API_FUNCTION && member->kind != API_CONSTANT)) continue;
        int top = lua_gettop(lua);
        lua_pushglobaltable(lua);
        if (strcmp(type->name, "_G") != 0) luaL_getsubtable(lua, -1, type->name);
        api_push_function(lua, member->call);
        if (member->kind == API_CONSTANT) lua_call(lua, 0, 1);
        lua_setfield(lua, -2, member->name);
        lua_settop(lua, top);
    }
}

const char *api_describe(lua_State *lua, int index) {
    if (lua_isnoneornil(lua, index)) return "nil";
    const char *name = luaL_typename(lua, index);
    if (lua_type(lua, index) == LUA_TUSERDATA && luaL_getmetafield(lua, index, "__name") == LUA_TSTRING)
        name = lua_tostring(lua, -1);
    return lua_pushfstring(lua, "a %s", name);
}

void api_refuse_argument(lua_State *lua, int index, const char *expected) {
    lua_Debug frame = {.name = NULL};
    if (lua_getstack(lua, 0, &frame)) lua_getinfo(lua, "n", &frame);
    bool method = frame.name && strcmp(frame.namewhat, "method") == 0;
    sandbox_raise(lua, "argument %d of %s: expected %s, found %s%s", index - method,
                  frame.name ? frame.name : "the function", expected, api_describe(lua, index),
                  index == 1 && frame.name && strcmp(frame.namewhat, "field") == 0 ? " (a method is called with \":\")"
                                                                                   : "");
}

double api_check_finite(lua_State *lua, int index) {
    if (lua_type(lua, index) != LUA_TNUMBER) api_refuse_argument(lua, index, "a number");
    double number = lua_tonumber(lua, index);
    luaL_argcheck(lua, isfinite(number), index, "expected a finite number, found NaN or infinity");
    return number;
}

const char *api_check_text(lua_State *lua, int index) {
    if (lua_type(lua, index) != LUA_TSTRING) api_refuse_argument(lua, index, "a string");
    size_t length;
    const char *text = lua_tolstring(lua, index, &length);
    sandbox_charge(lua, length / BYTES_PER_WORK);
    luaL_argcheck(lua, strlen(text) == length, index, "it holds a zero byte");
    return text;
}

static int find_name(const char *name, const char *const *names, Suggestion *suggestion) {
    for (int i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0) return i;
    *suggestion = (Suggestion){.typed = name};
    for (int i = 0; names[i]; i++) suggestion_offer(suggestion, names[i]);
    return -1;
}

void api_check_options(lua_State *lua, int index, const char *const *names) {
    if (lua_isnoneornil(lua, index)) return;
    if (!lua_istable(lua, index)) api_refuse_argument(lua, index, "a table of options");
    lua_Integer count = order_push_keys(lua, index);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        const char *name = api_to_text(lua, -1, NULL);
        Suggestion suggestion;
        if (find_name(name, names, &suggestion) < 0)
            sandbox_raise(lua, "there is no option \"%.60s\"%s", name, suggestion.hint);
        lua_pop(lua, 2);
    }
    lua_pop(lua, 1);
}

bool api_push_option(lua_State *lua, int index, const char *name) {
    if (!lua_istable(lua, index)) return false;
    index = lua_absindex(lua, index);
    lua_pushstring(lua, name);
    if (lua_rawget(lua, index) != LUA_TNIL) return true;
    lua_pop(lua, 1);
    return false;
}

static bool push_typed_option(lua_State *lua, int index, const char *name, int type) {
    if (!api_push_option(lua, index, name)) return false;
    if (lua_type(lua, -1) != type)
        sandbox_raise(lua, "%s: expected a %s, found %s", name, lua_typename(lua, type), api_describe(lua, -1));
    return true;
}

double api_number_option(lua_State *lua, int index, const char *name, double fallback) {
    if (!push_typed_option(lua, index, name, LUA_TNUMBER)) return fallback;
    double number = lua_tonumber(lua, -1);
    if (isnan(number)) sandbox_raise(lua, "%s: expected a number, found NaN", name);
    lua_pop(lua, 1);
    return number;
}

bool api_bool_option(lua_State *lua, int index, const char *name, bool fallback) {
    if (!push_typed_option(lua, index, name, LUA_TBOOLEAN)) return fallback;
    bool value = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return value;
}

int api_choice_option(lua_State *lua, int index, const char *name, const char *const *choices, int fallback) {
    if (!push_typed_option(lua, index, name, LUA_TSTRING)) return fallback;
    Suggestion suggestion;
    int choice = find_name(lua_tostring(lua, -1), choices, &suggestion);
    if (choice < 0) sandbox_raise(lua, "%s: there is no \"%.60s\"%s", name, suggestion.typed, suggestion.hint);
    lua_pop(lua, 1);
    return choice;
}

const char *api_to_text(lua_State *lua, int index, size_t *length) {
    index = lua_absindex(lua, index);
    if (lua_type(lua, index) < LUA_TTABLE) return luaL_tolstring(lua, index, length);
    if (luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL) {
        lua_pop(lua, 1);
        return luaL_tolstring(lua, index, length);
    }
    char text[96];
    int named = luaL_getmetafield(lua, index, "__name");
    snprintf(text, sizeof text, "%.60s: 0x%08" PRIx64,
             named == LUA_TSTRING ? lua_tostring(lua, -1) : luaL_typename(lua, index), sandbox_serial(lua, index));
    if (named != LUA_TNIL) lua_pop(lua, 1);
    lua_pushstring(lua, text);
    return lua_tolstring(lua, -1, length);
}
