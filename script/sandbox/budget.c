/* Who is running, what it has spent, and stopping it. */
#include "base/hash.h"
#include "script/sandbox/sandbox.h"

#include <stdarg.h>

/* Instructions between two calls of the hook. A client has nothing to interrupt a run of slow ones, so it looks sooner.
 */
enum { HOOK_STEPS = 199, CLIENT_HOOK_STEPS = 23 };
/* A script that is over its time is left this long to reach a checkpoint by itself, where a replay stops it exactly. */
enum { GRACE_MS = 20 };
/* After so many slow ticks in a row its time is no longer renewed. */
enum { MAX_SLOW_TICKS = 20 };
/* A longer gap between two readings of the clock may be a pause of the whole process. */
enum { MAX_POLLED_MS = 100 };

ScriptGroup *sandbox_add_group(Sandbox *sandbox) {
    ScriptGroup *group = memory_new(1, sizeof *group);
    group->index = sandbox->groups.count;
    array_push(&sandbox->groups, group);
    return group;
}

void sandbox_pardon_group(Sandbox *sandbox, ScriptGroup *group) {
    if (group->stopped) sandbox->bytes += group->bytes;
    group->stopped = false;
}

Actor *sandbox_add_actor(Sandbox *sandbox, ScriptGroup *group, const char *name, void *user) {
    Actor *actor = memory_new(1, sizeof *actor);
    *actor = (Actor){.id = ++sandbox->last_actor,
                     .group = group,
                     .random = {hash_mix(hash_mix(sandbox->def.seed) + sandbox->last_actor)},
                     .globals = LUA_NOREF,
                     .sleepers = LUA_NOREF,
                     .connections = LUA_NOREF,
                     .user = user,
                     .name = memory_copy_text(name)};
    map_put(&sandbox->actor_places, actor->id, sandbox->actors.count);
    array_push(&sandbox->actors, actor);
    return actor;
}

Actor *sandbox_actor(const Sandbox *sandbox, uint32_t id) {
    uint32_t place = map_get(&sandbox->actor_places, id);
    return place != NO_INDEX && sandbox->actors.items[place]->state == ACTOR_LIVE ? sandbox->actors.items[place] : NULL;
}

void sandbox_end_actor(Sandbox *sandbox, Actor *actor, ActorState why) {
    if (actor->state != ACTOR_LIVE) return;
    actor->state = why;
    array_push(&sandbox->ended, actor->id);
    if (actor == sandbox->actor) sandbox_sound_alarm(sandbox);
}

void sandbox_dismiss_actor(Sandbox *sandbox, Actor *actor) {
    actor->dismissed = true;
    if (!actor->running) sandbox_end_actor(sandbox, actor, ACTOR_ENDED);
}

void sandbox_renew_budgets(Sandbox *sandbox) {
    array_each(Actor *, actor, &sandbox->actors) (*actor)->work = (*actor)->ns = 0;
    array_each(ScriptGroup *, group, &sandbox->groups) (*group)->work = 0;
    sandbox->slowest.ns = 0;
}

void sandbox_renew_time(Sandbox *sandbox, const uint64_t *replayed_stops) {
    static const uint64_t none = 0;
    sandbox->replayed_stops = replayed_stops ? replayed_stops : &none;
    sandbox->checkpoint = sandbox->time_stops.count = 0;
    array_each(ScriptGroup *, each, &sandbox->groups) {
        ScriptGroup *group = *each;
        bool slow = !group->stopped && group->ms >= sandbox->def.time_limit_ms / 2;
        group->slow_ticks = slow ? group->slow_ticks + 1 : 0;
        if (group->ms && group->slow_ticks < MAX_SLOW_TICKS) group->ms = 0;
    }
}

void sandbox_switch_actor(Sandbox *sandbox, Actor *actor) {
    Actor *last = sandbox->actor;
    sandbox->actor = actor;
    atomic_store_explicit(&sandbox->timed, actor ? actor->group : NULL, memory_order_relaxed);
    if (last == actor || !sandbox->def.clock_ns) return;
    uint64_t began = sandbox->switched_ns;
    sandbox->switched_ns = sandbox->def.clock_ns();
    if (!last) {
        sandbox->polled_ns = sandbox->switched_ns;
        return;
    }
    last->ns += sandbox->switched_ns - began;
    if (last->ns <= sandbox->slowest.ns) return;
    if (sandbox->slowest.id != last->id) snprintf(sandbox->slowest.name, SANDBOX_NAME_BYTES, "%s", last->name);
    sandbox->slowest.id = last->id;
    sandbox->slowest.ns = last->ns;
}

