/* `require`, and what only a module can do. */
#include "script/bindings.h"
#include "script/sandbox/task.h"

#include <string.h>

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
    if (!record_of(scripts, module)->actor) run_start(lua, module);
    const Actor *actor = sandbox_actor(scripts->sandbox, record_of(scripts, module)->actor);
    if (!actor) sandbox_raise(lua, "the module %s was stopped", module->name);
    const Run *run = actor->user;
    if (run->result != LUA_NOREF) {
        sandbox_import_string_methods(lua, actor);
        lua_rawgeti(lua, LUA_REGISTRYINDEX, run->result);
        return 1;
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, run->thread);
    const char *state = task_status(lua, lua_tothread(lua, -1));
    if (strcmp(state, "suspended") == 0 && !closes_circle(lua, run)) return task_sleep(lua, await_module);
    if (strcmp(state, "dead") == 0) sandbox_raise(lua, "the module %s failed to load", module->name);
    sandbox_raise(lua, "the module %s requires itself, directly or through others", module->name);
}

/* Names joined by dots or slashes, none of them empty, so that each file has one name and none leads out. */
static bool is_module_name(const char *name) {
    size_t length = strlen(name);
    if (!length || length > WORLD_MAX_NAME_BYTES || strpbrk(name, "#\\")) return false;
    return name[0] != '/' && name[length - 1] != '/' && !strstr(name, "//");
}

/* The ModuleScript for `path` + `ending`, made when it is first asked for. NULL with a reason if there is no such file.
 */
static const Instance *find_file_module(lua_State *lua, const char *path, const char *ending, Error *err) {
    Scripts *scripts = scripts_of(lua);
    World *world = scripts->world;
    const char *file = lua_pushfstring(lua, "%s%s", path, ending), *name = luaL_gsub(lua, path, "/", ".");
    sandbox_charge(lua, WORK_LINE + scripts->file_modules.count);
    array_each(const InstanceId, id, &scripts->file_modules) {
        const Script *known = (const Script *)world_instance(world, *id);
        if (known && strcmp(known->file, file) == 0) return &known->instance;
    }
    char *source = scripts->end->read_file(scripts, file, err);
    Instance *module = source ? world_new(world, &module_script_class, err) : NULL;
    bool made = module && world_rename(world, module, name, err) &&
                world_set_named(world, module, "file", value_string(file), err) &&
                world_set_named(world, module, "source", value_string(source), err);
    memory_free(source);
    if (made) array_push(&scripts->file_modules, module->id);
    if (module && !made) world_destroy(world, module);
    return made ? module : NULL;
}

/* A compiler writes names that count from its own output folder, so the folders that hold the running script are tried,
 * the outermost first. */
static const Instance *find_near_script(lua_State *lua, const char *path) {
    const Run *run = sandbox_of(lua)->actor->user;
    const Script *script = (const Script *)world_instance(world_of(lua), run->script);
    const char *file = lua_pushstring(lua, script ? script->file : "");
    const Instance *found = NULL;
    for (const char *slash = file; !found && (slash = strchr(slash, '/')); slash++) {
        int top = lua_gettop(lua);
        const char *joined = lua_pushfstring(lua, "%s%s", lua_pushlstring(lua, file, (size_t)(slash - file) + 1), path);
        found = find_file_module(lua, joined, ".lua", &(Error){0});
        lua_settop(lua, top);
    }
    return found;
}

/* "lib.x" is storage's lib/x, or else the file lib/x.lua or lib/x/init.lua. */
static const Instance *find_module(lua_State *lua, const char *name) {
    const World *world = world_of(lua);
    const char *path = luaL_gsub(lua, name, ".", "/");
    const Instance *found = world_find(world, world->storage, name);
    if (!found) found = world_find(world, world->storage, path);
    if (found && found->class == &module_script_class) return found;
    if (!scripts_of(lua)->end->read_file)
        sandbox_raise(lua, "storage shares no ModuleScript \"%.100s\", and a client has no files", name);
    if (!is_module_name(path))
        sandbox_raise(lua, "there is no module \"%.100s\"; expected a name such as \"lib.vector\"", name);
    Error err;
    found = find_file_module(lua, path, ".lua", &err);
    if (!found) found = find_file_module(lua, path, "/init.lua", &(Error){0});
    if (!found) found = find_near_script(lua, path);
    if (!found) sandbox_raise(lua, "storage holds no ModuleScript \"%s\", and %s", name, err.text);
    return found;
}

/* Libraries often begin with `require("string")`. A ModuleScript of that name comes first. */
static bool push_standard_library(lua_State *lua, const char *name) {
    static const char *const names[] = {"string", "table", "math", "utf8", "coroutine", "debug"};
    const World *world = world_of(lua);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) != 0 || world_find(world, world->storage, name)) continue;
        sandbox_push_own_globals(lua);
        lua_getfield(lua, -1, name);
        return true;
    }
    return false;
}

int module_require(lua_State *lua) {
    if (lua_type(lua, 1) == LUA_TSTRING) {
        if (push_standard_library(lua, lua_tostring(lua, 1))) return 1;
        push_instance(lua, find_module(lua, api_check_text(lua, 1)));
        lua_replace(lua, 1);
    }
    note_requirement(lua, ((const Instance *)check_instance(lua, 1, &module_script_class))->id);
    return await_module(lua, LUA_OK, 0);
}

int module_bind_to_simulation(lua_State *lua) {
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
