/* Resuming and closing threads, for the scheduler and for `coroutine`. */
#include "script/sandbox/library.h"
#include "script/sandbox/task.h"

#include <string.h>

/* Closing a thread restarts Lua's count of C calls, so few closes may nest. */
enum { NESTING_OF_CLOSE = 16, WORK_RESUME = 100, WORK_TRACEBACK = 5 * WORK_LINE };
/* Lua's stack holds a million values and a call has at most 255, so it overflows deeper than this. */
enum { OVERFLOW_DEPTH = 3000 };

lua_State *task_new(lua_State *lua, const Actor *actor) {
    lua_State *thread = lua_newthread(lua);
    *task_state(thread) = (ThreadState){actor->id};
    sandbox_watch(thread);
    lua_insert(lua, -2);
    lua_xmove(lua, thread, 1);
    return thread;
}

const char *task_status(lua_State *lua, lua_State *thread) {
    lua_Debug frame;
    if (thread == lua) return "running";
    if (lua_status(thread) == LUA_OK && lua_getstack(thread, 0, &frame)) return "normal";
    if (task_state(thread)->ticket == TICKET_DEAD) return "dead";
    return lua_status(thread) == LUA_YIELD || (lua_status(thread) == LUA_OK && lua_gettop(thread)) ? "suspended"
                                                                                                   : "dead";
}

bool task_has_returned(lua_State *thread) {
    return task_state(thread)->ticket != TICKET_DEAD && lua_status(thread) == LUA_OK && !lua_gettop(thread);
}

static bool is_suspended(lua_State *lua, lua_State *thread) { return task_status(lua, thread)[0] == 's'; }

static void void_ticket(lua_State *lua, lua_State *thread) {
    ThreadState *state = task_state(thread);
    const Actor *actor = state->ticket ? sandbox_actor(sandbox_of(lua), state->actor) : NULL;
    if (actor && actor->sleepers != LUA_NOREF) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, actor->sleepers);
        lua_pushnil(lua);
        lua_rawseti(lua, -2, state->ticket);
        lua_pop(lua, 1);
    }
    state->ticket = 0;
}

static void check_room(lua_State *lua, lua_State *thread, int count, uint32_t nesting) {
    if (sandbox_of(lua)->nesting + nesting > SANDBOX_MAX_NESTING)
        sandbox_raise(lua, "threads and signals nest at most %d deep", SANDBOX_MAX_NESTING);
    if (!lua_checkstack(thread, count)) sandbox_raise(lua, "too many arguments to resume");
}

static int resume(lua_State *lua, lua_State *thread, int count, int *results) {
    Sandbox *sandbox = sandbox_of(lua);
    lua_State *outer = sandbox->thread;
    void_ticket(lua, thread);
    lua_xmove(lua, thread, count);
    sandbox->thread = thread;
    sandbox->nesting++;
    int status = lua_resume(thread, lua, count, results);
    sandbox->nesting--;
    sandbox->thread = outer;
    /* Lua leaves counting off in a thread that was stopped, so none of it may run again, not even __close. */
    if (sandbox->actor->state != ACTOR_LIVE) task_state(thread)->ticket = TICKET_DEAD;
    return status;
}

/* Runs its pending __close handlers. An error is left on the thread. */
static int close_thread(lua_State *lua, lua_State *thread) {
    Sandbox *sandbox = sandbox_of(lua);
    if (task_state(thread)->ticket == TICKET_DEAD) return LUA_OK;
    void_ticket(lua, thread);
    task_state(thread)->ticket = TICKET_DEAD;
    if (sandbox->nesting + NESTING_OF_CLOSE > SANDBOX_MAX_NESTING) return LUA_OK;
    lua_State *outer = sandbox->thread;
    sandbox->thread = thread;
    sandbox->nesting += NESTING_OF_CLOSE;
    int status = lua_resetthread(thread);
    sandbox->nesting -= NESTING_OF_CLOSE;
    sandbox->thread = outer;
    return status;
}

static int describe_error(lua_State *lua) {
    if (!lua_istable(lua, 1)) {
        api_to_text(lua, 1, NULL);
        return 1;
    }
    lua_pushliteral(lua, "");
    library_show(lua, 1);
    return 1;
}

/* An error's __tostring is script code too, so it gets a counted thread. */
static void report_error(lua_State *lua, lua_State *thread) {
    Sandbox *sandbox = sandbox_of(lua);
    Actor *actor = sandbox->actor;
    lua_pushcfunction(lua, describe_error);
    lua_State *describer = task_new(lua, actor);
    lua_xmove(thread, lua, 1);
    int results;
    bool described = resume(lua, describer, 1, &results) == LUA_OK;
    char message[SANDBOX_MAX_LINE_BYTES / 2];
    snprintf(message, sizeof message, "%s", described ? lua_tostring(describer, -1) : "an error that cannot be shown");
    luaL_traceback(lua, thread, message, 0);
    sandbox_spend(sandbox, WORK_TRACEBACK + lua_rawlen(lua, -1));
    sandbox->def.output(sandbox->def.context, OUTPUT_ERROR, actor->name, lua_tostring(lua, -1));
    lua_pop(lua, 2);
    /* It takes a tick's time to get there, and a handler would do so again at each call. */
    bool overflowed = strstr(message, "stack overflow") && lua_getstack(thread, OVERFLOW_DEPTH, &(lua_Debug){0});
    lua_pushnil(lua);
    lua_xmove(lua, thread, 1);
    close_thread(lua, thread);
    if (overflowed) sandbox_end_actor(sandbox, actor, ACTOR_OVER_STACK);
}

