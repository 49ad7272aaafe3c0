#include "server/worldfile/level.h"

#include "base/hash.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/classes/script.h"

#include <assert.h>

static uint32_t folded(uint64_t hash) {
    uint32_t high = (uint32_t)(hash_mix(hash) >> 32);
    return high ? high : 1;
}

static uint64_t add_text(uint64_t hash, const char *text) { return hash_bytes(hash, text, strlen(text) + 1); }

uint32_t level_key(const char *name, bool of_attribute) { return folded(add_text(HASH_START + of_attribute, name)); }

uint32_t level_value(const LevelEntry *entries, uint32_t count, uint32_t key) {
    for (uint32_t i = 0; i < count; i++)
        if (entries[i].key == key) return entries[i].value;
    return 0;
}

static bool is_pose(const Class *class, const Property *property) {
    return property->flags & PROPERTY_LIVE && (property->flags & PROPERTY_POINT || property->type == TYPE_QUAT) &&
           class_is(class, &part_class);
}

bool level_tracks(const Instance *instance, const Property *property) {
    if (property->flags & (PROPERTY_DERIVED | PROPERTY_READ_ONLY) || is_pose(instance->class, property)) return false;
    if (property->type != TYPE_STRING) return true;
    bool has_file = instance->class->base == &lua_source_class && ((const Script *)instance)->file[0];
    return strcmp(property->name, "name") != 0 && !(has_file && strcmp(property->name, "source") == 0);
}

uint32_t level_reader_object(LevelReader *reader, InstanceId id) {
    const Level *level = reader->level;
    if (!reader->objects.items) {
        array_resize(&reader->objects, reader->world->instances.count);
        memset(reader->objects.items, 0xff, reader->objects.count * sizeof(uint32_t));
        for (uint32_t i = 0; i < level->objects.count; i++)
            if (world_instance(reader->world, level->objects.items[i].instance))
                reader->objects.items[level->objects.items[i].instance.index] = i;
    }
    uint32_t object = id.index < reader->objects.count ? reader->objects.items[id.index] : NO_INDEX;
    return object != NO_INDEX && instance_id_equal(level->objects.items[object].instance, id) ? object : NO_INDEX;
}

static uint64_t hash_of(LevelReader *reader, Value value) {
    uint64_t hash = HASH_START + value.type;
    switch (value.type) {
    case TYPE_NIL: break;
    case TYPE_BOOL: return hash * 2 + value.boolean;
    case TYPE_INTEGER: return hash_mix(hash) + (uint64_t)value.integer;
    case TYPE_COLOR: return hash_mix(hash) + value.color;
    case TYPE_NUMBER: return hash_bytes(hash, &value.number, sizeof value.number);
    case TYPE_VECTOR: return hash_bytes(hash, &value.vector, sizeof value.vector);
    case TYPE_QUAT: return hash_bytes(hash, &value.quat, sizeof value.quat);
    case TYPE_POSE: return hash_bytes(hash, &value.pose, sizeof value.pose);
    case TYPE_STRING: return add_text(hash, value.string);
    case TYPE_NUMBERS: return hash_bytes(hash, value.numbers.items, value.numbers.count * sizeof(float));
    case TYPE_STRINGS:
        for (uint32_t i = 0; i < value.strings.count; i++) hash = add_text(hash, value.strings.items[i]);
        break;
    case TYPE_REFERENCE: {
        uint32_t object = level_reader_object(reader, value.reference);
        return object == NO_INDEX ? hash : hash_mix(hash) + reader->level->objects.items[object].path;
    }
    }
    return hash;
}

/* The place of the first. */
static uint32_t defaults_of(LevelReader *reader, const Class *class) {
    if (!reader->blank) reader->blank = world_create(&(WorldDef){reader->world->def.metric, reader->world->def.flat});
    if (map_get(&reader->classes, (uintptr_t) class) == NO_INDEX) {
        const Instance *blank = world_new(reader->blank, class, NULL);
        map_put(&reader->classes, (uintptr_t) class, reader->defaults.count);
        for (uint32_t i = 0; i < class_property_count(class); i++)
            array_push(&reader->defaults, level_tracks(blank, class_property(class, i))
                                              ? world_get(reader->blank, blank, class_property(class, i))
                                              : VALUE_NIL);
    }
    return map_get(&reader->classes, (uintptr_t) class);
}

