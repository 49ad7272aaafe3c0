#include "script/sandbox/library.h"
#include "script/sandbox/signal.h"
#include "script/sandbox/spatial.h"
#include "script/sandbox/task.h"

#include <inttypes.h>

Sandbox *sandbox_create(const SandboxDef *def) {
    Sandbox *sandbox = memory_new(1, sizeof *sandbox);
    sandbox->def = *def;
    if (!def->time_limit_ms) sandbox->def.time_limit_ms = UINT32_MAX;
    sandbox_add_group(sandbox);
    sandbox_renew_time(sandbox, NULL);
    lua_State *lua = sandbox->main = lua_newstate(sandbox_allocate, sandbox);
    collector_open(sandbox);
    sandbox_probe_layout(sandbox);
    library_open(lua);
    const ApiType *const types[] = {&task_api, &signal_api, &connection_api, &vector_api, &cframe_api, &color_api};
    for (size_t i = 0; i < COUNT_OF(types); i++) api_install(lua, types[i]);
    environment_open(sandbox);
    return sandbox;
}

void sandbox_destroy(Sandbox *sandbox) {
    if (!sandbox) return;
    lua_close(sandbox->main);
    array_each(Actor *, actor, &sandbox->actors) {
        memory_free((*actor)->name);
        memory_free(*actor);
    }
    array_each(ScriptGroup *, group, &sandbox->groups) memory_free(*group);
    array_free(&sandbox->actors);
    array_free(&sandbox->groups);
    array_free(&sandbox->ended);
    array_free(&sandbox->time_stops);
    array_free(&sandbox->sleepers);
    array_free(&sandbox->metatables);
    map_free(&sandbox->actor_places);
    memory_free(sandbox);
}

static void report_stop(const Sandbox *sandbox, const Actor *actor) {
    char text[512];
    if (actor->state == ACTOR_OVER_BUDGET)
        snprintf(text, sizeof text,
                 "%sstopped: it did more work in one tick than the budget of %" PRIu64 " instructions allows%s",
                 actor->place, sandbox->def.budget,
                 sandbox->def.in_client ? " in a client" : "; call task.wait() in long loops");
    else if (actor->state == ACTOR_OVER_TIME)
        snprintf(text, sizeof text, "%sstopped: it held up the game for too long%s", actor->place,
                 sandbox->def.in_client ? " in a client" : "; spread the work with task.wait()");
    else if (actor->state == ACTOR_OVER_STACK)
        snprintf(text, sizeof text, "stopped: it overflowed the stack, as endless recursion does");
    else
        snprintf(text, sizeof text,
                 "%sstopped: it needs too much memory; the cap is %zu MiB for all scripts, and %d MiB for one string",
                 actor->place, sandbox->def.memory_cap >> 20, SANDBOX_MAX_STRING_BYTES >> 20);
    sandbox->def.output(sandbox->def.context, OUTPUT_STOPPED, actor->name, text);
}

void sandbox_sweep(Sandbox *sandbox) {
    const ScriptGroup *reported = NULL;
    for (uint32_t i = 0; i < sandbox->ended.count; i++) {
        uint32_t place = map_get(&sandbox->actor_places, sandbox->ended.items[i]);
        Actor *actor = sandbox->actors.items[place];
        if (actor->state != ACTOR_ENDED && actor->group != reported) {
            report_stop(sandbox, actor);
            reported = actor->group;
        }
        sandbox->def.ended(sandbox->def.context, actor);
        signal_disconnect_actor(sandbox->main, actor);
        luaL_unref(sandbox->main, LUA_REGISTRYINDEX, actor->globals);
        luaL_unref(sandbox->main, LUA_REGISTRYINDEX, actor->sleepers);
        map_put(&sandbox->actor_places, array_last(&sandbox->actors)->id, place);
        map_remove(&sandbox->actor_places, actor->id);
        array_swap_remove(&sandbox->actors, place);
        memory_free(actor->name);
        memory_free(actor);
    }
    sandbox->ended.count = 0;
}
