/* GET /tree: one instance with its properties, and an outline of what is below it. */
#include "base/flags.h"
#include "server/host/control.h"

#include <microhttpd.h>
#include <string.h>

/* The answer is made between two ticks, so it must stay small. */
enum { MAX_INSTANCES = 2000, MAX_LIST_ITEMS = 64, DEFAULT_DEPTH = 2 };

static cJSON *json_of_float(float number) {
    char text[32];
    snprintf(text, sizeof text, "%.7g", number);
    return cJSON_CreateNumber(strtod(text, NULL));
}

static cJSON *json_of_floats(const float *numbers, uint32_t count) {
    cJSON *list = cJSON_CreateArray();
    for (uint32_t i = 0; i < count && i < MAX_LIST_ITEMS; i++) cJSON_AddItemToArray(list, json_of_float(numbers[i]));
    if (count > MAX_LIST_ITEMS) cJSON_AddItemToArray(list, cJSON_CreateString("..."));
    return list;
}

/* Attributes keep all of a double, and properties only a float. */
static cJSON *json_of_value(const World *world, Value value, bool exact) {
    char text[WORLD_PATH_BYTES];
    const Instance *named = value.type == TYPE_REFERENCE ? world_instance(world, value.reference) : NULL;
    switch (value.type) {
    case TYPE_BOOL: return cJSON_CreateBool(value.boolean);
    case TYPE_INTEGER: snprintf(text, sizeof text, "%lld", (long long)value.integer); return cJSON_CreateRaw(text);
    case TYPE_NUMBER: return exact ? cJSON_CreateNumber(value.number) : json_of_float((float)value.number);
    case TYPE_STRING: return cJSON_CreateString(value.string);
    case TYPE_VECTOR: return json_of_floats((float[]){value.vector.x, value.vector.y, value.vector.z}, 3);
    case TYPE_QUAT: return json_of_floats((float[]){value.quat.x, value.quat.y, value.quat.z, value.quat.w}, 4);
    case TYPE_POSE: {
        cJSON *pose = cJSON_CreateObject();
        cJSON_AddItemToObject(pose, "position", json_of_value(world, value_vector(value.pose.position), exact));
        cJSON_AddItemToObject(pose, "orientation", json_of_value(world, value_quat(value.pose.orientation), exact));
        return pose;
    }
    case TYPE_COLOR: snprintf(text, sizeof text, "#%06x", value.color); return cJSON_CreateString(text);
    case TYPE_NUMBERS: return json_of_floats(value.numbers.items, value.numbers.count);
    case TYPE_STRINGS:
        return cJSON_CreateStringArray(value.strings.count ? value.strings.items : &(const char *){""},
                                       (int)value.strings.count);
    default: return named ? cJSON_CreateString(world_path(world, named, text)) : cJSON_CreateNull();
    }
}

static void add_values(cJSON *to, const World *world, const Instance *instance) {
    cJSON *properties = cJSON_AddObjectToObject(to, "properties"),
          *attributes = cJSON_AddObjectToObject(to, "attributes");
    for (uint32_t i = 0; i < class_property_count(instance->class); i++) {
        const Property *property = class_property(instance->class, i);
        /* Reading a joint's load may start the measuring of it, and nothing but a tick may change the world. */
        if ((property->flags & PROPERTY_READING) == PROPERTY_READING) continue;
        cJSON_AddItemToObject(properties, property->name,
                              json_of_value(world, world_get(world, instance, property), false));
    }
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        const Attribute *attribute = &instance->attributes->items[i];
        cJSON_AddItemToObject(attributes, attribute->name, json_of_value(world, attribute->value, true));
    }
}

static void add_outline(cJSON *to, const World *world, const Instance *instance, int64_t depth, uint32_t *room) {
    char name[WORLD_MAX_NAME_BYTES + 16];
    snprintf(name, sizeof name, instance->ordinal > 1 ? "%s#%u" : "%s", instance->name, instance->ordinal);
    cJSON_AddStringToObject(to, "name", name);
    cJSON_AddStringToObject(to, "class", instance->class->name);
    cJSON *children = cJSON_AddArrayToObject(to, "children");
    uint32_t omitted = 0;
    world_each_child(world, child, instance) {
        if (!depth || !*room) {
            omitted++;
            continue;
        }
        --*room;
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(children, item);
        add_outline(item, world, child, depth - 1, room);
    }
    if (omitted) cJSON_AddNumberToObject(to, "omitted", omitted);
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
