/* The named values that a game hangs on an instance. */
#include "world/audience.h"

#include <string.h>

static uint32_t count_of(const Instance *instance) { return instance->attributes ? instance->attributes->count : 0; }

/* Where the attribute is, or belongs. */
static uint32_t place_of(const Instance *instance, const char *name, bool *found) {
    uint32_t place = 0;
    int order = 1;
    while (place < count_of(instance) && (order = strcmp(instance->attributes->items[place].name, name)) < 0) place++;
    *found = order == 0;
    return place;
}

static void release(World *world, Attribute attribute) {
    strings_release(&world->strings, attribute.name);
    if (attribute.value.type == TYPE_STRING) strings_release(&world->strings, attribute.value.string);
}

Value world_get_attribute(const Instance *instance, const char *name) {
    bool found;
    uint32_t place = place_of(instance, name, &found);
    return found ? instance->attributes->items[place].value : VALUE_NIL;
}

bool world_check_attribute(const char *name, Value value, Error *err) {
    if (!name[0] || strlen(name) > WORLD_MAX_NAME_BYTES)
        return fail(err, "an attribute's name has 1 to %d bytes", WORLD_MAX_NAME_BYTES);
    if (value.type == TYPE_QUAT || value.type == TYPE_NUMBERS || value.type == TYPE_STRINGS)
        return fail(err, "an attribute cannot hold %s", value_type_name(value.type));
    if (value.type == TYPE_STRING && strlen(value.string) > WORLD_MAX_ATTRIBUTE_BYTES)
        return fail(err, "an attribute's string has at most %d bytes", WORLD_MAX_ATTRIBUTE_BYTES);
    return value_is_finite(value) || fail(err, "expected finite numbers, found NaN or infinity");
}

bool world_set_attribute(World *world, Instance *instance, const char *name, Value value, Error *err) {
    if (instance->destroyed) return fail(err, "%s has been destroyed", instance->name);
    if (!world_check_attribute(name, value, err)) return false;
    if (value_equal(world_get_attribute(instance, name), value)) {
        if (world_governing_owner(world, instance))
            world_notify(world, (Change){CHANGE_REWRITE, instance, .attribute = name});
        return true;
    }
    bool found;
    uint32_t count = count_of(instance), place = place_of(instance, name, &found);
    if (!found && count == WORLD_MAX_ATTRIBUTES)
        return fail(err, "an instance has at most %d attributes", WORLD_MAX_ATTRIBUTES);

    AttributeList *list = memory_resize(instance->attributes, sizeof *list + (count + 1) * sizeof(Attribute), 1);
    Attribute old = found ? list->items[place] : (Attribute){0};
    bool kept = value.type != TYPE_NIL;
    memmove(&list->items[place + kept], &list->items[place + found], (count - place - found) * sizeof(Attribute));
    list->count = count + kept - found;
    if (value.type == TYPE_STRING) value.string = strings_intern(&world->strings, value.string);
    if (kept) list->items[place] = (Attribute){strings_intern(&world->strings, name), value};
    instance->attributes = list;
    world_notify(world, (Change){CHANGE_ATTRIBUTE, .instance = instance, .attribute = name});
    release(world, old);
    return true;
}

void world_attributes_release(World *world, Instance *instance) {
    for (uint32_t i = 0; i < count_of(instance); i++) release(world, instance->attributes->items[i]);
    memory_free(instance->attributes);
}
