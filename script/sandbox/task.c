/* The `task` library. A sleeping thread is held by its actor's table, under its ticket, so it ends with the actor. */
#include "script/sandbox/task.h"

#include <math.h>

#define LONGEST_WAIT_TICKS 1e15

static bool wakes_before(Sleeper a, Sleeper b) { return a.due != b.due ? a.due < b.due : a.order < b.order; }

static void add_sleeper(Sandbox *sandbox, Sleeper sleeper) {
    array_push(&sandbox->sleepers, sleeper);
    Sleeper *heap = sandbox->sleepers.items;
    uint32_t at = sandbox->sleepers.count - 1;
    for (; at && wakes_before(sleeper, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = sleeper;
}

static Sleeper take_sleeper(Sandbox *sandbox) {
    Sleeper *heap = sandbox->sleepers.items, first = heap[0], moved = array_pop(&sandbox->sleepers);
    uint32_t at = 0, count = sandbox->sleepers.count;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && wakes_before(heap[child + 1], heap[child])) child++;
        if (!wakes_before(heap[child], moved)) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return first;
}

/* Pushes its thread, unless it was cancelled. */
static bool push_sleeper(lua_State *lua, Sleeper sleeper) {
    const Actor *actor = sandbox_actor(sandbox_of(lua), sleeper.actor);
    if (!actor) return false;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, actor->sleepers);
    bool held = lua_rawgeti(lua, -1, sleeper.ticket) == LUA_TTHREAD;
    if (held) lua_insert(lua, -2);
    lua_pop(lua, held ? 1 : 2);
    return held;
}

static void drop_cancelled_sleepers(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    uint32_t count = sandbox->sleepers.count;
    sandbox->sleepers.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!push_sleeper(lua, sandbox->sleepers.items[i])) continue;
        lua_pop(lua, 1);
        add_sleeper(sandbox, sandbox->sleepers.items[i]);
    }
    sandbox->tidy_at = 2 * sandbox->sleepers.count + 1024;
}

/* Pushes the table of the thread's actor, and takes the thread out of it. */
static Actor *push_sleepers_without(lua_State *lua, lua_State *thread) {
    Actor *actor = sandbox_actor(sandbox_of(lua), task_state(thread)->actor);
    if (!actor) return NULL;
    if (actor->sleepers == LUA_NOREF) {
        lua_newtable(lua);
        actor->sleepers = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, actor->sleepers);
    lua_pushnil(lua);
    lua_rawseti(lua, -2, task_state(thread)->ticket);
    return actor;
}

static uint32_t give_ticket(Sandbox *sandbox, lua_State *thread) {
    ThreadState *state = task_state(thread);
    if (state->ticket != TICKET_DEAD) state->ticket = 1 + (uint32_t)(sandbox->last_ticket++ % (TICKET_DEAD - 1));
    return state->ticket;
}

/* This and the next are of the thread on top of the stack, which stays there. */
static ParkedThread park(lua_State *lua) {
    lua_State *thread = lua_tothread(lua, -1);
    const Actor *actor = push_sleepers_without(lua, thread);
    if (!actor) return (ParkedThread){0};
    uint32_t ticket = give_ticket(sandbox_of(lua), thread);
    lua_pushvalue(lua, -2);
    lua_rawseti(lua, -2, ticket);
    lua_pop(lua, 1);
    return (ParkedThread){actor->id, ticket};
}

static void schedule(lua_State *lua, uint64_t ticks) {
    Sandbox *sandbox = sandbox_of(lua);
    ParkedThread parked = park(lua);
    if (!parked.actor) return;
    if (sandbox->sleepers.count >= sandbox->tidy_at) drop_cancelled_sleepers(lua);
    add_sleeper(sandbox, (Sleeper){sandbox->tick + ticks, sandbox->last_ticket, parked.actor, parked.ticket});
}

void task_wake_due(Sandbox *sandbox) {
    lua_State *lua = sandbox->main;
    while (sandbox->sleepers.count && sandbox->sleepers.items[0].due <= sandbox->tick) {
        if (!push_sleeper(lua, take_sleeper(sandbox))) continue;
        task_run(lua, lua_tothread(lua, -1), 0);
        lua_pop(lua, 1);
    }
}

void task_cancel_all(Sandbox *sandbox) {
    if (!sandbox->sleepers.count) return;
    sandbox->sleepers.count = 0;
    array_each(Actor *, actor, &sandbox->actors) {
        luaL_unref(sandbox->main, LUA_REGISTRYINDEX, (*actor)->sleepers);
        (*actor)->sleepers = LUA_NOREF;
    }
}

uint32_t task_begin_wait(lua_State *lua) {
    if (!lua_isyieldable(lua)) sandbox_raise(lua, "a script cannot wait here, inside a function that C called");
    sandbox_charge(lua, WORK_CALL);
    return give_ticket(sandbox_of(lua), lua);
}

