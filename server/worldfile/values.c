/* JSON into the values of properties and attributes. */
#include "base/color.h"
#include "server/worldfile/loader.h"
#include "server/worldfile/project.h"
#include "world/classes/script.h"

#include <string.h>

/* The greatest float, as it is printed; and less for a rotation, whose square must fit. Properties clamp further. */
#define LARGEST_NUMBER 3.4028235e38
#define LARGEST_IN_ROTATION 1e18

static bool refuse(const char *expected, const Json *json, Error *err) {
    if (json_is(json, JSON_STRING)) return fail(err, "expected %s, found \"%.60s\"", expected, json->text);
    return fail(err, "expected %s, found %s", expected, json_kind_name(json));
}

static bool parse_floats(const Json *json, float *floats, int count, const char *expected, Error *err) {
    if (!json_is(json, JSON_LIST)) return refuse(expected, json, err);
    if ((int)json_count(json) != count)
        return fail(err, "expected %s, found a list of %d", expected, (int)json_count(json));
    int i = 0;
    for (const Json *item = json->child; item; item = item->next, i++) {
        double number;
        if (!json_as_number(item, &number)) return refuse("a number", item, err) || fail_in(err, "item %d: ", i + 1);
        if (fabs(number) > (i >= count - 4 && count > 3 ? LARGEST_IN_ROTATION : LARGEST_NUMBER))
            return fail(err, "item %d: the number %g is too large", i + 1, number);
        floats[i] = (float)number;
    }
    return true;
}

static bool parse_color(const Json *json, Value *value, Error *err) {
    static const char expected[] = "a colour: \"#rrggbb\", or [r, g, b] from 0 to 1";
    *value = value_color(0);
    if (json_is(json, JSON_STRING)) return color_parse(json->text, &value->color) || refuse(expected, json, err);
    float rgb[3] = {0};
    if (!parse_floats(json, rgb, 3, expected, err)) return false;
    for (int i = 0; i < 3; i++) {
        if (rgb[i] < 0 || rgb[i] > 1) return fail(err, "expected %s, found %g", expected, rgb[i]);
        value->color = value->color << 8 | (uint32_t)floorf(rgb[i] * 255 + 0.5f);
    }
    return true;
}

static bool parse_numbers(const Json *json, Value *value, Error *err) {
    int count = (int)json_count(json);
    float *items = memory_new((size_t)count + 1, sizeof *items);
    *value = (Value){TYPE_NUMBERS, .numbers = {items, (uint32_t)count}};
    return parse_floats(json, items, count, "a list of numbers", err);
}

static bool parse_strings(const Json *json, Value *value, Error *err) {
    if (!json_is(json, JSON_LIST)) return refuse("a list of strings", json, err);
    const char **items = memory_new((size_t)(int)json_count(json) + 1, sizeof *items);
    *value = (Value){TYPE_STRINGS, .strings = {items, 0}};
    json_each(item, json) {
        if (!json_is(item, JSON_STRING))
            return refuse("a string", item, err) || fail_in(err, "item %u: ", value->strings.count + 1);
        items[value->strings.count++] = item->text;
    }
    return true;
}

static bool parse_vector(const Property *property, const WorldDef *def, const Json *json, Value *value, Error *err) {
    *value = value_number(0);
    if ((property->flags & PROPERTY_OR_NUMBER) && json_as_number(json, &value->number)) return true;
    float v[3] = {0, 0, property_default(property, def->metric).vector.z};
    /* Two angles would not be the one that a flat world turns by. */
    bool short_form = def->flat && (int)json_count(json) == 2 && strcmp(property->name, "rotation") != 0;
    const char *expected = property->flags & PROPERTY_OR_NUMBER ? "a number, or [x, y, z]" : "3 numbers, [x, y, z]";
    bool parsed = parse_floats(json, v, short_form ? 2 : 3, expected, err);
    *value = value_vector(vec3(v[0], v[1], v[2]));
    return parsed;
}

