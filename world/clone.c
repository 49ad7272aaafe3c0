/* Copies of subtrees. */
#include "world/world.h"

typedef struct Cloning {
    World *world;
    Map copies; /* by the index of the original */
    IndexArray originals;
} Cloning;

static bool copy_tree(Cloning *cloning, const Instance *original, Instance *parent, Error *err) {
    World *world = cloning->world;
    Instance *copy = world_new(world, original->class, err);
    if (!copy) return false;
    map_put(&cloning->copies, original->id.index, copy->id.index);
    array_push(&cloning->originals, original->id.index);
    if (!world_rename(world, copy, original->name, err) || !world_set_parent(world, copy, parent, err)) return false;
    world_each_child(world, child, original)
        if (!(child->class->flags & CLASS_BUILT_IN) && !copy_tree(cloning, child, copy, err)) return false;
    return true;
}

static Value redirected(const Cloning *cloning, Value value) {
    if (value.type != TYPE_REFERENCE) return value;
    if (!world_instance(cloning->world, value.reference)) return VALUE_NIL;
    const Instance *copy = world_at(cloning->world, map_get(&cloning->copies, value.reference.index));
    return copy ? value_reference(copy->id) : value;
}

static bool copy_properties(const Cloning *cloning, const Class *class, const Instance *original, Instance *copy,
                            Error *err) {
    if (class->base && !copy_properties(cloning, class->base, original, copy, err)) return false;
    for (uint32_t i = 0; i < class->property_count; i++) {
        const Property *property = &class->properties[i];
        if (!property_is_stored(property, original)) continue;
        Value value = redirected(cloning, world_get(cloning->world, original, property));
        if (!world_set(cloning->world, copy, property, value, err))
            return fail_in(err, "%s.%s: ", copy->name, property->name);
    }
    return true;
}

static bool copy_values(const Cloning *cloning, const Instance *original, Error *err) {
    Instance *copy = cloning->world->instances.items[map_get(&cloning->copies, original->id.index)];
    for (uint32_t i = 0; original->attributes && i < original->attributes->count; i++) {
        Attribute attribute = original->attributes->items[i];
        if (!world_set_attribute(cloning->world, copy, attribute.name, redirected(cloning, attribute.value), err))
            return false;
    }
    return copy_properties(cloning, original->class, original, copy, err);
}

Instance *world_clone(World *world, const Instance *original, Error *err) {
    if (original->destroyed || (original->class->flags & CLASS_BUILT_IN)) {
        error_set(err, original->destroyed ? "%s has been destroyed" : "%s cannot be cloned", original->name);
        return NULL;
    }
    if (original->active) world_flush(world);
    Cloning cloning = {world};
    bool copied = copy_tree(&cloning, original, NULL, err);
    for (uint32_t i = 0; copied && i < cloning.originals.count; i++)
        copied = copy_values(&cloning, world->instances.items[cloning.originals.items[i]], err);
    Instance *top = world_at(world, map_get(&cloning.copies, original->id.index));
    if (top && !copied) world_destroy(world, top);
    map_free(&cloning.copies);
    array_free(&cloning.originals);
    return copied ? top : NULL;
}
