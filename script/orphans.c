/* Destroys the orphans that nothing refers to. An orphan is an instance without a parent, with its descendants.
 *
 * Lua's collector finds them. The registry lets go of their objects for one full collection, in which an ephemeron
 * table makes each object hold its whole orphan, and each orphan those that its properties name. The tick for that
 * follows from counts that are the same in every run, since freeing an instance changes the ids of later ones. */
#include "script/bindings.h"
#include "world/character/character.h"

/* A search takes time for each instance and each table, so it waits until the orphans weigh that many bytes for each.
 */
enum { LEAST_BYTES = 1 << 20, BYTES_PER_ITEM = 64, BYTES_PER_INSTANCE = 256 };

/* The places of a search's tables on the stack. An orphan is a list of its objects, and of the orphans that it names.
 */
enum { ORPHANS = 1, HOLDERS, PINNED };

static Instance *orphan_at(const World *world, InstanceId id) {
    Instance *instance = world_instance(world, id);
    return instance && instance->parent == NO_INDEX ? instance : NULL;
}

void orphans_note(Scripts *scripts, const Instance *instance) {
    if (instance->parent != NO_INDEX || record_of(scripts, instance)->may_be_orphan) return;
    record_of(scripts, instance)->may_be_orphan = true;
    array_push(&scripts->orphans.roots, instance->id);
}

/* Drops those from `first` on that are no orphans now, and returns the bytes of the rest. */
static size_t weigh(Scripts *scripts, uint32_t first) {
    Orphans *orphans = &scripts->orphans;
    const World *world = scripts->world;
    size_t bytes = 0;
    uint32_t kept = first;
    for (uint32_t i = first; i < orphans->roots.count; i++) {
        const Instance *listed = world_instance(world, orphans->roots.items[i]);
        if (!listed || !(record_of(scripts, listed)->may_be_orphan = listed->parent == NO_INDEX)) continue;
        orphans->roots.items[kept++] = listed->id;
        for (const Instance *each = listed; each; each = world_next_descendant(world, listed, each))
            bytes += BYTES_PER_INSTANCE + record_of(scripts, each)->bytes;
    }
    orphans->weighed = orphans->roots.count = kept;
    return bytes;
}

static const Instance *top_of(const World *world, const Instance *instance) {
    while (instance->parent != NO_INDEX) instance = world_at(world, instance->parent);
    return instance;
}

/* Pushes the orphan that the instance is in, if it is in one. */
static bool push_orphan(Scripts *scripts, const Instance *instance) {
    lua_State *lua = scripts->sandbox->main;
    const Instance *top = instance ? top_of(scripts->world, instance) : NULL;
    if (top && lua_rawgeti(lua, ORPHANS, top->id.index) != LUA_TNIL) return true;
    lua_pop(lua, top != NULL);
    return false;
}

/* Makes the orphan that `holder` is in hold that of `target`. Without such a holder, the target is held for good. */
static void hold(Scripts *scripts, const Instance *holder, const Instance *target) {
    lua_State *lua = scripts->sandbox->main;
    if (!push_orphan(scripts, target)) return;
    if (!push_orphan(scripts, holder)) lua_pushvalue(lua, PINNED);
    lua_insert(lua, -2);
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    lua_pop(lua, 1);
}

static void follow_references(Scripts *scripts, const Instance *instance) {
    const World *world = scripts->world;
    for (const Class *class = instance->class; class; class = class->base) {
        for (uint32_t i = 0; i < class->property_count; i++) {
            if (class->properties[i].type != TYPE_REFERENCE) continue;
            Value value = world_get(world, instance, &class->properties[i]);
            if (value.type == TYPE_REFERENCE) hold(scripts, instance, world_instance(world, value.reference));
        }
    }
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        Value value = instance->attributes->items[i].value;
        if (value.type == TYPE_REFERENCE) hold(scripts, instance, world_instance(world, value.reference));
    }
    bool is_played = instance->class == &character_class && ((const Character *)instance)->player.generation;
    bool is_running = instance->class == &module_script_class && record_of(scripts, instance)->actor;
    if (is_played || is_running) hold(scripts, NULL, instance);
}

