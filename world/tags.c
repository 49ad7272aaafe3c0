#include "world/tags.h"

#include <string.h>

StringList world_tags(const World *world, const Instance *instance) {
    if (!instance->tagged) return (StringList){0};
    return world->tags->all.items[map_get(&world->tags->places, instance->id.index)].tags;
}

static bool holds(StringList list, const char *tag) {
    for (uint32_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i], tag) == 0) return true;
    return false;
}

bool world_has_tag(const World *world, const Instance *instance, const char *tag) {
    return holds(world_tags(world, instance), tag);
}

/* Tells observers of each tag that is in `with` and not in `without`. */
static void tell(const World *world, const Instance *instance, ChangeKind kind, StringList with, StringList without) {
    for (uint32_t i = 0; i < with.count; i++)
        if (!holds(without, with.items[i])) world_notify(world, (Change){kind, instance, .attribute = with.items[i]});
}

Value tags_get(const World *world, const Instance *instance) {
    return (Value){TYPE_STRINGS, .strings = world_tags(world, instance)};
}

void tags_release(World *world, Instance *instance) {
    if (!instance->tagged) return;
    Tags *tags = world->tags;
    StringList old = world_tags(world, instance);
    for (uint32_t i = 0; i < old.count; i++) strings_release(&world->strings, old.items[i]);
    memory_free((void *)old.items);
    uint32_t place = map_get(&tags->places, instance->id.index);
    map_put(&tags->places, array_last(&tags->all).instance->id.index, place);
    map_remove(&tags->places, instance->id.index);
    array_swap_remove(&tags->all, place);
    instance->tagged = false;
}

bool tags_set(World *world, Instance *instance, Value value, Error *err) {
    StringList given = value.strings;
    if (given.count > WORLD_MAX_TAGS) return fail(err, "an instance has at most %d tags", WORLD_MAX_TAGS);
    for (uint32_t i = 0; i < given.count; i++)
        if (!given.items[i][0] || strlen(given.items[i]) > WORLD_MAX_NAME_BYTES)
            return fail(err, "a tag has 1 to %d bytes", WORLD_MAX_NAME_BYTES);
    const char *kept[WORLD_MAX_TAGS];
    StringList fresh = {kept, 0};
    for (uint32_t i = 0; i < given.count; i++)
        if (!holds(fresh, given.items[i])) kept[fresh.count++] = strings_intern(&world->strings, given.items[i]);
    if (instance->active) {
        tell(world, instance, CHANGE_TAG_REMOVED, world_tags(world, instance), fresh);
        tell(world, instance, CHANGE_TAG_ADDED, fresh, world_tags(world, instance));
    }
    tags_release(world, instance);
    if (!fresh.count) return true;
    map_put(&world->tags->places, instance->id.index, world->tags->all.count);
    array_push(&world->tags->all, (Tagged){instance, {memory_copy(kept, fresh.count * sizeof *kept), fresh.count}});
    instance->tagged = true;
    return true;
}

void tags_activate(World *world, Instance *instance) {
    tell(world, instance, CHANGE_TAG_ADDED, world_tags(world, instance), (StringList){0});
}

void tags_deactivate(World *world, Instance *instance) {
    tell(world, instance, CHANGE_TAG_REMOVED, world_tags(world, instance), (StringList){0});
}

void tags_free(World *world) {
    array_free(&world->tags->all);
    map_free(&world->tags->places);
    memory_free(world->tags);
}
