/* GET /tree: one instance with its properties, and an outline of what is below it. */
#include "base/flags.h"
#include "server/daemon/admin/control.h"

#include <microhttpd.h>
#include <string.h>

/* The answer is made between two ticks, so it must stay small. */
enum { MAX_INSTANCES = 2000, MAX_LIST_ITEMS = 64, DEFAULT_DEPTH = 2 };

static Json *json_of_float(float number) {
    char text[32];
    snprintf(text, sizeof text, "%.7g", number);
    return json_new_number(strtod(text, NULL));
}

static Json *json_of_floats(const float *numbers, uint32_t count) {
    Json *list = json_new(JSON_LIST);
    for (uint32_t i = 0; i < count && i < MAX_LIST_ITEMS; i++) json_add(list, NULL, json_of_float(numbers[i]));
    if (count > MAX_LIST_ITEMS) json_add(list, NULL, json_new_text("..."));
    return list;
}

/* Attributes keep all of a double, and properties only a float. */
static Json *json_of_value(const World *world, Value value, bool exact) {
    char text[WORLD_PATH_BYTES];
    const Instance *named = value.type == TYPE_REFERENCE ? world_instance(world, value.reference) : NULL;
    switch (value.type) {
    case TYPE_BOOL: return json_new_bool(value.boolean);
    case TYPE_INTEGER: return json_new_integer(value.integer);
    case TYPE_NUMBER: return exact ? json_new_number(value.number) : json_of_float((float)value.number);
    case TYPE_STRING: return json_new_text(value.string);
    case TYPE_VECTOR: return json_of_floats((float[]){value.vector.x, value.vector.y, value.vector.z}, 3);
    case TYPE_QUAT: return json_of_floats((float[]){value.quat.x, value.quat.y, value.quat.z, value.quat.w}, 4);
    case TYPE_POSE: {
        Json *pose = json_new(JSON_OBJECT);
        json_add(pose, "position", json_of_value(world, value_vector(value.pose.position), exact));
        json_add(pose, "orientation", json_of_value(world, value_quat(value.pose.orientation), exact));
        return pose;
    }
    case TYPE_COLOR: snprintf(text, sizeof text, "#%06x", value.color); return json_new_text(text);
    case TYPE_NUMBERS: return json_of_floats(value.numbers.items, value.numbers.count);
    case TYPE_STRINGS: {
        Json *list = json_new(JSON_LIST);
        for (uint32_t i = 0; i < value.strings.count; i++) json_add(list, NULL, json_new_text(value.strings.items[i]));
        return list;
    }
    default: return named ? json_new_text(world_path(world, named, text)) : json_new(JSON_NULL);
    }
}

static void add_values(Json *to, const World *world, const Instance *instance) {
    Json *properties = json_add(to, "properties", json_new(JSON_OBJECT)),
         *attributes = json_add(to, "attributes", json_new(JSON_OBJECT));
    for (uint32_t i = 0; i < class_property_count(instance->class); i++) {
        const Property *property = class_property(instance->class, i);
        /* Reading a joint's load may start the measuring of it, and nothing but a tick may change the world. */
        if ((property->flags & PROPERTY_READING) == PROPERTY_READING) continue;
        json_add(properties, property->name, json_of_value(world, world_get(world, instance, property), false));
    }
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        const Attribute *attribute = &instance->attributes->items[i];
        json_add(attributes, attribute->name, json_of_value(world, attribute->value, true));
    }
}

static void add_outline(Json *to, const World *world, const Instance *instance, int64_t depth, uint32_t *room) {
    char name[WORLD_MAX_NAME_BYTES + 16];
    snprintf(name, sizeof name, instance->ordinal > 1 ? "%s#%u" : "%s", instance->name, instance->ordinal);
    json_add(to, "name", json_new_text(name));
    json_add(to, "class", json_new_text(instance->class->name));
    Json *children = json_add(to, "children", json_new(JSON_LIST));
    uint32_t omitted = 0;
    world_each_child(world, child, instance) {
        if (!depth || !*room) {
            omitted++;
            continue;
        }
        --*room;
        Json *item = json_new(JSON_OBJECT);
        json_add(children, NULL, item);
        add_outline(item, world, child, depth - 1, room);
    }
    if (omitted) json_add(to, "omitted", json_new_number(omitted));
}

static const Instance *find(const Sim *sim, const char *path) {
    const World *world = sim_world(sim);
    const char *const names[] = {"workspace", "storage", "Players"};
    const Instance *const roots[] = {world->workspace, world->storage, sim_players(sim)->instance};
    size_t length = strcspn(path, "/");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncmp(path, names[i], length) == 0)
            return path[length] && path[length + 1] ? world_find(world, roots[i], path + length + 1) : roots[i];
    return path[0] ? world_find(world, world->workspace, path) : world->workspace;
}

unsigned control_tree(Daemon *daemon, Call *call) {
    const char *path = call_text(call, "path", ""), *levels = call_text(call, "depth", NULL);
    int64_t depth = DEFAULT_DEPTH;
    Error err;
    if (levels && !flag_assign(&(Flag){.type = FLAG_INTEGER, .value = &depth, .high = WORLD_MAX_DEPTH}, levels, &err))
        return call_fail(call, MHD_HTTP_BAD_REQUEST, "depth: %s", err.text);
    const Instance *top = find(daemon->sim, path);
    if (!top) return call_fail(call, MHD_HTTP_NOT_FOUND, "there is nothing at \"%.200s\"", path);
    add_outline(call->answer, sim_world(daemon->sim), top, depth, &(uint32_t){MAX_INSTANCES});
    add_values(call->answer, sim_world(daemon->sim), top);
    return MHD_HTTP_OK;
}
