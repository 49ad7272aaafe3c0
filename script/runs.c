/* Starting, ending and reloading scripts and modules. */
#include "script/bindings.h"
#include "script/sandbox/task.h"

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
    if (script->class == &script_class) return scripts->server && script->active && ((const Script *)script)->enabled;
    const Instance *top = script;
    while (top && top->parent != scripts->world->storage->id.index) top = world_at(scripts->world, top->parent);
    return script->shared && (script->active || (top && top->shared));
}

void run_review(Scripts *scripts, const Instance *script) {
    Record *record = record_of(scripts, script);
    if (!should_run(scripts, script)) {
        if (script->class == &script_class || record->binds) run_reset(scripts, script);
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
    free(run);
}

static int finish_source(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    const Actor *actor = sandbox_actor(sandbox_of(lua), task_state(lua)->actor);
    if (actor) ((Run *)actor->user)->result = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

/* The body of a script's first thread, so that compiling is counted and its errors are reported as any other. */
static int run_source(lua_State *lua) {
    const Script *script = check_instance(lua, 1, &lua_source_class);
    size_t length = strlen(script->source);
    char chunk[CHUNK_BYTES];
    sandbox_charge(lua, WORK_START + 2 * length);
    if (!sandbox_load(lua, chunk_name(world_of(lua), script, chunk), script->source, length)) return lua_error(lua);
    lua_pushvalue(lua, 1);
    lua_setfield(lua, -2, "script");
    lua_pop(lua, 1);
    lua_callk(lua, 0, 1, 0, finish_source);
    return finish_source(lua, LUA_OK, 0);
}

static void start(lua_State *lua, const Instance *script) {
    Scripts *scripts = scripts_of(lua);
    Sandbox *sandbox = scripts->sandbox;
    Record *record = record_of(scripts, script);
    if (scripts->only_family) record->family = scripts->only_family;
    if (!record->family) record->family = sandbox_add_family(sandbox)->index;
    Family *family = sandbox->families.items[record->family];
    if (family->stopped) return;
    Run *run = run_new(script->id);
    char path[WORLD_PATH_BYTES];
    const Actor *actor = sandbox_add_actor(sandbox, family, world_path(scripts->world, script, path), run);
    record->actor = actor->id;
    lua_pushcfunction(lua, run_source);
    lua_State *thread = task_new(lua, actor);
    if (script->class == &module_script_class) {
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
        if (should_run(scripts, script) && !record_of(scripts, script)->actor) start(scripts->sandbox->main, script);
    }
    scripts->starts.count -= count;
    memmove(scripts->starts.items, scripts->starts.items + count, scripts->starts.count * sizeof(InstanceId));
}

/* ---- Modules ---- */

static bool has_required(const Run *run, InstanceId module) {
    array_each(const InstanceId, id, &run->modules)
        if (instance_id_equal(*id, module)) return true;
    return false;
}

static void note_requirement(lua_State *lua, InstanceId module) {
    Run *run = sandbox_of(lua)->actor->user;
    sandbox_charge(lua, WORK_WRITE + run->modules.count);
    uint32_t kept = 0;
    array_each(const InstanceId, id, &run->modules)
        if (world_instance(world_of(lua), *id) && !instance_id_equal(*id, module)) run->modules.items[kept++] = *id;
    run->modules.count = kept;
    array_push(&run->modules, module);
}

/* Whether the running thread is a module's first, and the one it wants waits for it, directly or through others. */
static bool closes_circle(lua_State *lua, const Run *wanted) {
    Scripts *scripts = scripts_of(lua);
    Run *own = scripts->sandbox->actor->user;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, own->thread);
    if (lua_tothread(lua, -1) != lua) return false;
    own->awaited = wanted->script;
    for (uint32_t left = scripts->sandbox->actors.count; left && wanted != own; left--) {
        sandbox_charge(lua, WORK_VISIT);
        const Instance *next = world_instance(scripts->world, wanted->awaited);
        const Actor *actor = next ? sandbox_actor(scripts->sandbox, record_of(scripts, next)->actor) : NULL;
        if (!actor) return false;
        wanted = actor->user;
    }
    if (wanted == own) own->awaited = NO_INSTANCE;
    return wanted == own;
}

static int await_module(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    lua_settop(lua, 1);
    Scripts *scripts = scripts_of(lua);
    const Instance *module = check_instance(lua, 1, &module_script_class);
    if (!record_of(scripts, module)->actor) start(lua, module);
    const Actor *actor = sandbox_actor(scripts->sandbox, record_of(scripts, module)->actor);
    if (!actor) sandbox_raise(lua, "the module %s was stopped", module->name);
    const Run *run = actor->user;
    if (run->result != LUA_NOREF) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, run->result);
        return 1;
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, run->thread);
    const char *state = task_status(lua, lua_tothread(lua, -1));
    if (strcmp(state, "suspended") == 0 && !closes_circle(lua, run)) return task_sleep(lua, await_module);
    if (strcmp(state, "dead") == 0) sandbox_raise(lua, "the module %s failed to load", module->name);
    sandbox_raise(lua, "the module %s requires itself, directly or through others", module->name);
}

