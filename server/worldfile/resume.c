/* What only saves have: the top-level "save", and each object's "resume". Keys that a later release may add to these
 * two are skipped. */
#include "server/worldfile/loader.h"
#include "world/constraint.h"

#include <string.h>

#define MAX_COUNT 9e15
#define MAX_ORDINAL 999999999 /* what a reference can spell */

static bool read_count(const Json *json, double least, double most, uint64_t *count, Error *err) {
    double number;
    if (!json_as_number(json, &number) || number < least || number > most || number != floor(number))
        return fail(err, "expected a whole number from %.0f to %.0f", least, most);
    *count = (uint64_t)number;
    return true;
}

static bool read_copies(Project *project, const Json *list, Error *err) {
    if (!json_is(list, JSON_LIST)) return fail(err, "expected a list, found %s", json_kind_name(list));
    json_each(item, list) {
        const char *path = json_text(json_member(item, "path"));
        const char *text = json_text(json_member(item, "text"));
        if (!path || !text) return fail(err, "each needs a \"path\" and a \"text\"");
        project_add_copy(project, path, text);
    }
    return true;
}

static bool read_save_item(Loader *loader, const char *name, const Json *json, Error *err) {
    if (strcmp(name, "ticks") == 0) return read_count(json, 0, MAX_COUNT, &loader->world->earlier_ticks, err);
    if (strcmp(name, "files") == 0) return read_copies(&loader->source->project, json, err);
    if (strcmp(name, "origin") == 0 && json_is(json, JSON_STRING))
        loader->source->origin = strtoull(json->text, NULL, 16);
    return true;
}

void loader_read_save(Loader *loader, JsonSpan save) {
    if (!loader_expect_object(loader, NULL, "save", save)) return;
    loader->world->resumed = true;
    loader_note_origin(loader, loader->world->workspace, save.line);
    loader_note_origin(loader, loader->world->storage, save.line);
    JsonSpan key, span;
    for (JsonCursor cursor = json_enter(save); json_next(&cursor, &key) && json_next(&cursor, &span);) {
        char name[KEY_BYTES];
        if (strcmp(json_string(key, name, sizeof name), "attributes") == 0) {
            loader_read_attributes(loader, loader->world->storage, span);
            continue;
        }
        if (strcmp(name, "level") == 0) {
            loader->level = span;
            continue;
        }
        Json *json = json_tree(span);
        Error err;
        if (!read_save_item(loader, name, json, &err))
            loader_report(loader, SEVERITY_FAULT, span.line, NULL, "save", "%s: %s", name, err.text);
        json_free(json);
    }
}

static bool read_checked(const World *world, const Property *property, const Json *json, Value *value, Error *err) {
    return loader_parse_value(property, &world->def, json, value, err) &&
           world_check_value(world, property, value, err);
}

static bool read_resume_item(const World *world, const Json *item, Resumed *resumed, Error *err) {
    static const Property frame = {"frame", TYPE_POSE, RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE)};
    static const Property radians = {"radians", TYPE_NUMBER, RANGE(-1e9, 1e9)};
    Value value;
    if (strcmp(item->key, "age") == 0) return read_count(item, 0, MAX_COUNT, &resumed->age, err);
    if (strcmp(item->key, "ordinal") == 0) return read_count(item, 1, MAX_ORDINAL, &resumed->ordinal, err);
    if (strcmp(item->key, "radians") == 0) {
        if (!read_checked(world, &radians, item, &value, err)) return false;
        resumed->radians = (float)value.number;
    } else if (strcmp(item->key, "frame0") == 0 || strcmp(item->key, "frame1") == 0) {
        if (!read_checked(world, &frame, item, &value, err)) return false;
        resumed->frames[item->key[5] - '0'] = value.pose;
        resumed->frame_count++;
    }
    return true;
}

void loader_read_resume(Loader *loader, Instance *instance, JsonSpan span) {
    Resumed resumed = {instance, instance->age, 1, .frames = {POSE_IDENTITY, POSE_IDENTITY}};
    if (span.text && loader_expect_object(loader, instance, "resume", span)) {
        Json *json = json_tree(span);
        Error err;
        json_each(item, json)
            if (!read_resume_item(loader->world, item, &resumed, &err))
                loader_report(loader, SEVERITY_FAULT, item->line, instance, "resume", "%s: %s", item->key, err.text);
        json_free(json);
    }
    instance->age = resumed.age;
    loader->world->next_age = resumed.age + 1;
    if (resumed.age > loader->greatest_age) loader->greatest_age = resumed.age;
    world_set_ordinal(loader->world, instance, (uint32_t)resumed.ordinal);
    if (resumed.frame_count == 2 && class_is(instance->class, &jointed_class)) array_push(&loader->joints, resumed);
}

void loader_resume_tree(Loader *loader) {
    World *world = loader->world;
    if (world->next_age <= loader->greatest_age) world->next_age = loader->greatest_age + 1;
    world_sort_namesakes(world);
}

/* The objects are whole without it. */
void loader_resume_level(Loader *loader) {
    if (!loader->level.text || loader->source->fault_count) return;
    Json *json = json_tree(loader->level);
    Error err;
    loader->in.file = 0;
    if (!level_read(&loader->source->level, loader->world, json_text(json) ? json->text : "", &err))
        loader_report(loader, SEVERITY_WARNING, loader->level.line, NULL, "save", "level: %s", err.text);
    json_free(json);
}

void loader_resume_joints(Loader *loader) {
    array_each(const Resumed, joint, &loader->joints)
        jointed_resume(loader->world, (Jointed *)joint->instance, joint->frames, joint->radians);
    world_flush(loader->world);
}