static uint32_t describe_as(LevelReader *reader, const Instance *instance, const Class *class, uint32_t usual) {
    if (class->base) usual = describe_as(reader, instance, class->base, usual);
    for (uint32_t i = 0; i < class->property_count; i++, usual++) {
        const Property *property = &class->properties[i];
        assert(usual < reader->defaults.count && reader->defaults.items);
        if (!property_is_stored(property, instance)) continue;
        Value value = world_get(reader->world, instance, property);
        if ((property->is_set || !value_equal(value, reader->defaults.items[usual])) &&
            level_tracks(instance, property))
            array_push(&reader->entries,
                       (LevelEntry){level_key(property->name, false), folded(hash_of(reader, value))});
    }
    return usual;
}

void level_reader_describe(LevelReader *reader, const Instance *instance) {
    reader->entries.count = 0;
    if (!instance) return;
    describe_as(reader, instance, instance->class, defaults_of(reader, instance->class));
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        const Attribute *attribute = &instance->attributes->items[i];
        array_push(&reader->entries,
                   (LevelEntry){level_key(attribute->name, true), folded(hash_of(reader, attribute->value))});
    }
}

void level_reader_free(LevelReader *reader) {
    world_free(reader->blank);
    array_free(&reader->objects);
    map_free(&reader->classes);
    array_free(&reader->defaults);
    array_free(&reader->entries);
}

void level_find_paths(Level *level) {
    Map earlier = {0};
    for (uint32_t i = 0; i < level->objects.count; i++) {
        LevelObject *object = &level->objects.items[i];
        uint64_t group = map_key(object->parent, object->label);
        uint32_t place = map_get(&earlier, group) + 1;
        map_put(&earlier, group, place);
        uint32_t above = object->parent == NO_INDEX ? 0 : level->objects.items[object->parent].path;
        object->path = folded(hash_mix(map_key(above, object->label)) + place);
    }
    map_free(&earlier);
}

Level level_of(const World *world) {
    Level level = {0};
    const InstanceId roots[LEVEL_ROOTS] = {world->workspace->id, world->storage->id, world->crowd->starter};
    for (uint32_t i = 0; i < LEVEL_ROOTS; i++)
        array_push(&level.objects, (LevelObject){NO_INDEX, i, .instance = roots[i]});
    for (uint32_t i = 0; i < level.objects.count; i++) {
        const Instance *parent = world_instance(world, level.objects.items[i].instance);
        if (!parent) continue;
        world_each_child(world, child, parent)
            if (!(child->class->flags & CLASS_BUILT_IN))
                array_push(&level.objects,
                           (LevelObject){i, folded(add_text(add_text(HASH_START, child->class->name), child->name)),
                                         .instance = child->id});
    }
    level_find_paths(&level);
    LevelReader reader = {world, &level};
    array_each(LevelObject, object, &level.objects) {
        const Part *part = world_part(world, object->instance);
        level_reader_describe(&reader, world_instance(world, object->instance));
        object->first = level.entries.count;
        object->count = reader.entries.count;
        object->pose = part ? world_part_pose(world, part) : POSE_IDENTITY;
        array_each(const LevelEntry, entry, &reader.entries) array_push(&level.entries, *entry);
        object->content = folded(hash_bytes(hash_bytes(HASH_START, &object->pose, sizeof object->pose),
                                            reader.entries.items, object->count * sizeof(LevelEntry)));
    }
    level_reader_free(&reader);
    return level;
}

void level_free(Level *level) {
    array_free(&level->objects);
    array_free(&level->entries);
}

uint64_t level_digest(const Level *level) {
    uint64_t digest = 0;
    array_each(const LevelObject, object, &level->objects) digest += hash_mix(map_key(object->path, object->content));
    return digest;
}
