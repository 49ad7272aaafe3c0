/* A value as text for a person to read. */
#include "script/sandbox/library.h"

#include <string.h>

enum { SHOWN_DEPTH = 3, SHOWN_ITEMS = 100, SHOWN_TABLE_BYTES = 8 << 10, MAX_SHOWN_BYTES = 64 << 10 };

void library_append(lua_State *lua, const char *text) {
    if (lua_rawlen(lua, -1) >= MAX_SHOWN_BYTES) return;
    size_t room = MAX_SHOWN_BYTES - lua_rawlen(lua, -1), length = strnlen(text, room);
    lua_pushlstring(lua, text, length);
    lua_pushstring(lua, length == room ? "..." : "");
    lua_concat(lua, 3);
}

static void show(lua_State *lua, int index, int depth) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    sandbox_charge(lua, WORK_THREAD);
    int top = lua_gettop(lua);
    if (!lua_istable(lua, index) || depth == SHOWN_DEPTH || luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL) {
        const char *text = api_to_text(lua, index, NULL);
        lua_pushvalue(lua, top);
        library_append(lua, text);
    } else {
        lua_Integer count = order_push_keys(lua, index);
        lua_pushvalue(lua, top);
        library_append(lua, "{");
        lua_Integer i = 1;
        for (; i <= count && i <= SHOWN_ITEMS && lua_rawlen(lua, -1) < SHOWN_TABLE_BYTES; i++) {
            library_append(lua, i > 1 ? ", " : "");
            lua_rawgeti(lua, top + 1, i);
            bool in_order = lua_isinteger(lua, -1) && lua_tointeger(lua, -1) == i;
            lua_pushvalue(lua, -1);
            lua_rawget(lua, index);
            lua_rotate(lua, top + 2, 2);
            if (!in_order) show(lua, top + 2, SHOWN_DEPTH);
            library_append(lua, in_order ? "" : " = ");
            show(lua, top + 3, depth + 1);
            lua_replace(lua, top + 2);
            lua_settop(lua, top + 2);
        }
        library_append(lua, i <= count ? ", ...}" : "}");
    }
    lua_replace(lua, top);
    lua_settop(lua, top);
}

void library_show(lua_State *lua, int index) { show(lua, index, 0); }
