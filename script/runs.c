/* Starting, ending and reloading scripts and modules. */
#include "script/bindings.h"
#include "script/sandbox/task.h"

#include "world/rig/tool.h"

#include <string.h>

enum { CHUNK_BYTES = WORLD_PATH_BYTES + 1, WORK_START = 6000 };

/* Errors name the file; or, for inline source, the script's path. */
static const char *chunk_name(const World *world, const Script *script, char chunk[CHUNK_BYTES]) {
    chunk[0] = '@';
    if (script->file[0])
        snprintf(chunk + 1, WORLD_PATH_BYTES, "%s", script->file);
    else
        world_path(world, &script->instance, chunk + 1);
    return chunk;
}

bool run_check_source(const World *world, const Instance *instance, Error *err) {
    char chunk[CHUNK_BYTES];
    const Script *script = (const Script *)instance;
    return sandbox_check_syntax(chunk_name(world, script, chunk), script->source, err);
}

bool run_check_file(const char *file, const char *text, Error *err) {
    char chunk[CHUNK_BYTES];
    snprintf(chunk, sizeof chunk, "@%s", file);
    return sandbox_check_syntax(chunk, text, err);
}

void run_reset(Scripts *scripts, const Instance *script) {
    Record *record = record_of(scripts, script);
    Actor *actor = sandbox_actor(scripts->sandbox, record->actor);
    if (actor) sandbox_dismiss_actor(scripts->sandbox, actor);
    record->actor = 0;
    record->binds = false;
}

/* A shared module runs unasked wherever clients get it, since they have no Script to require it. */
static bool should_run(const Scripts *scripts, const Instance *script) {
    if (runs_local_scripts(scripts) || script->class == &local_script_class)
        return runs_local_scripts(scripts) && script->class == &local_script_class && script->active &&
               ((const Script *)script)->enabled;
    const Instance *top = world_stored_top(scripts->world, script);
    if (script->class == &script_class)
        return scripts->server && (script->active || (top && top->class == &backpack_class)) &&
               ((const Script *)script)->enabled;
    return script->shared && (script->active || (top && top->shared));
}

void run_review(Scripts *scripts, const Instance *script) {
    Record *record = record_of(scripts, script);
    if (!should_run(scripts, script)) {
        if (script->class != &module_script_class || record->binds) run_reset(scripts, script);
    } else if (!record->actor && !record->queued) {
        record->queued = true;
        array_push(&scripts->starts, script->id);
    }
}

Run *run_new(InstanceId script) { return memory_copy(&(Run){script, LUA_NOREF, LUA_NOREF}, sizeof(Run)); }

void run_free(Scripts *scripts, Run *run) {
    luaL_unref(scripts->sandbox->main, LUA_REGISTRYINDEX, run->thread);
    luaL_unref(scripts->sandbox->main, LUA_REGISTRYINDEX, run->result);
    array_free(&run->modules);
    memory_free(run);
}

