/* Marking instances with tags, and finding them by those. */
#include "script/bindings.h"
#include "world/classes/containers.h"
#include "world/tags.h"

#include <string.h>

static int change_tags(lua_State *lua, bool adding) {
    Instance *instance = check_may(lua, check_instance(lua, 1, &instance_class), DEED_GOVERN);
    Value tag;
    Error err;
    api_check_text(lua, 2);
    if (!read_value(lua, 2, TYPE_STRING, &tag, &err)) sandbox_raise(lua, "%s", err.text);
    StringList old = world_tags(world_of(lua), instance);
    sandbox_charge(lua, WORK_WRITE * (1 + (uint64_t)old.count));
    if (world_has_tag(world_of(lua), instance, tag.string) == adding) return 0;
    const char *items[WORLD_MAX_TAGS + 1];
    uint32_t count = 0;
    for (uint32_t i = 0; i < old.count; i++)
        if (strcmp(old.items[i], tag.string) != 0) items[count++] = old.items[i];
    if (adding) items[count++] = tag.string;
    if (!world_set_named(world_of(lua), instance, "tags", (Value){TYPE_STRINGS, .strings = {items, count}}, &err))
        sandbox_raise(lua, "%s: %s", instance->name, err.text);
    object_weigh(scripts_of(lua), instance);
    return 0;
}

int tags_add(lua_State *lua) { return change_tags(lua, true); }
int tags_remove(lua_State *lua) { return change_tags(lua, false); }

int tags_has(lua_State *lua) {
    const InstanceObject *object = api_check(lua, 1, TAG_INSTANCE, "an Instance");
    const Instance *instance = world_remains(world_of(lua), object->id);
    const char *tag = api_check_text(lua, 2);
    sandbox_charge(lua, WORK_CALL);
    return push_bool(lua, instance && world_has_tag(world_of(lua), instance, tag));
}

static int by_age(const void *first, const void *second) {
    const Instance *a = *(const Instance *const *)first, *b = *(const Instance *const *)second;
    return (a->age > b->age) - (a->age < b->age);
}

int tags_find(lua_State *lua) {
    check_instance(lua, 1, &workspace_class);
    const char *tag = api_check_text(lua, 2);
    const World *world = world_of(lua);
    sandbox_charge(lua, WORK_CALL + WORK_VISIT * (uint64_t)world->tags->all.count);
    const Instance **found = lua_newuserdatauv(lua, world->tags->all.count * sizeof(Instance *), 0);
    size_t count = 0;
    array_each(const Tagged, tagged, &world->tags->all)
        if (tagged->instance->active && world_has_tag(world, tagged->instance, tag)) found[count++] = tagged->instance;
    qsort(found, count, sizeof(Instance *), by_age);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer listed = 0; (size_t)listed < count;) append_instance(lua, found[listed], &listed);
    return 1;
}