int run_require(lua_State *lua) {
    if (lua_type(lua, 1) == LUA_TSTRING) {
        const char *path = api_check_text(lua, 1);
        const Instance *found = world_find(world_of(lua), world_of(lua)->storage, path);
        if (!found) sandbox_raise(lua, "storage holds no \"%.100s\"; require takes a ModuleScript, not a file", path);
        push_instance(lua, found);
        lua_replace(lua, 1);
    }
    note_requirement(lua, ((const Instance *)check_instance(lua, 1, &module_script_class))->id);
    return await_module(lua, LUA_OK, 0);
}

int run_bind_to_simulation(lua_State *lua) {
    Scripts *scripts = scripts_of(lua);
    api_check(lua, 1, TAG_GAME, "the game");
    const Instance *module =
        world_instance_of(scripts->world, ((const Run *)scripts->sandbox->actor->user)->script, &module_script_class);
    if (!module || !module->shared)
        sandbox_raise(
            lua,
            "only a ModuleScript marked shared can bind to the simulation, as it loads; a Script has game.stepped");
    record_of(scripts, module)->binds = true;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, scripts->simulated);
    lua_replace(lua, 1);
    return signal_connect(lua);
}

/* ---- Reloading ---- */

void run_renew(Scripts *scripts, const Instance *script) {
    bool had_run = record_of(scripts, script)->actor;
    run_reset(scripts, script);
    if (!had_run || script->class != &module_script_class) return;
    array_each(Actor *, actor, &scripts->sandbox->actors) {
        const Run *run = (*actor)->user;
        const Instance *user = world_instance_of(scripts->world, run->script, &module_script_class);
        sandbox_spend(scripts->sandbox, WORK_VISIT + run->modules.count);
        if (!user || !user->shared || record_of(scripts, user)->actor != (*actor)->id || !has_required(run, script->id))
            continue;
        run_renew(scripts, user);
        run_review(scripts, user);
    }
}

/* Ends its run and, for a module, the runs of all that required it. */
static void unload(Scripts *scripts, const Instance *script) {
    Sandbox *sandbox = scripts->sandbox;
    const Record *record = record_of(scripts, script);
    sandbox_pardon_family(sandbox, sandbox->families.items[record->family]);
    if (!record->actor) return;
    map_put(&scripts->stopped, record->actor, ACTOR_ENDED);
    scripts->must_tell_stopped = true;
    run_reset(scripts, script);
    if (script->class != &module_script_class) return;
    array_each(Actor *, actor, &sandbox->actors) {
        const Run *run = (*actor)->user;
        const Instance *user = world_instance(scripts->world, run->script);
        if (user && has_required(run, script->id)) unload(scripts, user);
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
