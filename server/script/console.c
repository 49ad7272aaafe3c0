/* An operator's lines of Lua. They run as one script, whose globals, threads and handlers outlast each line. */
#include "script/sandbox/library.h"
#include "script/sandbox/task.h"
#include "server/script/host.h"

#include <string.h>

enum { SHOWN_DEPTH = 3, SHOWN_ITEMS = 100, SHOWN_TABLE_BYTES = 8 << 10, MAX_SHOWN_BYTES = 64 << 10 };

static const char console_name[] = "(console)";

static void tell(Scripts *scripts, Evaluation *evaluation, ConsoleLineKind kind, const char *text) {
    array_push(&scripts->server->console.lines,
               (ConsoleLine){kind, evaluation->request, scripts_keep_for_tick(scripts, text)});
    evaluation->answered |= kind != CONSOLE_PRINT;
}

static Evaluation *find_evaluation(Scripts *scripts, const lua_State *thread) {
    array_each(Evaluation, evaluation, &scripts->server->console.running)
        if (evaluation->thread == thread && !evaluation->answered) return evaluation;
    return NULL;
}

/* Adds to the string on top of the stack. */
static void append(lua_State *lua, const char *text) {
    if (lua_rawlen(lua, -1) >= MAX_SHOWN_BYTES) return;
    size_t room = MAX_SHOWN_BYTES - lua_rawlen(lua, -1), length = strnlen(text, room);
    lua_pushlstring(lua, text, length);
    lua_pushstring(lua, length == room ? "..." : "");
    lua_concat(lua, 3);
}

/* Adds the value at `index` to the string on top of the stack: as `print` does, but with what tables hold. */
static void show(lua_State *lua, int index, int depth) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    sandbox_charge(lua, WORK_THREAD);
    int top = lua_gettop(lua);
    if (!lua_istable(lua, index) || depth == SHOWN_DEPTH || luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL) {
        const char *text = library_to_text(lua, index, NULL);
        lua_pushvalue(lua, top);
        append(lua, text);
    } else {
        lua_Integer count = order_push_keys(lua, index);
        lua_pushvalue(lua, top);
        append(lua, "{");
        lua_Integer i = 1;
        for (; i <= count && i <= SHOWN_ITEMS && lua_rawlen(lua, -1) < SHOWN_TABLE_BYTES; i++) {
            append(lua, i > 1 ? ", " : "");
            lua_rawgeti(lua, top + 1, i);
            bool in_order = lua_isinteger(lua, -1) && lua_tointeger(lua, -1) == i;
            lua_pushvalue(lua, -1);
            lua_rawget(lua, index);
            lua_rotate(lua, top + 2, 2);
            if (!in_order) show(lua, top + 2, SHOWN_DEPTH);
            append(lua, in_order ? "" : " = ");
            show(lua, top + 3, depth + 1);
            lua_replace(lua, top + 2);
            lua_settop(lua, top + 2);
        }
        append(lua, i <= count ? ", ...}" : "}");
    }
    lua_replace(lua, top);
    lua_settop(lua, top);
}

/* The stack holds the results, or the error. */
static int finish_line(lua_State *lua, int status, lua_KContext context) {
    (void)context;
    /* It raises again if the script was stopped, before any __tostring can run. */
    sandbox_charge(lua, WORK_CALL);
    int count = lua_gettop(lua);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_pushliteral(lua, "");
    for (int i = 1; i <= count; i++) {
        append(lua, i > 1 ? "\t" : "");
        show(lua, i, 0);
    }
    Evaluation *evaluation = find_evaluation(scripts_of(lua), lua);
    bool good = status == LUA_OK || status == LUA_YIELD;
    if (evaluation) tell(scripts_of(lua), evaluation, good ? CONSOLE_RESULT : CONSOLE_ERROR, lua_tostring(lua, -1));
    return 0;
}

static bool load(lua_State *lua, const char *prefix) {
    lua_settop(lua, 1);
    const char *source = lua_pushfstring(lua, "%s%s", prefix, lua_tostring(lua, 1));
    sandbox_charge(lua, 2 * lua_rawlen(lua, -1));
    return sandbox_load(lua, "=console", source, lua_rawlen(lua, -1));
}

/* An expression gives its value without `return`, as in Lua's own prompt. */
static int run_line(lua_State *lua) {
    Console *console = &scripts_of(lua)->server->console;
    bool loaded = load(lua, "return ") || load(lua, "");
    if (loaded && console->globals) lua_pop(lua, 1);
    if (loaded && !console->globals) console->globals = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_replace(lua, 1);
    lua_settop(lua, 1);
    if (!loaded) return finish_line(lua, LUA_ERRSYNTAX, 0);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, console->globals);
    lua_setupvalue(lua, 1, 1);
    return finish_line(lua, lua_pcallk(lua, 0, LUA_MULTRET, 0, 0, finish_line), 0);
}

/* After a stop it starts afresh. */
static const Actor *console_actor(Scripts *scripts) {
    Console *console = &scripts->server->console;
    Sandbox *sandbox = scripts->sandbox;
    if (sandbox_actor(sandbox, console->actor)) return sandbox_actor(sandbox, console->actor);
    if (console->globals) luaL_unref(sandbox->main, LUA_REGISTRYINDEX, console->globals);
    console->globals = 0;
    if (!console->family || console->family->stopped) console->family = sandbox_add_family(sandbox);
    const Actor *actor = sandbox_add_actor(sandbox, console->family, console_name, run_new(NO_INSTANCE));
    console->actor = actor->id;
    return actor;
}

void scripts_evaluate(Scripts *scripts, uint32_t request, const char *source) {
    lua_State *lua = scripts->sandbox->main;
    const Actor *actor = console_actor(scripts);
    lua_pushcfunction(lua, run_line);
    lua_State *thread = task_new(lua, actor);
    lua_pushvalue(lua, -1);
    int reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    array_push(&scripts->server->console.running, (Evaluation){request, thread, reference});
    lua_pushstring(lua, source);
    task_run(lua, thread, 1);
    lua_pop(lua, 1);
    scripts_settle(scripts);
}

void console_overhear(Scripts *scripts, OutputKind kind, const char *script, const char *text) {
    Evaluation *printing = kind == OUTPUT_PRINT ? find_evaluation(scripts, scripts->sandbox->thread) : NULL;
    if (printing) tell(scripts, printing, CONSOLE_PRINT, text);
    if (kind != OUTPUT_STOPPED || strcmp(script, console_name) != 0) return;
    array_each(Evaluation, evaluation, &scripts->server->console.running)
        if (!evaluation->answered) tell(scripts, evaluation, CONSOLE_ERROR, text);
}

void console_end_tick(Scripts *scripts) {
    uint32_t kept = 0;
    array_each(Evaluation, evaluation, &scripts->server->console.running) {
        if (!evaluation->answered && !thread_may_go_on(scripts, evaluation->thread))
            tell(scripts, evaluation, CONSOLE_ERROR, "it ended without a result; the log may say why");
        if (evaluation->answered)
            luaL_unref(scripts->sandbox->main, LUA_REGISTRYINDEX, evaluation->reference);
        else
            scripts->server->console.running.items[kept++] = *evaluation;
    }
    scripts->server->console.running.count = kept;
}