/* Moves the objects of one orphan from the registry to its list, which is on top of the stack. */
static void take_objects(Scripts *scripts, const Instance *root) {
    lua_State *lua = scripts->sandbox->main;
    lua_Integer count = 0;
    for (const Instance *each = root; each; each = world_next_descendant(scripts->world, root, each)) {
        int object = record_of(scripts, each)->object;
        if (!object) continue;
        lua_rawgeti(lua, LUA_REGISTRYINDEX, object);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, ++count);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, HOLDERS);
        lua_pushboolean(lua, false);
        lua_rawseti(lua, LUA_REGISTRYINDEX, object);
    }
}

/* Puts them back if the orphan lived, and else destroys it. */
static void settle_orphan(Scripts *scripts, Instance *root) {
    lua_State *lua = scripts->sandbox->main;
    bool lives = lua_rawgeti(lua, ORPHANS, root->id.index) != LUA_TNIL;
    lua_Integer count = 0;
    for (const Instance *each = root; each; each = world_next_descendant(scripts->world, root, each)) {
        Record *record = record_of(scripts, each);
        if (record->object && lives) {
            lua_rawgeti(lua, -1, ++count);
            lua_rawseti(lua, LUA_REGISTRYINDEX, record->object);
        } else if (record->object) {
            luaL_unref(lua, LUA_REGISTRYINDEX, record->object);
            record->object = 0;
            record->has_signals = false;
        }
    }
    lua_pop(lua, 1);
    if (!lives) world_destroy(scripts->world, root);
}

/* It is called as a C function, for a stack of its own. */
static int search(lua_State *lua) {
    Scripts *scripts = scripts_of(lua);
    World *world = scripts->world;
    const Orphans *orphans = &scripts->orphans;
    sandbox_push_weak_table(lua, "v");
    sandbox_push_weak_table(lua, "k");
    lua_newtable(lua);
    array_each(const InstanceId, id, &orphans->roots) {
        lua_newtable(lua);
        take_objects(scripts, orphan_at(world, *id));
        lua_rawseti(lua, ORPHANS, id->index);
    }
    array_each(Instance *const, instance, &world->instances)
        if (*instance && !(*instance)->destroyed) follow_references(scripts, *instance);
    const Tweens *tweens = &scripts->tweens;
    for (uint32_t i = 0; i < tweens->playing.count; i++)
        hold(scripts, NULL, world_instance(world, tweens_instance_at(tweens, i)));
    array_each(const PendingChange, change, &scripts->changes)
        hold(scripts, NULL, world_instance(world, change->instance));
    collector_collect(lua);
    array_each(const InstanceId, id, &orphans->roots) settle_orphan(scripts, orphan_at(world, *id));
    return 0;
}

void orphans_collect(Scripts *scripts) {
    Orphans *orphans = &scripts->orphans;
    const Sandbox *sandbox = scripts->sandbox;
    size_t due = LEAST_BYTES + BYTES_PER_ITEM * (scripts->world->instances.count + orphans->tables);
    if (due > sandbox->def.memory_cap / 8) due = sandbox->def.memory_cap / 8;
    if ((orphans->new_bytes += weigh(scripts, orphans->weighed)) < due + orphans->kept_bytes / 2) return;
    size_t bytes = weigh(scripts, 0);
    /* Many only waited a while for their parent. */
    if (bytes >= orphans->kept_bytes + due / 2) {
        lua_pushcfunction(sandbox->main, search);
        lua_call(sandbox->main, 0, 0);
        orphans->tables = sandbox->tables;
        bytes = weigh(scripts, 0);
        orphans->kept_bytes = bytes;
    }
    if (bytes < orphans->kept_bytes) orphans->kept_bytes = bytes;
    orphans->new_bytes = 0;
}
