#include "script/sandbox/library.h"

#include "script/sandbox/task.h"

#include <inttypes.h>
#include <lualib.h>
#include <string.h>

/* Output is priced by more than its time, since the log has to take it. */
enum { WORK_PRINTED_BYTE = 8 };

static int to_string(lua_State *lua) {
    luaL_checkany(lua, 1);
    api_to_text(lua, 1, NULL);
    return 1;
}

static int write_line(lua_State *lua, OutputKind kind) {
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count && luaL_bufflen(&line) <= SANDBOX_MAX_LINE_BYTES; i++) {
        if (i > 1 && kind == OUTPUT_PRINT) luaL_addchar(&line, '\t');
        api_to_text(lua, i, NULL);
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
    sandbox->def.output(sandbox->def.context, kind, sandbox->actor->name, lua_tostring(lua, -1));
    return 0;
}

static int print(lua_State *lua) { return write_line(lua, OUTPUT_PRINT); }

/* Warnings are always on, so Lua's control messages, such as "@on", do nothing. */
static int warn(lua_State *lua) {
    bool control = lua_gettop(lua) == 1 && lua_type(lua, 1) == LUA_TSTRING && lua_tostring(lua, 1)[0] == '@';
    return control ? 0 : write_line(lua, OUTPUT_WARNING);
}

/* The wrappers below hold the stock function as their upvalue. */
static int call_stock(lua_State *lua) { return lua_tocfunction(lua, lua_upvalueindex(1))(lua); }

static int set_metatable(lua_State *lua) {
    if (api_push_option(lua, 2, "__gc")) sandbox_raise(lua, "__gc is not allowed: nothing could stop a finalizer");
    if (lua_istable(lua, 2)) collector_note_metatable(lua, 2);
    return call_stock(lua);
}

/* For getmetatable and rawset. */
static int call_unwatched(lua_State *lua) {
    if (lua_istable(lua, 1)) next_unwatch(lua, 1);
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
    lua_pushvalue(lua, 2);
    lua_pushcclosure(lua, guard_handler, 1);
    lua_replace(lua, 2);
    return call_stock(lua);
}

/* The stock function would count up to any number, adding nothing each time. */
static int repeat_string(lua_State *lua) {
    size_t length, gap = 0;
    luaL_checklstring(lua, 1, &length);
    luaL_optlstring(lua, 3, "", &gap);
    lua_Integer count = luaL_checkinteger(lua, 2);
    if (count <= 0 || length + gap == 0) {
        lua_pushliteral(lua, "");
        return 1;
    }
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
        sandbox_charge(lua, WORK_CALL);
        if (conversion == 'p') sandbox_raise(lua, "%%p is not allowed: addresses would make runs differ");
        if (++argument > lua_gettop(lua) || conversion != 's') continue;
        api_to_text(lua, argument, NULL);
        lua_replace(lua, argument);
    }
    return call_stock(lua);
}

/* Only where a caller is, which a traceback shows too. Classes of errors ask for that. */
static int get_place(lua_State *lua) {
    lua_Integer level = luaL_checkinteger(lua, 1);
    lua_Debug frame;
    if (level < 0 || level > LUAI_MAXSTACK) return 0;
    sandbox_charge(lua, WORK_THREAD + (uint64_t)level);
    if (!lua_getstack(lua, (int)level, &frame) || !lua_getinfo(lua, "Sl", &frame)) return lua_pushnil(lua), 1;
    lua_newtable(lua);
    lua_pushstring(lua, frame.short_src);
    lua_setfield(lua, -2, "short_src");
    lua_pushfstring(lua, "@%s", frame.short_src);
    lua_setfield(lua, -2, "source");
    lua_pushinteger(lua, frame.currentline);
    lua_setfield(lua, -2, "currentline");
    return 1;
}

/* The other functions of `debug` reach past the sandbox. */
static int open_debug(lua_State *lua) {
    lua_newtable(lua);
    lua_pushcfunction(lua, get_place);
    lua_setfield(lua, -2, "getinfo");
    luaopen_debug(lua);
    lua_getfield(lua, -1, "traceback");
    lua_setfield(lua, -3, "traceback");
    lua_pop(lua, 1);
    return 1;
}

static const luaL_Reg base_wrappers[] = {
    {"tostring", to_string},
    {"print", print},
    {"warn", warn},
    {"xpcall", call_with_handler},
    {"setmetatable", set_metatable},
    {"getmetatable", call_unwatched},
    {"rawset", call_unwatched},
    {"pairs", order_pairs},
    {"next", order_next},
    {NULL, NULL},
};
static const luaL_Reg string_wrappers[] = {{"format", format_string}, {"rep", repeat_string}, {NULL, NULL}};

/* In the table on top of the stack. */
static void replace_functions(lua_State *lua, const luaL_Reg *functions) {
    for (; functions && functions->name; functions++) {
        lua_getfield(lua, -1, functions->name);
        lua_pushcclosure(lua, functions->func, 1);
        lua_setfield(lua, -2, functions->name);
    }
}

/* Gives each bare C function in the table on top a serial, so that it has its place as a key. */
static void box_functions(lua_State *lua) {
    lua_Integer count = order_push_keys(lua, -1);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, -4) == LUA_TFUNCTION && !sandbox_serial(lua, -1))
            lua_pushcclosure(lua, lua_tocfunction(lua, -1), 1);
        lua_rawset(lua, -4);
    }
    lua_pop(lua, 1);
}

static void open_library(lua_State *lua, const char *name, lua_CFunction open, const luaL_Reg *replacements) {
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    replace_functions(lua, replacements);
    box_functions(lua);
    lua_pushvalue(lua, -1);
    lua_setglobal(lua, name);
}

static void remove_field(lua_State *lua, const char *name) {
    lua_pushnil(lua);
    lua_setfield(lua, -2, name);
}

void library_open(lua_State *lua) {
    open_library(lua, "_G", luaopen_base, base_wrappers);
    const char *const unsafe[] = {"_G", "collectgarbage", "dofile", "loadfile"};
    for (size_t i = 0; i < COUNT_OF(unsafe); i++) remove_field(lua, unsafe[i]);
    open_library(lua, "string", luaopen_string, string_wrappers);
    replace_functions(lua, pattern_functions);
    remove_field(lua, "dump");
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushliteral(lua, "string");
    lua_setfield(lua, -2, "__metatable");
    open_library(lua, "utf8", luaopen_utf8, NULL);
    open_library(lua, "debug", open_debug, NULL);
    open_library(lua, "table", luaopen_table, table_functions);
    open_library(lua, "math", luaopen_math, math_functions);
    open_library(lua, "coroutine", luaopen_coroutine, coroutine_functions);
    api_install(lua, &math_api);
    lua_settop(lua, 0);
}
