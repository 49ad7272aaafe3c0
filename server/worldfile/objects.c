/* The objects of a file, each into an instance. */
#include "base/rotation.h"
#include "server/worldfile/loader.h"
#include "world/classes/containers.h"

#include <string.h>

enum { KEY_CLASS, KEY_NAME, KEY_CHILDREN, KEY_ATTRIBUTES, KEY_RESUME, KEY_COUNT };
static const char *const common_keys[KEY_COUNT] = {"class", "name", "children", "attributes", "resume"};

enum { INCLUDE_FILE, INCLUDE_POSITION, INCLUDE_ROTATION, INCLUDE_ORIENTATION, INCLUDE_COUNT };
static const Property include_properties[INCLUDE_COUNT] = {
    {"file", TYPE_STRING}, {"position", TYPE_VECTOR}, {"rotation", TYPE_VECTOR}, {"orientation", TYPE_QUAT}};

/* Only its keys: what it makes is a Model. */
static const Class include_class = {.name = "Include", .base = &model_class, PROPERTIES(include_properties)};

enum { MAX_FILE_KEYS = 4 };

/* An object's values by key. Those that it lacks have no text. */
typedef struct Object {
    JsonSpan whole;
    const Class *class;
    Instance *instance;
    JsonSpan common[KEY_COUNT], file_keys[MAX_FILE_KEYS];
    uint64_t given; /* which of `properties` are filled */
    JsonSpan *properties;
} Object;

static int common_key_index(const char *name) {
    for (int i = 0; i < KEY_COUNT; i++)
        if (name[0] == common_keys[i][0] && strcmp(name, common_keys[i]) == 0) return i;
    return -1;
}

static void find_common_keys(Object *object) {
    JsonSpan key, value;
    for (JsonCursor cursor = json_enter(object->whole); json_next(&cursor, &key) && json_next(&cursor, &value);) {
        char name[KEY_BYTES];
        int index = common_key_index(json_string(key, name, sizeof name));
        if (index >= 0) object->common[index] = value;
    }
}

static void refuse_key(Loader *loader, const Object *object, const char *name, uint32_t line) {
    Suggestion suggestion = {.typed = name};
    if (loader->source->fault_count < WORLD_FILE_MAX_MESSAGES) {
        class_find_property(object->class, name, &suggestion);
        for (int i = 0; i < KEY_RESUME; i++) suggestion_offer(&suggestion, common_keys[i]);
        for (const FileKey *key = object->class->file_keys; key && key->name; key++)
            suggestion_offer(&suggestion, key->name);
    }
    loader_report(loader, SEVERITY_FAULT, line, object->instance, NULL, "%s has no property \"%s\"%s",
                  object->class->name, name, suggestion.hint);
}

static JsonSpan *place_for_key(Object *object, const char *name) {
    const Property *property = class_find_property(object->class, name, NULL);
    if (property) {
        uint32_t index = class_property_index(object->class, property);
        object->given |= UINT64_C(1) << index;
        return &object->properties[index];
    }
    const FileKey *keys = object->class->file_keys;
    for (int i = 0; keys && i < MAX_FILE_KEYS && keys[i].name; i++)
        if (strcmp(keys[i].name, name) == 0) return &object->file_keys[i];
    return NULL;
}

static void sort_keys(Loader *loader, Object *object) {
    JsonSpan key, value;
    for (JsonCursor cursor = json_enter(object->whole); json_next(&cursor, &key) && json_next(&cursor, &value);) {
        char name[KEY_BYTES];
        int common = common_key_index(json_string(key, name, sizeof name));
        if (common == KEY_ATTRIBUTES || (common >= 0 && !(object->class->flags & CLASS_BUILT_IN))) continue;
        JsonSpan *place = common < 0 ? place_for_key(object, name) : NULL;
        if (place)
            *place = value;
        else if (common < 0)
            refuse_key(loader, object, name, key.line);
        else
            loader_report(loader, SEVERITY_FAULT, key.line, object->instance, name, "a file cannot set it");
    }
}

static const JsonSpan *given_property(const Object *object, const char *name) {
    const Property *property = class_find_property(object->class, name, NULL);
    uint32_t index = property ? class_property_index(object->class, property) : 0;
    return property && object->given >> index & 1 ? &object->properties[index] : NULL;
}

static void refuse_rivals(Loader *loader, const Object *object) {
    static const char *const rivals[][2] = {
        {"rotation", "orientation"}, {"cframe", "position"}, {"cframe", "rotation"}, {"cframe", "orientation"}};
    for (size_t i = 0; i < COUNT_OF(rivals); i++) {
        const JsonSpan *first = given_property(object, rivals[i][0]);
        if (first && given_property(object, rivals[i][1]))
            loader_report(loader, SEVERITY_FAULT, first->line, object->instance, NULL,
                          "give \"%s\" or \"%s\", not both", rivals[i][0], rivals[i][1]);
    }
}

