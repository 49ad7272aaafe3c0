#include "script/sandbox/library.h"

#include "script/sandbox/task.h"

#include <inttypes.h>
#include <lualib.h>
#include <math.h>
#include <string.h>

enum { SCANNED_BYTES_PER_WORK = 4, WORK_FORMATTED_VALUE = 40, WORK_ERROR = 100, WORK_PRINTED_BYTE = 8 };

const char *library_to_text(lua_State *lua, int index, size_t *length) {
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

static int to_string(lua_State *lua) {
    luaL_checkany(lua, 1);
    sandbox_charge(lua, WORK_FORMATTED_VALUE);
    library_to_text(lua, 1, NULL);
    return 1;
}

static int print(lua_State *lua) {
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count && luaL_bufflen(&line) <= SANDBOX_MAX_LINE_BYTES; i++) {
        if (i > 1) luaL_addchar(&line, '\t');
        library_to_text(lua, i, NULL);
        luaL_addvalue(&line);
    }
    sandbox_charge(lua, WORK_LINE + WORK_PRINTED_BYTE * luaL_bufflen(&line));
    if (luaL_bufflen(&line) > SANDBOX_MAX_LINE_BYTES) {
        luaL_buffsub(&line, luaL_bufflen(&line) - SANDBOX_MAX_LINE_BYTES + 3);
        luaL_addstring(&line, "...");
    }
    for (size_t i = 0; i < luaL_bufflen(&line); i++)
        if (!luaL_buffaddr(&line)[i]) luaL_buffaddr(&line)[i] = '?';
    luaL_pushresult(&line);
    const Sandbox *sandbox = sandbox_of(lua);
    sandbox->def.output(sandbox->def.context, OUTPUT_PRINT, sandbox->actor->name, lua_tostring(lua, -1));
    return 0;
}

/* The wrappers below hold the stock function as their upvalue. */
static int call_stock(lua_State *lua) { return lua_tocfunction(lua, lua_upvalueindex(1))(lua); }

static int pay_for_results(lua_State *lua) {
    int results = call_stock(lua);
    sandbox_charge(lua, (uint64_t)results);
    return results;
}

static int pay_for_arguments(lua_State *lua) {
    uint64_t work = WORK_CALL;
    for (int i = lua_gettop(lua); i > 0; i--)
        work += lua_type(lua, i) == LUA_TSTRING ? 1 + lua_rawlen(lua, i) / SCANNED_BYTES_PER_WORK : 1;
    sandbox_charge(lua, work);
    return pay_for_results(lua);
}

static int pay_for_error(lua_State *lua) {
    lua_Integer level = lua_isinteger(lua, 2) ? lua_tointeger(lua, 2) : 1;
    sandbox_charge(lua, WORK_ERROR + (level > 0 ? (uint64_t)level : 0));
    return call_stock(lua);
}

static int set_metatable(lua_State *lua) {
    if (api_push_option(lua, 2, "__gc")) sandbox_raise(lua, "__gc is not allowed: nothing could stop a finalizer");
    if (api_push_option(lua, 2, "__mode"))
        sandbox_raise(lua, "__mode is not allowed: weak tables would make runs differ");
    return call_stock(lua);
}

/* Lua counts no instructions in a handler of the error that stops a script, so that error skips it. */
static int guard_handler(lua_State *lua) {
    if (sandbox_of(lua)->actor->state != ACTOR_LIVE) return 1;
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, 1);
    return 1;
}

static int call_with_handler(lua_State *lua) {
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    sandbox_charge(lua, WORK_CALL);
    lua_pushvalue(lua, 2);
    lua_pushcclosure(lua, guard_handler, 1);
    lua_replace(lua, 2);
    return call_stock(lua);
}

static int call_protected(lua_State *lua) {
    sandbox_charge(lua, WORK_CALL);
    return call_stock(lua);
}

static int repeat_string(lua_State *lua) {
    size_t length, gap = 0;
    luaL_checklstring(lua, 1, &length);
    luaL_optlstring(lua, 3, "", &gap);
    lua_Integer count = luaL_checkinteger(lua, 2);
    if (count <= 0 || length + gap == 0) {
        lua_pushliteral(lua, "");
        return 1;
    }
    sandbox_charge(lua, (uint64_t)count / 2);
    return call_stock(lua);
}