bool loader_parse_value(const Property *property, const WorldDef *def, const Json *json, Value *value, Error *err) {
    *value = (Value){property->type};
    float v[7] = {0};
    switch (property->type) {
    case TYPE_BOOL: return json_as_bool(json, &value->boolean) || refuse("true or false", json, err);
    case TYPE_INTEGER:
    case TYPE_NUMBER:
        value->type = TYPE_NUMBER;
        return json_as_number(json, &value->number) || refuse(value_type_name(property->type), json, err);
    case TYPE_STRING: value->string = json->text; return json_is(json, JSON_STRING) || refuse("a string", json, err);
    case TYPE_VECTOR: return parse_vector(property, def, json, value, err);
    case TYPE_QUAT:
        if (!parse_floats(json, v, 4, "4 numbers, [x, y, z, w]", err)) return false;
        value->quat = (Quat){v[0], v[1], v[2], v[3]};
        return true;
    case TYPE_POSE:
        if (!parse_floats(json, v, 7, "7 numbers, a position and then a quaternion", err)) return false;
        value->pose = (Pose){{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}};
        return true;
    case TYPE_COLOR: return parse_color(json, value, err);
    case TYPE_NUMBERS: return parse_numbers(json, value, err);
    case TYPE_STRINGS: return parse_strings(json, value, err);
    default: return refuse("the path of an object", json, err);
    }
}

bool loader_parse_plain(const Json *json, Value *value, Error *err) {
    Property property = {"", json_is(json, JSON_TRUE) || json_is(json, JSON_FALSE) ? TYPE_BOOL
                             : json_is(json, JSON_NUMBER)                          ? TYPE_NUMBER
                             : json_is(json, JSON_STRING)                          ? TYPE_STRING
                             : json_is(json, JSON_LIST)                            ? TYPE_VECTOR
                                                                                   : TYPE_NIL};
    if (json_is(json, JSON_OBJECT) && json->child && !json->child->next) {
        json = json->child;
        if (strcmp(json->key, "color") == 0) property.type = TYPE_COLOR;
        if (strcmp(json->key, "cframe") == 0) property.type = TYPE_POSE;
    } else if (json_is(json, JSON_NULL)) {
        *value = VALUE_NIL;
        return true;
    }
    if (property.type) return loader_parse_value(&property, &(WorldDef){0}, json, value, err);
    return fail(err, "expected true, false, a number, a string, [x, y, z], or an object whose one key is "
                     "\"color\", \"cframe\" or \"instance\"");
}

void loader_free_value(Value value) {
    if (value.type == TYPE_NUMBERS) free((void *)value.numbers.items);
    if (value.type == TYPE_STRINGS) free((void *)value.strings.items);
}

static bool check_range(Loader *loader, const Instance *instance, const Property *property, Value value, uint32_t line,
                        Error *err) {
    if (property->low >= property->high || (value.type != TYPE_NUMBER && value.type != TYPE_VECTOR)) return true;
    double least = value.type == TYPE_NUMBER ? value.number : vec3_least(value.vector);
    double most = value.type == TYPE_NUMBER ? value.number : vec3_greatest(value.vector);
    double high = property_high(property, loader->world->def.metric);
    bool under = least < property->low && least != (float)property->low, over = most > high && most != (float)high;
    if (!under && !over) return true;
    if ((least < 0 && (property->flags & PROPERTY_POSITIVE)) || (property->flags & PROPERTY_FILE_ONLY))
        return fail(err, "expected %.10g to %.10g, found %g", property->low, high, under ? least : most);
    loader_report(loader, SEVERITY_WARNING, line, instance, property->name, "%g is clamped to %.10g",
                  under ? least : most, under ? property->low : high);
    return true;
}

static bool store(Loader *loader, Instance *instance, const Property *property, Value value, Error *err) {
    World *world = loader->world;
    char joined[PROJECT_PATH_BYTES], resolved[PROJECT_PATH_BYTES];
    if ((property->flags & PROPERTY_PATH) && value.string[0]) {
        bool is_needed = !loader->source->scripts_may_be_missing || !class_is(instance->class, &lua_source_class);
        if (!project_join(loader->files.items[loader->in.file].path, value.string, joined, err) ||
            (is_needed && !project_find(&loader->source->project, joined, resolved, err)))
            return false;
        value.string = joined;
    }
    /* A name of art is no path, unless it says so. */
    const char *from = loader->files.items[loader->in.file].path;
    if (value.type == TYPE_STRING && strcmp(property->name, "mesh") == 0 && strncmp(value.string, "./", 2) == 0 &&
        strchr(from, '/') && project_join(from, value.string, joined, NULL))
        value.string = joined;
    /* Such a property of the workspace has already decided how the world was made. */
    if ((property->flags & PROPERTY_FILE_ONLY) && (property->flags & PROPERTY_READ_ONLY))
        return world_check_value(world, property, &value, err);
    return world_set(world, instance, property, value, err);
}

