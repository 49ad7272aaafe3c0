/* An operator's lines of Lua. They run as one script, whose globals, threads and handlers outlast each line. */
#include "script/sandbox/library.h"
#include "script/sandbox/task.h"
#include "server/script/host.h"

#include <string.h>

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

/* The stack holds the results, or the error. */
static int finish_line(lua_State *lua, int status, lua_KContext context) {
    (void)context;
    /* It raises again if the script was stopped, before any __tostring can run. */
    sandbox_charge(lua, WORK_CALL);
    int count = lua_gettop(lua);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_pushliteral(lua, "");
    for (int i = 1; i <= count; i++) {
        library_append(lua, i > 1 ? "\t" : "");
        library_show(lua, i);
    }
    Evaluation *evaluation = find_evaluation(scripts_of(lua), lua);
    bool good = status == LUA_OK || status == LUA_YIELD;
    if (evaluation) tell(scripts_of(lua), evaluation, good ? CONSOLE_RESULT : CONSOLE_ERROR, lua_tostring(lua, -1));
    return 0;
}

static bool load(lua_State *lua, const char *prefix) {
    lua_settop(lua, 1);
    const char *source = lua_pushfstring(lua, "%s%s", prefix, lua_tostring(lua, 1));
    return sandbox_load(lua, "=console", source, lua_rawlen(lua, -1));
}

/* An expression gives its value without `return`, as in Lua's own prompt. */
static int run_line(lua_State *lua) {
    bool loaded = load(lua, "return ") || load(lua, "");
    lua_replace(lua, 1);
    lua_settop(lua, 1);
    if (!loaded) return finish_line(lua, LUA_ERRSYNTAX, 0);
    return finish_line(lua, lua_pcallk(lua, 0, LUA_MULTRET, 0, 0, finish_line), 0);
}

/* After a stop it starts afresh. */
static const Actor *console_actor(Scripts *scripts) {
    Console *console = &scripts->server->console;
    Sandbox *sandbox = scripts->sandbox;
    if (sandbox_actor(sandbox, console->actor)) return sandbox_actor(sandbox, console->actor);
    if (!console->group || console->group->stopped) console->group = sandbox_add_group(sandbox);
    const Actor *actor = sandbox_add_actor(sandbox, console->group, console_name, run_new(NO_INSTANCE));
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
    runtime_settle(scripts);
}

void console_overhear(Scripts *scripts, OutputKind kind, const char *script, const char *text) {
    Evaluation *printing = kind <= OUTPUT_WARNING ? find_evaluation(scripts, scripts->sandbox->thread) : NULL;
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