/* A mover's vectors may be in the axes of a part, and then turn with that. */
static bool uses_own_axes(const World *world, const Instance *instance) {
    const Property *property = class_find_property(instance->class, "relativeTo", NULL);
    return property && strcmp(world_get(world, instance, property).string, "world") != 0;
}

/* Carries what an included file says in its own space into the world's. */
static void apply_frame(Loader *loader, Instance *instance) {
    Pose frame = loader->in.frame;
    if (pose_equal(frame, POSE_IDENTITY) || uses_own_axes(loader->world, instance)) return;
    for (const Class *class = instance->class; class; class = class->base) {
        for (const Property *property = class->properties;
             property && property < class->properties + class->property_count; property++) {
            if (!(property->flags & (PROPERTY_POINT | PROPERTY_TURNS))) continue;
            Value old = world_get(loader->world, instance, property), value = old;
            if (value.type == TYPE_QUAT)
                value.quat = quat_mul(frame.orientation, old.quat);
            else if (property->flags & PROPERTY_POINT)
                value.vector = pose_apply(frame, old.vector);
            else
                value.vector = quat_rotate(frame.orientation, old.vector);
            Error err;
            if (!value_equal(value, old) && !world_set(loader->world, instance, property, value, &err))
                source_report(loader->source, SEVERITY_FAULT, loader->world, instance, err.text);
        }
    }
}

static bool run_loaded_hooks(const Class *class, World *world, Instance *instance, Error *err) {
    if (class->base && !run_loaded_hooks(class->base, world, instance, err)) return false;
    return !class->loaded || class->loaded(world, instance, err);
}

static void read_properties(Loader *loader, Object *object) {
    Instance *instance = object->instance;
    uint32_t faults = loader->source->fault_count;
    sort_keys(loader, object);
    refuse_rivals(loader, object);
    uint32_t count = class_property_count(instance->class);
    for (uint32_t i = 0; i < count; i++)
        if (object->given >> i & 1)
            loader_set(loader, instance, class_property(instance->class, i), object->properties[i]);
    for (int i = 0; i < MAX_FILE_KEYS; i++)
        if (object->file_keys[i].text)
            loader_read_file_key(loader, instance, &object->class->file_keys[i], object->file_keys[i]);
    if (object->common[KEY_ATTRIBUTES].text) loader_read_attributes(loader, instance, object->common[KEY_ATTRIBUTES]);
    apply_frame(loader, instance);
    Error err;
    /* Scripts may leave an object as no author should write it. */
    if (faults == loader->source->fault_count &&
        !(loader_read_terrain_maps(loader, instance, given_property(object, "resolution"), &err) &&
          run_loaded_hooks(instance->class, loader->world, instance, &err)))
        loader_report(loader, loader_in_save(loader) ? SEVERITY_WARNING : SEVERITY_FAULT, object->whole.line, instance,
                      NULL, "%s", err.text);
    if (instance->unsaved)
        loader_report(loader, SEVERITY_WARNING, object->whole.line, instance, "saved",
                      "a server that resumes from a save will not have it");
}

static void read_include(Loader *loader, const Object *object) {
    Json *trees[INCLUDE_COUNT] = {0};
    Value values[INCLUDE_COUNT] = {0};
    Error err;
    for (int i = 0; i < INCLUDE_COUNT; i++) {
        const JsonSpan *span = given_property(object, include_properties[i].name);
        if (!span) continue;
        trees[i] = json_tree(*span);
        if (loader_parse_value(&include_properties[i], &loader->world->def, trees[i], &values[i], &err)) continue;
        loader_report(loader, SEVERITY_FAULT, span->line, object->instance, include_properties[i].name, "%s", err.text);
        values[i] = VALUE_NIL;
    }
    Pose pose = POSE_IDENTITY;
    if (values[INCLUDE_POSITION].type) pose.position = values[INCLUDE_POSITION].vector;
    if (values[INCLUDE_ROTATION].type) pose.orientation = quat_from_degrees(values[INCLUDE_ROTATION].vector);
    if (values[INCLUDE_ORIENTATION].type) pose.orientation = quat_unit(values[INCLUDE_ORIENTATION].quat);
    const Json *file = trees[INCLUDE_FILE];
    if (!file)
        loader_report(loader, SEVERITY_FAULT, object->whole.line, object->instance, NULL, "an Include needs \"file\"");
    else if (values[INCLUDE_FILE].type && !loader->include(loader, object->instance, file->text, pose, &err))
        loader_report(loader, SEVERITY_FAULT, file->line, object->instance, "file", "%s", err.text);
    for (int i = 0; i < INCLUDE_COUNT; i++) json_free(trees[i]);
}