ParkedThread task_park(lua_State *lua) {
    task_begin_wait(lua);
    lua_pushthread(lua);
    ParkedThread parked = park(lua);
    lua_pop(lua, 1);
    return parked;
}

void task_resume_parked(Sandbox *sandbox, ParkedThread parked, int count) {
    lua_State *lua = sandbox->main;
    int top = lua_gettop(lua) - count;
    if (push_sleeper(lua, (Sleeper){.actor = parked.actor, parked.ticket})) {
        lua_insert(lua, top + 1);
        sandbox->host_pays = true;
        task_run(lua, lua_tothread(lua, top + 1), count);
        sandbox->host_pays = false;
    }
    lua_settop(lua, top);
}

static uint64_t check_ticks(lua_State *lua) {
    double seconds = luaL_optnumber(lua, 1, 0);
    luaL_argcheck(lua, !isnan(seconds), 1, "expected seconds, found NaN");
    /* 0.1 s is 6 ticks, though the product is a little more. */
    double ticks = ceil(seconds * sandbox_of(lua)->def.ticks_per_second - 1e-4);
    return (uint64_t)fmin(fmax(ticks, 1), LONGEST_WAIT_TICKS);
}

static int finish_wait(lua_State *lua, int status, lua_KContext began) {
    (void)status;
    const Sandbox *sandbox = sandbox_of(lua);
    lua_pushnumber(lua, (double)(sandbox->tick - (uint64_t)began) / sandbox->def.ticks_per_second);
    return 1;
}

static int sleep_for(lua_State *lua, uint64_t ticks, lua_KFunction then) {
    task_begin_wait(lua);
    lua_pushthread(lua);
    schedule(lua, ticks);
    return lua_yieldk(lua, 0, (lua_KContext)sandbox_of(lua)->tick, then);
}

int task_sleep(lua_State *lua, lua_KFunction then) { return sleep_for(lua, 1, then); }
static int wait_seconds(lua_State *lua) { return sleep_for(lua, check_ticks(lua), finish_wait); }

static int spawn(lua_State *lua) {
    luaL_argexpected(lua, lua_isfunction(lua, 1) || lua_isthread(lua, 1), 1, "function or thread");
    sandbox_charge(lua, WORK_CALL);
    if (lua_isfunction(lua, 1)) {
        lua_pushvalue(lua, 1);
        task_new(lua, sandbox_of(lua)->actor);
        lua_replace(lua, 1);
    }
    task_run(lua, lua_tothread(lua, 1), lua_gettop(lua) - 1);
    return 1;
}

static int finish_delayed(lua_State *lua, int status, lua_KContext context) {
    (void)lua, (void)status, (void)context;
    return 0;
}

/* The upvalues are the function and its arguments. */
static int run_delayed(lua_State *lua) {
    lua_settop(lua, 0);
    luaL_checkstack(lua, UINT8_MAX, NULL);
    for (int i = 1; !lua_isnone(lua, lua_upvalueindex(i)); i++) lua_pushvalue(lua, lua_upvalueindex(i));
    lua_callk(lua, lua_gettop(lua) - 1, 0, 0, finish_delayed);
    return 0;
}

static int delay(lua_State *lua) {
    uint64_t ticks = check_ticks(lua);
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    int count = lua_gettop(lua) - 1;
    luaL_argcheck(lua, count < UINT8_MAX, 3, "too many arguments");
    sandbox_charge(lua, WORK_THREAD);
    if (count > 1) lua_pushcclosure(lua, run_delayed, count);
    task_new(lua, sandbox_of(lua)->actor);
    schedule(lua, ticks);
    return 1;
}

static int cancel(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTHREAD);
    sandbox_charge(lua, WORK_CALL);
    lua_State *thread = lua_tothread(lua, 1);
    push_sleepers_without(lua, thread);
    task_state(thread)->ticket = TICKET_DEAD;
    return thread == lua && lua_isyieldable(lua) ? lua_yield(lua, 0) : 0;
}

static const ApiMember task_members[] = {
    FUNCTION("wait", wait_seconds, "seconds?: number", "number",
             "Sleeps for that long, rounded up to whole ticks and at least one. Returns the seconds that passed."),
    FUNCTION("spawn", spawn, "work: function|thread, ...: any", "thread",
             "Runs it at once in a thread of its own, until it ends or waits."),
    FUNCTION("delay", delay, "seconds: number, work: function, ...: any", "thread",
             "Runs it in a thread of its own after that wait."),
    FUNCTION("cancel", cancel, "thread: thread", NULL, "The thread is never resumed again."),
};

const ApiType task_api = {"task", TAG_NONE, MEMBERS(task_members), .doc = "Threads that wait in game time."};
