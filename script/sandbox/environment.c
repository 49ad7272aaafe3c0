/* Each script's own globals, and compiling code against them. */
#include "script/sandbox/library.h"

#include <string.h>

/* Upvalues: Lua's own `load`, and the globals of the script that this one belongs to. */
static int load_text(lua_State *lua) {
    bool has_globals = !lua_isnone(lua, 4);
    const char *mode = luaL_optstring(lua, 3, "t");
    lua_settop(lua, 4);
    lua_pushstring(lua, strchr(mode, 't') ? "t" : ""); /* bytecode is not verified */
    lua_replace(lua, 3);
    if (!has_globals) lua_copy(lua, lua_upvalueindex(2), 4);
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

/* Copies what the table at `from` has and the one on top lacks. */
static void copy_missing(lua_State *lua, int from) {
    int to = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, from); lua_settop(lua, to + 1)) {
        lua_pushvalue(lua, to + 1);
        if (lua_rawget(lua, to) != LUA_TNIL) continue;
        lua_copy(lua, to + 1, -1);
        lua_insert(lua, -2);
        lua_rawset(lua, to);
    }
}

/* A script gets its own copy of each library when it first names it, so that its edits reach no other script. */
static int inherit_global(lua_State *lua) {
    lua_pushglobaltable(lua);
    lua_pushvalue(lua, 2);
    int type = lua_rawget(lua, -2);
    if (type == LUA_TNIL) return 1;
    if (type == LUA_TTABLE) {
        lua_newtable(lua);
        copy_missing(lua, lua_gettop(lua) - 1);
    } else if (strcmp(lua_tostring(lua, 2), "load") == 0) {
        lua_pushvalue(lua, 1);
        lua_pushcclosure(lua, load_text, 2);
    }
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, 1);
    return 1;
}

void sandbox_push_own_globals(lua_State *lua) {
    const Sandbox *sandbox = sandbox_of(lua);
    if (sandbox->actor->globals == LUA_NOREF) {
        lua_newtable(lua);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, -2, "_G");
        lua_rawgeti(lua, LUA_REGISTRYINDEX, sandbox->environment_metatable);
        lua_setmetatable(lua, -2);
        sandbox->actor->globals = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, sandbox->actor->globals);
}

/* Pushes two values, and is true if the upper is the actor's own copy of `string`. */
static bool push_own_strings(lua_State *lua, const Actor *actor) {
    if (!actor || actor->globals == LUA_NOREF) return false;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, actor->globals);
    lua_pushliteral(lua, "string");
    return lua_rawget(lua, -2) == LUA_TTABLE;
}

/* For a method that is not one of Lua's own. */
static int find_added_method(lua_State *lua) {
    if (!push_own_strings(lua, sandbox_of(lua)->actor)) return 0;
    lua_pushvalue(lua, 2);
    lua_rawget(lua, -2);
    return 1;
}

void sandbox_import_string_methods(lua_State *lua, const Actor *module) {
    int top = lua_gettop(lua);
    if (push_own_strings(lua, module)) {
        sandbox_push_own_globals(lua);
        if (lua_getfield(lua, -1, "string") == LUA_TTABLE) {
            next_unwatch(lua, -1);
            copy_missing(lua, top + 2);
        }
    }
    lua_settop(lua, top);
}

void environment_open(Sandbox *sandbox) {
    lua_State *lua = sandbox->main;
    lua_getglobal(lua, "string");
    lua_newtable(lua);
    lua_pushcfunction(lua, find_added_method);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);

    api_new_metatable(lua, "globals");
    lua_pushcfunction(lua, inherit_global);
    lua_setfield(lua, -2, "__index");
    sandbox->environment_metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
}

/* It skips a byte order mark and a "#!" line, as Lua does in a file. */
static bool compile(lua_State *lua, const char *chunk, const char *source, size_t length) {
    size_t skipped = length >= 3 && memcmp(source, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (length && source[0] == LUA_SIGNATURE[0]) {
        lua_pushfstring(lua, "%s:1: this is compiled Lua; only source text is run", chunk + 1);
        return false;
    }
    if (source[skipped] == '#') skipped += strcspn(source + skipped, "\r\n");
    return luaL_loadbufferx(lua, source + skipped, length - skipped, chunk, "t") == LUA_OK;
}

bool sandbox_load(lua_State *lua, const char *chunk, const char *source, size_t length) {
    if (!compile(lua, chunk, source, length)) return false;
    sandbox_push_own_globals(lua);
    lua_setupvalue(lua, -2, 1);
    return true;
}

bool sandbox_check_syntax(const char *chunk, const char *source, Error *err) {
    lua_State *lua = luaL_newstate();
    bool compiles = compile(lua, chunk, source, strlen(source)) || fail(err, "%s", lua_tostring(lua, -1));
    lua_close(lua);
    return compiles;
}
