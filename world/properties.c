/* Reading, checking and writing properties by their properties. */
#include "world/audience.h"

#include <stdio.h>
#include <string.h>

/* For properties without a range: beyond any use, and its square still fits a float. */
#define LARGEST_NUMBER 1e15

static void *field_of(const Instance *instance, const Property *property) {
    return (char *)(property->rare ? instance->rare : (const void *)instance) + property->offset;
}

Value world_get(const World *world, const Instance *instance, const Property *property) {
    if (property->get) return property->get(world, instance);
    const void *field = field_of(instance, property);
    switch (property->type) {
    case TYPE_NIL: break;
    case TYPE_BOOL: return value_bool(*(const bool *)field);
    case TYPE_INTEGER: return value_integer(*(const uint32_t *)field);
    case TYPE_NUMBER: return value_number(*(const float *)field);
    case TYPE_STRING:
        return value_string(property->choices ? property->choices[*(const uint8_t *)field]
                                              : *(const char *const *)field);
    case TYPE_VECTOR: return value_vector(*(const Vec3 *)field);
    case TYPE_QUAT: return value_quat(*(const Quat *)field);
    case TYPE_POSE: return value_pose(*(const Pose *)field);
    case TYPE_COLOR: return value_color(*(const uint32_t *)field);
    case TYPE_REFERENCE:
        return world_instance(world, *(const InstanceId *)field) ? value_reference(*(const InstanceId *)field)
                                                                 : VALUE_NIL;
    case TYPE_NUMBERS: return (Value){TYPE_NUMBERS, .numbers = *(const NumberList *)field};
    case TYPE_STRINGS: return (Value){TYPE_STRINGS, .strings = *(const StringList *)field};
    }
    return VALUE_NIL;
}

static void replace_string(World *world, const char **field, const char *text) {
    const char *old = *field;
    *field = text ? strings_intern(&world->strings, text) : NULL;
    strings_release(&world->strings, old);
}

static void replace_numbers(NumberList *field, NumberList list) {
    const float *old = field->items;
    *field = (NumberList){list.count ? memory_copy(list.items, list.count * sizeof(float)) : NULL, list.count};
    memory_free((void *)old);
}

static void replace_strings(World *world, StringList *field, StringList list) {
    const char **items = list.count ? memory_new(list.count, sizeof *items) : NULL;
    for (uint32_t i = 0; i < list.count; i++) items[i] = strings_intern(&world->strings, list.items[i]);
    for (uint32_t i = 0; i < field->count; i++) strings_release(&world->strings, field->items[i]);
    memory_free((void *)field->items);
    *field = (StringList){items, list.count};
}

static void store(World *world, void *field, const Property *property, Value value) {
    switch (property->type) {
    case TYPE_NIL: break;
    case TYPE_BOOL: *(bool *)field = value.boolean; break;
    case TYPE_INTEGER: *(uint32_t *)field = (uint32_t)value.integer; break;
    case TYPE_NUMBER: *(float *)field = (float)value.number; break;
    case TYPE_STRING:
        if (property->choices)
            *(uint8_t *)field = (uint8_t)property_choice_index(property, value.string);
        else
            replace_string(world, field, value.string);
        break;
    case TYPE_VECTOR: *(Vec3 *)field = value.vector; break;
    case TYPE_QUAT: *(Quat *)field = value.quat; break;
    case TYPE_POSE: *(Pose *)field = value.pose; break;
    case TYPE_COLOR: *(uint32_t *)field = value.color; break;
    case TYPE_REFERENCE: *(InstanceId *)field = value.type == TYPE_NIL ? NO_INSTANCE : value.reference; break;
    case TYPE_NUMBERS: replace_numbers(field, value.numbers); break;
    case TYPE_STRINGS: replace_strings(world, field, value.strings); break;
    }
}

static double clamped(const World *world, const Property *property, double x) {
    bool ranged = property->low < property->high;
    double low = ranged ? property->low : -LARGEST_NUMBER,
           high = ranged ? property_high(property, world->def.metric) : LARGEST_NUMBER;
    return x < low ? low : x > high ? high : x;
}

static Vec3 clamped_vector(const World *world, const Property *property, Vec3 v) {
    return vec3((float)clamped(world, property, v.x), (float)clamped(world, property, v.y),
                (float)clamped(world, property, v.z));
}

static bool check_quat(Quat *q, Error *err) {
    float squared = quat_dot(*q, *q);
    if (squared < 1e-12f) return fail(err, "a quaternion of zeros is no rotation; [0, 0, 0, 1] is upright");
    /* One that is as near to unit length as floats get keeps its bits, so that it survives a round trip. */
    if (fabsf(squared - 1) > 1e-6f) *q = quat_unit(*q);
    return true;
}

static bool check_choice(const Property *property, const char *name, Error *err) {
    if (property_choice_index(property, name) >= 0) return true;
    Suggestion suggestion = {.typed = name};
    char list[256] = "";
    for (const char *const *choice = property->choices; *choice; choice++) {
        suggestion_offer(&suggestion, *choice);
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", list[0] ? ", " : "", *choice);
    }
    return fail(err, "\"%.60s\" is not one of %s%s", name, list, suggestion.hint);
}

static bool check_reference(const World *world, const Property *property, InstanceId id, Error *err) {
    const Instance *target = world_instance(world, id);
    if (!target) return fail(err, "that instance has been destroyed");
    bool stands_in = (property->flags & PROPERTY_OR_CHARACTER) && (target->class->flags & CLASS_CHARACTER);
    if (property->target && !stands_in && !class_is(target->class, property->target))
        return fail(err, "expected a %s, but %s is a %s", property->target->name, target->name, target->class->name);
    return true;
}

