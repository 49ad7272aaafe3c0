/* Who is running, what it has spent, and stopping it. */
#include "base/hash.h"
#include "script/sandbox/signal.h"

#include <inttypes.h>

enum { HOOK_STEPS = 199, WIDE_FRAME = 256, VALUES_PER_WORK = 8, COMPARED_BYTES_PER_WORK = 8192 };
enum { MATCHED_BYTES_PER_WORK = 64, WORK_ORDERED_ZERO = 2, HOOK_SPREAD = 64 };
enum { DEEP_STACK = 1000, WORK_ON_DEEP_STACK = 5 };

Family *sandbox_add_family(Sandbox *sandbox) {
    Family *family = memory_new(1, sizeof *family);
    family->index = sandbox->families.count;
    array_push(&sandbox->families, family);
    return family;
}

void sandbox_pardon_family(Sandbox *sandbox, Family *family) {
    if (family->stopped) sandbox->bytes += family->bytes;
    family->stopped = false;
}

Actor *sandbox_add_actor(Sandbox *sandbox, Family *family, const char *name, void *user) {
    Actor *actor = memory_new(1, sizeof *actor);
    *actor = (Actor){.id = ++sandbox->last_actor,
                     .family = family,
                     .random = {hash_mix(hash_mix(sandbox->def.seed) + sandbox->last_actor)},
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

static void report_stop(const Sandbox *sandbox, const Actor *actor) {
    char text[512];
    if (actor->state == ACTOR_OVER_BUDGET)
        snprintf(text, sizeof text,
                 "%sstopped: it did more work in one tick than the budget of %" PRIu64 " instructions allows%s",
                 actor->place, sandbox->def.budget,
                 sandbox->def.in_client ? " in a client" : "; call task.wait() in long loops");
    else
        snprintf(text, sizeof text,
                 "%sstopped: it needs too much memory; the cap is %zu MiB for all scripts, and %d MiB for one string",
                 actor->place, sandbox->def.memory_cap >> 20, SANDBOX_MAX_STRING_BYTES >> 20);
    sandbox->def.output(sandbox->def.context, OUTPUT_STOPPED, actor->name, text);
}

void sandbox_sweep(Sandbox *sandbox) {
    const Family *reported = NULL;
    for (uint32_t i = 0; i < sandbox->ended.count; i++) {
        uint32_t place = map_get(&sandbox->actor_places, sandbox->ended.items[i]);
        Actor *actor = sandbox->actors.items[place];
        if (actor->state != ACTOR_ENDED && actor->family != reported) {
            report_stop(sandbox, actor);
            reported = actor->family;
        }
        sandbox->def.ended(sandbox->def.context, actor);
        signal_disconnect_actor(sandbox->main, actor);
        luaL_unref(sandbox->main, LUA_REGISTRYINDEX, actor->sleepers);
        map_put(&sandbox->actor_places, array_last(&sandbox->actors)->id, place);
        map_remove(&sandbox->actor_places, actor->id);
        array_swap_remove(&sandbox->actors, place);
        free(actor->name);
        free(actor);
    }
    sandbox->ended.count = 0;
}

void sandbox_renew_budgets(Sandbox *sandbox) {
    array_each(Actor *, actor, &sandbox->actors) (*actor)->work = (*actor)->ns = 0;
    array_each(Family *, family, &sandbox->families) (*family)->work = 0;
    sandbox->slowest.ns = 0;
}

void sandbox_switch_actor(Sandbox *sandbox, Actor *actor) {
    Actor *last = sandbox->actor;
    sandbox->actor = actor;
    if (last == actor || !sandbox->def.clock_ns) return;
    uint64_t began = sandbox->switched_ns;
    sandbox->switched_ns = sandbox->def.clock_ns();
    if (!last) return;
    last->ns += sandbox->switched_ns - began;
    if (last->ns <= sandbox->slowest.ns) return;
    if (sandbox->slowest.id != last->id) snprintf(sandbox->slowest.name, SANDBOX_NAME_BYTES, "%s", last->name);
    sandbox->slowest.id = last->id;
    sandbox->slowest.ns = last->ns;
}

static void stop_family(Sandbox *sandbox, Family *family, ActorState why) {
    if (sandbox->actor->family == family) sandbox_end_actor(sandbox, sandbox->actor, why);
    array_each(Actor *, actor, &sandbox->actors)
        if ((*actor)->family == family) sandbox_end_actor(sandbox, *actor, why);
    if (!family->stopped) sandbox->bytes -= family->bytes;
    family->stopped = true;
}

/* The one that holds most is stopped, which need not be the one that asked last. */
static void enforce_memory_cap(Sandbox *sandbox, lua_State *lua) {
    if (sandbox->bytes > sandbox->def.memory_cap) lua_gc(lua, LUA_GCCOLLECT);
    while (sandbox->bytes > sandbox->def.memory_cap) {
        Family *largest = NULL;
        for (uint32_t i = 1; i < sandbox->families.count; i++) {
            Family *family = sandbox->families.items[i];
            if (!family->stopped && (!largest || family->bytes > largest->bytes)) largest = family;
        }
        if (!largest) return;
        stop_family(sandbox, largest, ACTOR_OVER_MEMORY);
    }
}

/* Lua reads two strings as far as they match, and to order them makes a call for each zero byte. */
uint64_t sandbox_comparison_price(lua_State *lua, Comparison next) {
    if (!next.left || lua_type(lua, next.left) != LUA_TSTRING || lua_type(lua, next.right) != LUA_TSTRING) return 0;
    size_t left_length, right_length;
    const char *left = lua_tolstring(lua, next.left, &left_length),
               *right = lua_tolstring(lua, next.right, &right_length);
    if (!next.ordered && (left == right || left_length != right_length)) return 0;
    size_t matched = 0, zeros = 0;
    for (; matched < left_length && matched < right_length && left[matched] == right[matched]; matched++)
        zeros += !left[matched];
    return matched / MATCHED_BYTES_PER_WORK + (next.ordered ? zeros * WORK_ORDERED_ZERO : 0);
}

/* One instruction can copy a long list of values, or look up a long string. A sample of the frame prices that. */
static uint64_t frame_price(lua_State *lua, lua_Debug *frame) {
    int top = lua_gettop(lua), extra = 0;
    for (int probe = WIDE_FRAME; lua_getlocal(lua, frame, -probe); probe *= 2) {
        lua_pop(lua, 1);
        extra = probe;
    }
    size_t longest = 0;
    for (int i = 1; i <= top && i <= WIDE_FRAME; i++)
        if (lua_type(lua, i) == LUA_TSTRING && lua_rawlen(lua, i) > longest) longest = lua_rawlen(lua, i);
    return 1 + (uint64_t)(extra + (top > WIDE_FRAME ? top : 0)) / VALUES_PER_WORK + longest / COMPARED_BYTES_PER_WORK;
}

/* Samples come sooner where instructions are dear, and unevenly, so that no loop keeps in step with them. Setting
 * the hook walks the whole stack, so a deep one keeps its pace. */
static void count_instructions(lua_State *lua, lua_Debug *frame) {
    uint64_t steps = (uint64_t)lua_gethookcount(lua), price = frame_price(lua, frame);
    const Actor *actor = sandbox_of(lua)->actor;
    lua_Debug beyond;
    bool deep = lua_getstack(lua, DEEP_STACK, &beyond);
    if (!deep && actor) {
        uint64_t chance = hash_mix(actor->work);
        uint64_t next = 2 + chance % 2 + (HOOK_STEPS - HOOK_SPREAD / 2 + chance / 2 % HOOK_SPREAD) / price;
        lua_sethook(lua, count_instructions, LUA_MASKCOUNT, (int)next);
    } else if (steps == 1) {
        sandbox_watch(lua);
    }
    /* One unlucky sample must not stop a script that compared long strings once. */
    uint64_t compared = sandbox_comparison_price(lua, sandbox_next_comparison(frame));
    uint64_t most = sandbox_of(lua)->def.budget / 4;
    sandbox_charge(lua, steps * (price + (deep ? WORK_ON_DEEP_STACK : 0)) +
                            (steps * compared < most ? steps * compared : compared + most));
}

void sandbox_sample_soon(Sandbox *sandbox) {
    if (sandbox->thread) lua_sethook(sandbox->thread, count_instructions, LUA_MASKCOUNT, 1);
}

void sandbox_watch(lua_State *thread) { lua_sethook(thread, count_instructions, LUA_MASKCOUNT, HOOK_STEPS); }

void sandbox_sound_alarm(Sandbox *sandbox) {
    sandbox->alarm = true;
    sandbox_sample_soon(sandbox);
}

void sandbox_check(lua_State *lua) {
    Sandbox *sandbox = sandbox_of(lua);
    Actor *actor = sandbox->actor;
    if (!actor) return;
    if (actor->state == ACTOR_LIVE) {
        if (actor->work > sandbox->def.budget)
            sandbox_end_actor(sandbox, actor, ACTOR_OVER_BUDGET);
        else if (actor->family->work > sandbox->def.budget * SANDBOX_FAMILY_BUDGETS)
            stop_family(sandbox, actor->family, ACTOR_OVER_BUDGET);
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