static int check_limits(lua_State *lua) {
    sandbox_charge(lua, WORK_THREAD);
    return 0;
}

/* For a thread too short to meet the hook. */
static bool may_run(lua_State *lua) {
    if (sandbox_spend(sandbox_of(lua), WORK_THREAD)) return true;
    lua_pushcfunction(lua, check_limits);
    if (lua_pcall(lua, 0, 0, 0) == LUA_OK) return true;
    lua_pop(lua, 1);
    return false;
}

void task_run(lua_State *lua, lua_State *thread, int count) {
    Sandbox *sandbox = sandbox_of(lua);
    Actor *caller = sandbox->actor, *actor = sandbox_actor(sandbox, task_state(thread)->actor);
    int top = lua_gettop(lua) - count, results = 0;
    if (!actor || !is_suspended(lua, thread)) {
        lua_settop(lua, top);
        return;
    }
    check_room(lua, thread, count, 1);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    uint64_t work_before = actor->work;
    uint32_t ms_before = actor->group->ms;
    sandbox_switch_actor(sandbox, actor);
    actor->running++;
    RunTimer timer = sandbox->costs ? script_costs_begin(sandbox->costs, thread, actor->name) : (RunTimer){0};
    int status = may_run(lua) ? resume(lua, thread, count, &results) : LUA_OK;
    if (status == LUA_OK || status == LUA_YIELD)
        lua_pop(thread, results);
    else if (actor->state == ACTOR_LIVE)
        report_error(lua, thread);
    if (sandbox->costs) script_costs_end(sandbox->costs, timer, actor->name);
    sandbox_checkpoint(sandbox);
    sandbox_switch_actor(sandbox, caller);
    if (!--actor->running && actor->dismissed) sandbox_end_actor(sandbox, actor, ACTOR_ENDED);
    lua_settop(lua, top);
    collector_step(lua);
    /* Whoever sets off another script's handler pays for it, unless the handler itself ran away. */
    bool other_pays = caller ? caller != actor : sandbox->host_pays;
    uint64_t owed = other_pays && actor->state == ACTOR_LIVE ? actor->work - work_before : 0;
    actor->work -= owed;
    actor->group->work -= owed;
    uint32_t owed_ms = other_pays && actor->state == ACTOR_LIVE ? actor->group->ms - ms_before : 0;
    if (owed_ms) {
        actor->group->ms -= owed_ms;
        sandbox_add_time(sandbox, owed_ms);
    }
    sandbox_charge(lua, owed);
}

/* ---- coroutine ---- */

static lua_State *check_thread(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTHREAD);
    return lua_tothread(lua, 1);
}

static int create(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    sandbox_charge(lua, WORK_THREAD);
    lua_settop(lua, 1);
    task_new(lua, sandbox_of(lua)->actor);
    return 1;
}

/* Replaces the `count` values on top with the results and returns their number; or pushes an error and returns -1. */
static int resume_for_results(lua_State *lua, lua_State *thread, int count) {
    if (!is_suspended(lua, thread)) {
        lua_pushfstring(lua, "cannot resume %s coroutine",
                        task_status(lua, thread)[0] == 'd' ? "dead" : "non-suspended");
        return -1;
    }
    sandbox_charge(lua, WORK_RESUME + (uint64_t)count);
    check_room(lua, thread, count, 1);
    int results, status = resume(lua, thread, count, &results);
    bool failed = status != LUA_OK && status != LUA_YIELD;
    if (failed) results = 1;
    if (!lua_checkstack(lua, results + 2)) {
        lua_pop(thread, results);
        sandbox_raise(lua, "too many results to resume");
    }
    lua_xmove(thread, lua, results);
    sandbox_charge(lua, (uint64_t)results);
    return failed ? -1 : results;
}

static int resume_coroutine(lua_State *lua) {
    lua_State *thread = check_thread(lua);
    int results = resume_for_results(lua, thread, lua_gettop(lua) - 1), count = results < 0 ? 1 : results;
    lua_pushboolean(lua, results >= 0);
    lua_insert(lua, -count - 1);
    return count + 1;
}

static int call_wrapped(lua_State *lua) {
    lua_State *thread = lua_tothread(lua, lua_upvalueindex(1));
    int results = resume_for_results(lua, thread, lua_gettop(lua));
    if (results >= 0) return results;
    if (lua_status(thread) > LUA_YIELD && close_thread(lua, thread) != LUA_OK) lua_xmove(thread, lua, 1);
    return lua_error(lua);
}

static int wrap(lua_State *lua) {
    create(lua);
    lua_pushcclosure(lua, call_wrapped, 1);
    return 1;
}

static int status(lua_State *lua) {
    lua_pushstring(lua, task_status(lua, check_thread(lua)));
    return 1;
}

static int close_coroutine(lua_State *lua) {
    lua_State *thread = check_thread(lua);
    const char *state = task_status(lua, thread);
    if (state[0] != 's' && state[0] != 'd') sandbox_raise(lua, "cannot close a %s coroutine", state);
    bool clean = close_thread(lua, thread) == LUA_OK;
    lua_pushboolean(lua, clean);
    if (!clean) lua_xmove(thread, lua, 1);
    sandbox_charge(lua, WORK_RESUME);
    return clean ? 1 : 2;
}

const luaL_Reg coroutine_functions[] = {
    {"create", create}, {"resume", resume_coroutine}, {"wrap", wrap},
    {"status", status}, {"close", close_coroutine},   {NULL, NULL},
};