static int finish_source(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    const Actor *actor = sandbox_actor(sandbox_of(lua), task_state(lua)->actor);
    if (actor) ((Run *)actor->user)->result = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

/* A module's `...`: the name by which it can be required, with dots, and its file or its place in the tree. */
static int push_module_name(lua_State *lua, const Script *module) {
    const World *world = world_of(lua);
    char path[WORLD_PATH_BYTES];
    world_path(world, &module->instance, path);
    bool stored = world_is_within(world, &module->instance, world->storage);
    luaL_gsub(lua, stored ? strchr(path, '/') + 1 : path, "/", ".");
    lua_pushstring(lua, module->file[0] ? module->file : path);
    return 2;
}

/* The body of a script's first thread, so that compiling is counted and its errors are reported as any other. */
static int run_source(lua_State *lua) {
    const Script *script = check_instance(lua, 1, &lua_source_class);
    size_t length = strlen(script->source);
    char chunk[CHUNK_BYTES];
    sandbox_charge(lua, WORK_START);
    if (!sandbox_load(lua, chunk_name(world_of(lua), script, chunk), script->source, length)) return lua_error(lua);
    sandbox_push_own_globals(lua);
    lua_pushvalue(lua, 1);
    lua_setfield(lua, -2, "script");
    lua_pop(lua, 1);
    lua_callk(lua, script->instance.class == &module_script_class ? push_module_name(lua, script) : 0, 1, 0,
              finish_source);
    return finish_source(lua, LUA_OK, 0);
}

void run_start(lua_State *lua, const Instance *script) {
    Scripts *scripts = scripts_of(lua);
    Sandbox *sandbox = scripts->sandbox;
    Record *record = record_of(scripts, script);
    if (scripts->only_group) record->group = scripts->only_group;
    if (scripts->end->choose_group && !record->maker)
        record->group = scripts->end->choose_group(scripts, (const Script *)script);
    if (!record->group) record->group = sandbox_add_group(sandbox)->index;
    ScriptGroup *group = sandbox->groups.items[record->group];
    if (group->stopped) return;
    Run *run = run_new(script->id);
    char path[WORLD_PATH_BYTES];
    const Actor *actor = sandbox_add_actor(sandbox, group, world_path(scripts->world, script, path), run);
    record->actor = actor->id;
    lua_pushcfunction(lua, run_source);
    lua_State *thread = task_new(lua, actor);
    if (script->class == &module_script_class || instance_id_equal(script->id, scripts->test)) {
        lua_pushvalue(lua, -1);
        run->thread = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    task_run(lua, thread, push_instance(lua, script));
    lua_pop(lua, 1);
}

/* Those that these add wait for the next call, so that a runaway's are cleared away before they start. */
void run_start_queued(Scripts *scripts) {
    uint32_t count = scripts->starts.count;
    if (!count) return;
    for (uint32_t i = 0; i < count; i++) {
        const Instance *script = world_instance(scripts->world, scripts->starts.items[i]);
        if (!script) continue;
        record_of(scripts, script)->queued = false;
        if (should_run(scripts, script) && !record_of(scripts, script)->actor)
            run_start(scripts->sandbox->main, script);
    }
    scripts->starts.count -= count;
    memmove(scripts->starts.items, scripts->starts.items + count, scripts->starts.count * sizeof(InstanceId));
}

bool run_has_required(const Run *run, InstanceId module) {
    array_each(const InstanceId, id, &run->modules)
        if (instance_id_equal(*id, module)) return true;
    return false;
}

/* ---- Reloading ---- */

void run_renew(Scripts *scripts, const Instance *script) {
    bool had_run = record_of(scripts, script)->actor;
    run_reset(scripts, script);
    if (!had_run || script->class != &module_script_class) return;
    array_each(Actor *, actor, &scripts->sandbox->actors) {
        const Run *run = (*actor)->user;
        const Instance *user = world_instance(scripts->world, run->script);
        sandbox_spend(scripts->sandbox, WORK_VISIT + run->modules.count);
        if (!user || !user->shared || user->class == &script_class || record_of(scripts, user)->actor != (*actor)->id ||
            !run_has_required(run, script->id))
            continue;
        run_renew(scripts, user);
        run_review(scripts, user);
    }
}

/* Ends its run and, for a module, the runs of all that required it. */
static void unload(Scripts *scripts, const Instance *script) {
    Sandbox *sandbox = scripts->sandbox;
    const Record *record = record_of(scripts, script);
    sandbox_pardon_group(sandbox, sandbox->groups.items[record->group]);
    if (!record->actor) return;
    map_put(&scripts->stopped, record->actor, ACTOR_ENDED);
    scripts->must_tell_stopped = true;
    run_reset(scripts, script);
    if (script->class != &module_script_class) return;
    array_each(Actor *, actor, &sandbox->actors) {
        const Run *run = (*actor)->user;
        const Instance *user = world_instance(scripts->world, run->script);
        if (user && run_has_required(run, script->id)) unload(scripts, user);
    }
}

void run_reload(Scripts *scripts, const char *file, const char *text) {
    World *world = scripts->world;
    Error err;
    if (!run_check_file(file, text, &err)) {
        error_prefix(&err, "not reloaded, the old code goes on: ");
        scripts_say(scripts, LINE_ERROR, file, err.text);
        return;
    }
    bool of_module = false;
    const Property *source = class_find_property(&lua_source_class, "source", NULL);
    array_each(Instance *, instance, &world->instances) {
        if (!*instance || !world_instance_of(world, (*instance)->id, &lua_source_class)) continue;
        if (strcmp(((const Script *)*instance)->file, file) != 0) continue;
        of_module |= (*instance)->class == &module_script_class;
        unload(scripts, *instance);
        world_set(world, *instance, source, value_string(text), NULL);
    }
    /* They start again in the order of the tree. A module may be what made a script run away. */
    array_each(const InstanceId, id, &scripts->starts)
        if (world_instance(world, *id)) record_of(scripts, world_instance(world, *id))->queued = false;
    scripts->starts.count = 0;
    world_each_descendant(world, module, world->storage)
        if (module->class == &module_script_class) run_review(scripts, module);
    world_each_descendant(world, script, world->workspace) {
        if (script->class == &module_script_class) run_review(scripts, script);
        if (script->class != &script_class) continue;
        if (of_module && !sandbox_actor(scripts->sandbox, record_of(scripts, script)->actor)) unload(scripts, script);
        run_review(scripts, script);
    }
    scripts_say(scripts, LINE_NOTE, file, "reloaded");
}