static const Class *find_class(JsonSpan span, Error *err) {
    if (!span.text || span.text[0] != '"') {
        error_set(err, "an object needs a \"class\", such as \"Part\"");
        return NULL;
    }
    char name[KEY_BYTES];
    if (strcmp(json_string(span, name, sizeof name), include_class.name) == 0) return &include_class;
    Suggestion suggestion;
    const Class *class = class_find(name, &suggestion);
    if (class && !(class->flags & (CLASS_ABSTRACT | CLASS_BUILT_IN))) return class;
    if (class) {
        error_set(err, "a file cannot make an object of class \"%s\"", name);
    } else {
        suggestion_offer(&suggestion, include_class.name);
        error_set(err, "unknown class \"%s\"%s", name, suggestion.hint);
    }
    return NULL;
}

static bool name_instance(Loader *loader, const Object *object, Error *err) {
    JsonSpan span = object->common[KEY_NAME];
    char name[KEY_BYTES];
    if (!span.text)
        return object->class != &include_class || world_rename(loader->world, object->instance, "Include", err);
    if (span.text[0] != '"') return fail(err, "expected a string, found %s", json_span_kind_name(span));
    return world_rename(loader->world, object->instance, json_string(span, name, sizeof name), err);
}

/* A Folder stands in for an object of no known class, so that its path and its children can be checked. */
static bool make_instance(Loader *loader, Object *object, Instance *parent) {
    Error err, class_fault, name_fault;
    JsonSpan class = object->common[KEY_CLASS];
    object->class = find_class(class, &class_fault);
    const Class *made = !object->class ? &folder_class : object->class == &include_class ? &model_class : object->class;
    Instance *instance = object->instance = world_new(loader->world, made, &err);
    bool named = instance && name_instance(loader, object, &name_fault);
    if (!instance || !world_set_parent(loader->world, instance, parent, &err)) {
        loader_report(loader, SEVERITY_FAULT, object->whole.line, parent, NULL, "%s", err.text);
        loader->stopped = true;
        return false;
    }
    loader_note_origin(loader, instance, object->whole.line);
    if (!object->class)
        loader_report(loader, SEVERITY_FAULT, class.text ? class.line : object->whole.line,
                      object->common[KEY_NAME].text ? instance : parent, NULL, "%s", class_fault.text);
    if (!named)
        loader_report(loader, SEVERITY_FAULT, object->common[KEY_NAME].line, instance, "name", "%s", name_fault.text);
    return true;
}

static void read_object(Loader *loader, Instance *parent, JsonSpan span) {
    JsonSpan properties[CLASS_MAX_PROPERTIES];
    Object object = {span, .properties = properties};
    find_common_keys(&object);
    if (!make_instance(loader, &object, parent)) return;
    if (loader_in_save(loader)) loader_read_resume(loader, object.instance, object.common[KEY_RESUME]);
    if (object.class) read_properties(loader, &object);
    if (object.class == &include_class) read_include(loader, &object);
    loader_read_objects(loader, object.instance, "children", object.common[KEY_CHILDREN]);
}

void loader_read_objects(Loader *loader, Instance *parent, const char *key, JsonSpan list) {
    if (!list.text) return;
    const Instance *owner = parent->parent == NO_INDEX ? NULL : parent;
    if (list.text[0] != '[') {
        loader_report(loader, SEVERITY_FAULT, list.line, owner, key, "expected a list of objects, found %s",
                      json_span_kind_name(list));
        return;
    }
    JsonSpan item;
    for (JsonCursor cursor = json_enter(list); !loader->stopped && json_next(&cursor, &item);) {
        if (item.text[0] == '{')
            read_object(loader, parent, item);
        else
            loader_report(loader, SEVERITY_FAULT, item.line, owner, key, "expected an object, found %s",
                          json_span_kind_name(item));
    }
}

void loader_read_built_in(Loader *loader, Instance *instance, const char *key, JsonSpan span) {
    if (!span.text) return;
    if (span.text[0] != '{') {
        loader_report(loader, SEVERITY_FAULT, span.line, NULL, key, "expected an object, found %s",
                      json_span_kind_name(span));
        return;
    }
    JsonSpan properties[CLASS_MAX_PROPERTIES];
    Object object = {span, instance->class, instance, .properties = properties};
    loader_note_origin(loader, object.instance, span.line);
    find_common_keys(&object);
    read_properties(loader, &object);
}