/* The spellings of one value that files and scripts may use. */
static Value converted(const World *world, const Property *property, Value value) {
    if (value.type == TYPE_INTEGER && property->type != TYPE_INTEGER) value = value_number((double)value.integer);
    if (value.type == TYPE_NUMBER && value.number == INFINITY && (property->flags & PROPERTY_CAP))
        return value_number(clamped(world, property, value.number));
    if (value.type != TYPE_NUMBER || !isfinite(value.number)) return value;
    if (property->flags & PROPERTY_OR_NUMBER)
        return value_vector(vec3(0, (float)-clamped(world, property, value.number), 0));
    bool whole = value.number == floor(value.number) && fabs(value.number) < LARGEST_NUMBER;
    return property->type == TYPE_INTEGER && whole ? value_integer((int64_t)value.number) : value;
}

bool world_check_value(const World *world, const Property *property, Value *value, Error *err) {
    *value = converted(world, property, *value);
    if (!value_is_finite(*value)) return fail(err, "expected finite numbers, found NaN or infinity");
    if (value->type == TYPE_NIL && property->type == TYPE_REFERENCE) return true;
    if (value->type != property->type)
        return fail(err, "expected %s, found %s", value_type_name(property->type), value_type_name(value->type));
    switch (value->type) {
    case TYPE_INTEGER:
        value->integer = (int64_t)clamped(world, property, (double)value->integer);
        return (value->integer >= 0 && value->integer <= UINT32_MAX) ||
               fail(err, "expected a number from 0 to 4294967295");
    case TYPE_NUMBER: value->number = (float)clamped(world, property, value->number); return true;
    case TYPE_STRING:
        if (property->choices) return check_choice(property, value->string, err);
        return strlen(value->string) <= WORLD_MAX_STRING_BYTES ||
               fail(err, "a string has at most %d bytes", WORLD_MAX_STRING_BYTES);
    case TYPE_VECTOR: value->vector = clamped_vector(world, property, value->vector); return true;
    case TYPE_QUAT: return check_quat(&value->quat, err);
    case TYPE_POSE:
        value->pose.position = clamped_vector(world, property, value->pose.position);
        return check_quat(&value->pose.orientation, err);
    case TYPE_REFERENCE: return check_reference(world, property, value->reference, err);
    default: return true;
    }
}

bool world_set(World *world, Instance *instance, const Property *property, Value value, Error *err) {
    if (instance->destroyed) return fail(err, "%s has been destroyed", instance->name);
    if (property->flags & PROPERTY_READ_ONLY) return fail(err, "it can only be read");
    if (!world_check_value(world, property, &value, err)) return false;
    if (instance->class->admit && !instance->class->admit(world, instance, property, value, err)) return false;
    /* A live property may be stale, and writing it may act even so: it wakes a body, or ends an override. */
    bool same = !(property->flags & PROPERTY_LIVE) && value_equal(world_get(world, instance, property), value);
    /* A reference to what was destroyed reads as nil, but differs from none. */
    if (value.type == TYPE_NIL && !property->get)
        same = !((const InstanceId *)field_of(instance, property))->generation;
    if (property->set) {
        if (!property->set(world, instance, value, err)) return false;
    } else if (!same) {
        if (property->rare) world_own_rare(instance);
        store(world, field_of(instance, property), property, value);
    }
    if (same && world_governing_owner(world, instance))
        world_notify(world, (Change){CHANGE_REWRITE, instance, property});
    if (same) return true;
    world_mark(world, instance, property->effects);
    world_notify(world, (Change){CHANGE_PROPERTY, .instance = instance, .property = property});
    return true;
}

static uint32_t rare_size_of(const Class *class) {
    while (class->base && !class->rare_size) class = class->base;
    return class->rare_size;
}

void *world_own_rare(Instance *instance) {
    if (!instance->owns_rare) instance->rare = memory_copy(instance->rare, rare_size_of(instance->class));
    instance->owns_rare = true;
    return instance->rare;
}

static void store_defaults(World *world, const Class *class, void *block, bool rare) {
    for (; class; class = class->base) {
        for (uint32_t i = 0; i < class->property_count; i++) {
            const Property *property = &class->properties[i];
            if (property->offset || (!property->get && property->rare))
                if (rare == property->rare)
                    store(world, (char *)block + property->offset, property,
                          property_default(property, world->def.metric));
        }
    }
}

void world_properties_init(World *world, Instance *instance) {
    store_defaults(world, instance->class, instance, false);
    if (!rare_size_of(instance->class)) return;
    array_each(RareDefaults, defaults, &world->rare_defaults)
        if (defaults->class == instance->class) instance->rare = defaults->block;
    if (instance->rare) return;
    instance->rare = memory_new(1, rare_size_of(instance->class));
    store_defaults(world, instance->class, instance->rare, true);
    array_push(&world->rare_defaults, (RareDefaults){instance->class, instance->rare});
}

void world_properties_release(World *world, Instance *instance) {
    for (const Class *class = instance->class; class; class = class->base) {
        for (uint32_t i = 0; i < class->property_count; i++) {
            const Property *property = &class->properties[i];
            if (!property->offset) continue;
            void *field = field_of(instance, property);
            if (property->type == TYPE_STRING && !property->choices) replace_string(world, field, NULL);
            if (property->type == TYPE_NUMBERS) replace_numbers(field, (NumberList){0});
            if (property->type == TYPE_STRINGS) replace_strings(world, field, (StringList){0});
        }
    }
    if (instance->owns_rare) memory_free(instance->rare);
    memory_free(instance->audience);
}
