#include "script/sandbox/library.h"
#include "script/sandbox/signal.h"
#include "script/sandbox/spatial.h"
#include "script/sandbox/task.h"

#include <stdarg.h>
#include <string.h>

void sandbox_push_globals(lua_State *lua) { lua_pushglobaltable(lua); }

/* A script gets its own copy of each library when it first names it, so that its edits reach no other script. */
static int inherit_global(lua_State *lua) {
    sandbox_push_globals(lua);
    lua_pushvalue(lua, 2);
    int type = lua_rawget(lua, -2);
    if (type == LUA_TNIL) return 1;
    if (type == LUA_TTABLE) {
        lua_newtable(lua);
        for (lua_pushnil(lua); lua_next(lua, -3);) {
            lua_pushvalue(lua, -2);
            lua_insert(lua, -2);
            lua_rawset(lua, -4);
        }
    }
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, -2);
    lua_rawset(lua, 1);
    return 1;
}

Sandbox *sandbox_create(const SandboxDef *def) {
    Sandbox *sandbox = memory_new(1, sizeof *sandbox);
    sandbox->def = *def;
    sandbox_add_family(sandbox);
    lua_State *lua = sandbox->main = lua_newstate(sandbox_allocate, sandbox);
    memset(lua_getextraspace(lua), 0, LUA_EXTRASPACE);
    sandbox_probe_layout(sandbox);
    library_open(lua);
    const ApiType *const types[] = {&task_api, &signal_api, &connection_api, &vector_api, &cframe_api, &color_api};
    for (size_t i = 0; i < COUNT_OF(types); i++) api_install(lua, types[i]);
    api_new_metatable(lua, "globals");
    lua_pushcfunction(lua, inherit_global);
    lua_setfield(lua, -2, "__index");
    sandbox->environment_metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
    return sandbox;
}

void sandbox_destroy(Sandbox *sandbox) {
    if (!sandbox) return;
    lua_close(sandbox->main);
    array_each(Actor *, actor, &sandbox->actors) {
        free((*actor)->name);
        free(*actor);
    }
    array_each(Family *, family, &sandbox->families) free(*family);
    array_free(&sandbox->actors);
    array_free(&sandbox->families);
    array_free(&sandbox->ended);
    array_free(&sandbox->sleepers);
    array_free(&sandbox->metatables);
    map_free(&sandbox->actor_places);
    free(sandbox);
}

/* Editors may begin a file with a byte order mark. */
static bool compile(lua_State *lua, const char *chunk, const char *source, size_t length) {
    size_t mark = length >= 3 && memcmp(source, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (length && source[0] == LUA_SIGNATURE[0]) {
        lua_pushfstring(lua, "%s:1: this is compiled Lua; only source text is run", chunk + 1);
        return false;
    }
    return luaL_loadbufferx(lua, source + mark, length - mark, chunk, "t") == LUA_OK;
}

bool sandbox_load(lua_State *lua, const char *chunk, const char *source, size_t length) {
    if (!compile(lua, chunk, source, length)) return false;
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "_G");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, sandbox_of(lua)->environment_metatable);
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, -1);
    lua_setupvalue(lua, -3, 1);
    return true;
}

bool sandbox_check_syntax(const char *chunk, const char *source, Error *err) {
    lua_State *lua = luaL_newstate();
    bool compiles = compile(lua, chunk, source, strlen(source)) || fail(err, "%s", lua_tostring(lua, -1));
    lua_close(lua);
    return compiles;
}

void sandbox_locate(lua_State *lua, char place[SANDBOX_PLACE_BYTES]) {
    lua_Debug frame;
    place[0] = 0;
    for (int level = 0; !place[0] && level < 8 && lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "Sl", &frame) && frame.currentline > 0)
            snprintf(place, SANDBOX_PLACE_BYTES, "%s:%d: ", frame.short_src, frame.currentline);
}

void sandbox_raise(lua_State *lua, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sandbox_charge(lua, WORK_THREAD);
    char place[SANDBOX_PLACE_BYTES];
    sandbox_locate(lua, place);
    lua_pushfstring(lua, "%s%s", place, text);
    lua_error(lua);
    abort();
}