static void stop_group(Sandbox *sandbox, ScriptGroup *group, ActorState why) {
    if (sandbox->actor && sandbox->actor->group == group) sandbox_end_actor(sandbox, sandbox->actor, why);
    array_each(Actor *, actor, &sandbox->actors)
        if ((*actor)->group == group) sandbox_end_actor(sandbox, *actor, why);
    if (!group->stopped) sandbox->bytes -= group->bytes;
    group->stopped = true;
}

void sandbox_stop_for_time(Sandbox *sandbox) {
    ScriptGroup *group = sandbox->timed;
    sandbox->replayed_stops += sandbox->checkpoint == *sandbox->replayed_stops;
    if (group->stopped) return;
    array_push(&sandbox->time_stops, sandbox->checkpoint);
    stop_group(sandbox, group, ACTOR_OVER_TIME);
}

/* The one that holds most is stopped, which need not be the one that asked last. */
static void enforce_memory_cap(Sandbox *sandbox, lua_State *lua) {
    if (sandbox->bytes > sandbox->def.memory_cap) collector_collect(lua);
    while (sandbox->bytes > sandbox->def.memory_cap) {
        ScriptGroup *largest = NULL;
        for (uint32_t i = 1; i < sandbox->groups.count; i++) {
            ScriptGroup *group = sandbox->groups.items[i];
            if (!group->stopped && (!largest || group->bytes > largest->bytes)) largest = group;
        }
        if (!largest) return;
        stop_group(sandbox, largest, ACTOR_OVER_MEMORY);
    }
}

static void poll_clock(Sandbox *sandbox) {
    uint64_t ms = (sandbox->def.clock_ns() - sandbox->polled_ns) / 1000000;
    sandbox->polled_ns += ms * 1000000;
    if (ms) sandbox_add_time(sandbox, ms < MAX_POLLED_MS ? (uint32_t)ms : MAX_POLLED_MS);
}

static void count_instructions(lua_State *lua, lua_Debug *frame) {
    (void)frame;
    Sandbox *sandbox = sandbox_of(lua);
    uint64_t steps = (uint64_t)lua_gethookcount(lua);
    if (steps == 1) sandbox_watch(lua);
    if (sandbox->def.in_client && sandbox->def.clock_ns) poll_clock(sandbox);
    collector_step(lua);
    sandbox_charge(lua, steps);
}

void sandbox_watch(lua_State *thread) {
    int steps = sandbox_of(thread)->def.in_client ? CLIENT_HOOK_STEPS : HOOK_STEPS;
    lua_sethook(thread, count_instructions, LUA_MASKCOUNT, steps);
}

/* Lua allows lua_sethook in a signal handler. */
void sandbox_interrupt(Sandbox *sandbox) {
    lua_State *thread = sandbox->thread;
    if (thread) lua_sethook(thread, count_instructions, LUA_MASKCOUNT, 1); // NOLINT(bugprone-signal-handler)
}

void sandbox_add_time(Sandbox *sandbox, uint32_t ms) {
    ScriptGroup *group = sandbox->timed;
    if (!group) return;
    /* On a busy machine the news comes late and in large amounts. The grace runs from when the script can first know.
     */
    uint32_t spent = group->ms, limit = sandbox->def.time_limit_ms;
    if (spent < limit && ms > limit - spent) ms = limit - spent;
    if ((uint64_t)atomic_fetch_add(&group->ms, ms) + ms >= (uint64_t)limit + GRACE_MS) sandbox_interrupt(sandbox);
}

void sandbox_sound_alarm(Sandbox *sandbox) {
    sandbox->alarm = true;
    sandbox_interrupt(sandbox);
}

void sandbox_check(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    Actor *actor = sandbox->actor;
    if (!actor) return;
    if (actor->state == ACTOR_LIVE) {
        if (actor->work > sandbox->def.budget)
            sandbox_end_actor(sandbox, actor, ACTOR_OVER_BUDGET);
        else if (actor->group->work > sandbox->def.budget * SANDBOX_GROUP_BUDGETS)
            stop_group(sandbox, actor->group, ACTOR_OVER_BUDGET);
        else if (sandbox->alarm)
            enforce_memory_cap(sandbox, lua);
        sandbox->alarm = false;
        if (actor->state == ACTOR_LIVE) return;
    }
    /* Every further instruction raises again, so catching this leads nowhere. */
    if (!actor->place[0]) sandbox_locate(lua, actor->place);
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
    lua_pushliteral(lua, "the script has ended");
    lua_error(lua);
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