void loader_set(Loader *loader, Instance *instance, const Property *property, JsonSpan span) {
    if (property->type == TYPE_REFERENCE && (span.text[0] == '"' || span.text[0] == 'n')) {
        if (span.text[0] == '"') array_push(&loader->references, (Reference){instance, property, NULL, span});
        return;
    }
    Json *json = json_tree(span);
    Value value;
    Error err;
    if (!loader_parse_value(property, &loader->world->def, json, &value, &err) ||
        !check_range(loader, instance, property, value, span.line, &err) ||
        !store(loader, instance, property, value, &err))
        loader_report(loader, SEVERITY_FAULT, span.line, instance, property->name, "%s", err.text);
    loader_free_value(value);
    json_free(json);
}

bool loader_expect_object(Loader *loader, const Instance *instance, const char *key, JsonSpan span) {
    if (span.text[0] == '{') return true;
    loader_report(loader, SEVERITY_FAULT, span.line, instance, key, "expected an object, found %s",
                  json_span_kind_name(span));
    return false;
}

/* {"instance": "path"} */
static bool is_reference(const Json *json) {
    const Json *only = json_is(json, JSON_OBJECT) ? json->child : NULL;
    return only && !only->next && strcmp(only->key, "instance") == 0 && json_is(only, JSON_STRING);
}

void loader_read_attributes(Loader *loader, Instance *instance, JsonSpan object) {
    if (!loader_expect_object(loader, instance, "attributes", object)) return;
    JsonSpan key, span;
    for (JsonCursor cursor = json_enter(object); json_next(&cursor, &key) && json_next(&cursor, &span);) {
        char name[KEY_BYTES];
        json_string(key, name, sizeof name);
        Json *json = json_tree(span);
        Value value = value_integer(json->integer);
        Error err;
        if (is_reference(json)) {
            JsonCursor inner = json_enter(span);
            json_next(&inner, &span);
            json_next(&inner, &span);
            array_push(&loader->references, (Reference){instance, NULL, memory_copy_text(name), span});
        } else if (!((loader_in_save(loader) && json->is_integer) || loader_parse_plain(json, &value, &err)) ||
                   !world_set_attribute(loader->world, instance, name, value, &err)) {
            loader_report(loader, SEVERITY_FAULT, key.line, instance, "attributes", "%s: %s", name, err.text);
        }
        json_free(json);
    }
}

static bool read_field(const FileKey *key, const Json *item, Value *values, Error *err) {
    Suggestion suggestion = {.typed = item->key};
    for (int i = 0; i < FILE_KEY_MAX_FIELDS && key->fields[i]; i++) {
        suggestion_offer(&suggestion, key->fields[i]);
        if (strcmp(key->fields[i], item->key) != 0) continue;
        values[i] = value_number(0);
        return json_as_number(item, &values[i].number) || loader_parse_plain(item, &values[i], err) ||
               fail_in(err, "%s: ", item->key);
    }
    return fail(err, "unknown key \"%.100s\"%s", item->key, suggestion.hint);
}

void loader_read_file_key(Loader *loader, Instance *instance, const FileKey *key, JsonSpan object) {
    if (!loader_expect_object(loader, instance, key->name, object)) return;
    Json *json = json_tree(object);
    Value values[FILE_KEY_MAX_FIELDS] = {0};
    Error err;
    const Json *item = json->child;
    while (item && read_field(key, item, values, &err)) item = item->next;
    if (item || !key->read(loader->world, instance, values, &err))
        loader_report(loader, SEVERITY_FAULT, (item ? item : json)->line, instance, key->name, "%s", err.text);
    json_free(json);
}