static int format_string(lua_State *lua) {
    size_t length;
    const char *format = luaL_checklstring(lua, 1, &length), *end = format + length;
    int argument = 1;
    while (format < end && (format = memchr(format, '%', (size_t)(end - format)))) {
        format += 1 + strspn(format + 1, "-+ #0123456789.");
        char conversion = *format++;
        if (conversion == '%') continue;
        sandbox_charge(lua, WORK_FORMATTED_VALUE);
        if (conversion == 'p') sandbox_raise(lua, "%%p is not allowed: addresses would make runs differ");
        if (++argument > lua_gettop(lua)) continue;
        if (lua_type(lua, argument) == LUA_TNUMBER && fabs(lua_tonumber(lua, argument)) > 1e20)
            sandbox_charge(lua, WORK_LINE); /* %f works out every digit */
        if (conversion != 's') continue;
        library_to_text(lua, argument, NULL);
        lua_replace(lua, argument);
    }
    return pay_for_arguments(lua);
}

/* The stock iterator skips any number of stray continuation bytes in one call. */
static int iterate_code_points(lua_State *lua) {
    lua_Integer from = lua_tointeger(lua, 2);
    int results = call_stock(lua);
    lua_Integer to = results ? lua_tointeger(lua, -results) : (lua_Integer)lua_rawlen(lua, 1);
    sandbox_charge(lua, from >= 0 && to > from ? (uint64_t)(to - from) : 1);
    return results;
}

static int code_points(lua_State *lua) {
    int results = call_stock(lua);
    lua_pushvalue(lua, -results);
    lua_pushcclosure(lua, iterate_code_points, 1);
    lua_replace(lua, -results - 1);
    return results;
}

static const luaL_Reg base_wrappers[] = {
    {"tostring", to_string},         {"print", print},
    {"tonumber", pay_for_arguments}, {"error", pay_for_error},
    {"pcall", call_protected},       {"xpcall", call_with_handler},
    {"setmetatable", set_metatable}, {NULL, NULL},
};
static const luaL_Reg string_wrappers[] = {
    {"byte", pay_for_results},     {"char", pay_for_arguments},
    {"format", format_string},     {"rep", repeat_string},
    {"lower", pay_for_arguments},  {"upper", pay_for_arguments},
    {"pack", pay_for_arguments},   {"packsize", pay_for_arguments},
    {"unpack", pay_for_arguments}, {NULL, NULL},
};
static const luaL_Reg utf8_wrappers[] = {
    {"char", pay_for_arguments},   {"codepoint", pay_for_results}, {"len", pay_for_arguments},
    {"offset", pay_for_arguments}, {"codes", code_points},         {NULL, NULL},
};

/* In the table on top of the stack. */
static void replace_functions(lua_State *lua, const luaL_Reg *functions) {
    for (; functions->name; functions++) {
        lua_getfield(lua, -1, functions->name);
        lua_pushcclosure(lua, functions->func, 1);
        lua_setfield(lua, -2, functions->name);
    }
}

/* Gives each bare C function in the table on top a serial, so that it has its place as a key. */
static void box_functions(lua_State *lua, lua_CFunction wrapper) {
    lua_Integer count = order_push_keys(lua, -1);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, -4) == LUA_TFUNCTION && !sandbox_serial(lua, -1))
            lua_pushcclosure(lua, wrapper ? wrapper : lua_tocfunction(lua, -1), 1);
        lua_rawset(lua, -4);
    }
    lua_pop(lua, 1);
}

static void open_library(lua_State *lua, const char *name, lua_CFunction open, const luaL_Reg *replacements) {
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    replace_functions(lua, replacements);
    box_functions(lua, NULL);
    lua_pushvalue(lua, -1);
    lua_setglobal(lua, name);
}

static void remove_field(lua_State *lua, const char *name) {
    lua_pushnil(lua);
    lua_setfield(lua, -2, name);
}

void library_open(lua_State *lua) {
    open_library(lua, "_G", luaopen_base, base_wrappers);
    replace_functions(lua, order_functions);
    const char *const unsafe[] = {"_G", "collectgarbage", "dofile", "load", "loadfile", "warn"};
    for (size_t i = 0; i < COUNT_OF(unsafe); i++) remove_field(lua, unsafe[i]);
    open_library(lua, "string", luaopen_string, string_wrappers);
    replace_functions(lua, pattern_functions);
    remove_field(lua, "dump");
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    box_functions(lua, pay_for_arguments); /* arithmetic on strings reads all of them */
    lua_pushliteral(lua, "string");
    lua_setfield(lua, -2, "__metatable");
    open_library(lua, "utf8", luaopen_utf8, utf8_wrappers);
    open_library(lua, "table", luaopen_table, table_functions);
    open_library(lua, "math", luaopen_math, math_functions);
    open_library(lua, "coroutine", luaopen_coroutine, coroutine_functions);
    api_install(lua, &math_api);
    lua_settop(lua, 0);
}
