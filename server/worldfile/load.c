#include "server/worldfile/worldfile.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static Value read_value(const cJSON *json) {
    if (cJSON_IsBool(json)) return value_bool(cJSON_IsTrue(json));
    if (cJSON_IsNumber(json)) return value_number(json->valuedouble);
    if (cJSON_IsString(json)) return value_string(json->valuestring);
    float numbers[4];
    int count = 0;
    for (const cJSON *item = json->child; item; item = item->next) {
        if (count == 4 || !cJSON_IsNumber(item)) return VALUE_NIL;
        numbers[count++] = (float)item->valuedouble;
    }
    if (count == 3) return value_vector(vec3(numbers[0], numbers[1], numbers[2]));
    return count == 4 ? value_quat((Quat){numbers[0], numbers[1], numbers[2], numbers[3]}) : VALUE_NIL;
}

static bool read_properties(World *world, Instance *instance, const cJSON *object, Error *err) {
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item; item = item->next) {
        if (strcmp(item->string, "class") == 0 || strcmp(item->string, "children") == 0) continue;
        Suggestion suggestion;
        const Property *property = class_find_property(instance->class, item->string, &suggestion);
        if (!property) return fail(err, "%s has no property \"%s\"%s", instance->name, item->string, suggestion.hint);
        if (!world_set(world, instance, property, read_value(item), err))
            return fail_in(err, "%s.%s: ", instance->name, property->name);
    }
    return true;
}

static bool read_objects(World *world, Instance *parent, const cJSON *list, Error *err) {
    for (const cJSON *object = list ? list->child : NULL; object; object = object->next) {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "class"));
        Suggestion suggestion;
        const Class *class = class_find(name ? name : "", &suggestion);
        if (!class) return fail(err, "unknown class \"%s\"%s", suggestion.typed, suggestion.hint);
        Instance *instance = world_new(world, class, err);
        if (!instance || !read_properties(world, instance, object, err) ||
            !world_set_parent(world, instance, parent, err) ||
            !read_objects(world, instance, cJSON_GetObjectItemCaseSensitive(object, "children"), err))
            return false;
    }
    return true;
}

static cJSON *read_json(const char *path, Error *err) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        error_set(err, "%s", strerror(errno));
        return NULL;
    }
    Array(char) text = {0};
    for (int c; (c = getc(file)) != EOF;) array_push(&text, (char)c);
    fclose(file);
    cJSON *json = cJSON_ParseWithLength(text.items, text.count);
    if (!json) error_set(err, "not JSON");
    array_free(&text);
    return json;
}

World *worldfile_load(const char *path, WorldDef def, Error *err) {
    cJSON *json = read_json(path, err);
    World *world = world_create(&def);
    bool loaded = json &&
                  read_properties(world, world->workspace, cJSON_GetObjectItemCaseSensitive(json, "workspace"), err) &&
                  read_objects(world, world->workspace, cJSON_GetObjectItemCaseSensitive(json, "objects"), err);
    cJSON_Delete(json);
    if (loaded) return world;
    error_prefix(err, "%s: ", path);
    world_free(world);
    return NULL;
}
