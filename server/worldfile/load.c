/* Whole files: their top level, and those that they include. */
#include "base/hash.h"
#include "server/worldfile/loader.h"
#include "server/worldfile/obj.h"
#include "world/character/character.h"

#include <string.h>

enum { TOP_VERSION, TOP_WORKSPACE, TOP_OBJECTS, TOP_STORAGE, TOP_SCHEMA, TOP_STARTER, TOP_SAVE, TOP_COUNT };
static const char *const top_keys[TOP_COUNT] = {"version", "workspace",     "objects", "storage",
                                                "$schema", "starterPlayer", "save"};

static uint64_t path_key(const char *path) { return hash_bytes(HASH_START, path, strlen(path)); }

uint64_t worldfile_origin(const char *text) { return hash_bytes(HASH_START, text, strlen(text)); }

/* `path` is relative to the project, and `name` is for messages. The first is the world's own, and opened by that. */
static uint32_t add_file(Loader *loader, const char *path, const char *name) {
    Error err;
    Project *project = &loader->source->project;
    LoadedFile file = {memory_copy_text(path),
                       loader->files.count ? project_read(project, path, WORLD_FILE_MAX_BYTES, TEXT_STRICT, &err)
                                           : project_read_world(project, name, WORLD_FILE_MAX_BYTES, &err)};
    if (file.text && !loader->files.count) loader->source->origin = worldfile_origin(file.text);
    if (file.text && json_check_world(name, file.text, WORLD_MAX_INSTANCES, &err)) {
        file.root = json_root(file.text);
    } else {
        source_add(loader->source, SEVERITY_FAULT, err.text);
        free(file.text);
        file.text = NULL;
    }
    map_put(&loader->files_by_path, path_key(path), loader->files.count);
    array_push(&loader->files, file);
    array_push(&loader->source->files, memory_copy_text(name));
    return loader->files.count - 1;
}

static bool check_version(Loader *loader, JsonSpan root, JsonSpan version) {
    if (!version.text) {
        loader_report(loader, SEVERITY_WARNING, root.line, NULL, NULL, "it has no \"version\", so 1 is assumed");
        return true;
    }
    Json *json = json_tree(version);
    double number;
    bool known = json_as_number(json, &number) && number == WORLD_FILE_VERSION;
    json_free(json);
    if (!known)
        loader_report(loader, SEVERITY_FAULT, version.line, NULL, "version", "this release reads version %d, not %.*s",
                      WORLD_FILE_VERSION, version.length < 40 ? (int)version.length : 40, version.text);
    return known;
}

/* For a top-level key that is no slip of the pen, but in the wrong place or the wrong file. */
static const char *misplaced_hint(const char *key) {
    if (strcmp(key, "world") == 0) return "; this looks like a config for tumbled, not a world";
    if (strcmp(key, "class") == 0) return "; objects stand in the list \"objects\"";
    Suggestion unused;
    return class_find_property(class_find("Workspace", &unused), key, NULL) ? "; it belongs in \"workspace\"" : "";
}

/* Finds the top-level values, and with `first` their faults. False if there is no use in reading them. */
static bool read_top(Loader *loader, JsonSpan root, bool first, JsonSpan top[TOP_COUNT]) {
    if (root.text[0] != '{') {
        loader_report(loader, SEVERITY_FAULT, root.line, NULL, NULL,
                      "expected {\"version\": 1, \"objects\": [...]}, found %s", json_span_kind_name(root));
        return false;
    }
    JsonSpan key, value;
    for (JsonCursor cursor = json_enter(root); json_next(&cursor, &key) && json_next(&cursor, &value);) {
        char name[KEY_BYTES];
        Suggestion suggestion = {.typed = json_string(key, name, sizeof name)};
        int index = 0;
        while (index < TOP_COUNT && strcmp(name, top_keys[index]) != 0) index++;
        if (index < TOP_COUNT) top[index] = value;
        if (index < TOP_COUNT || !first) continue;
        for (int i = 0; i < TOP_COUNT; i++) suggestion_offer(&suggestion, top_keys[i]);
        loader_report(loader, SEVERITY_FAULT, key.line, NULL, NULL, "unknown key \"%s\"%s", name,
                      suggestion.best ? suggestion.hint : misplaced_hint(name));
    }
    return !first || check_version(loader, root, top[TOP_VERSION]);
}

/* What must be known before the world is made. Faults are found when the workspace is read. */
static WorldDef with_units(WorldDef def, JsonSpan workspace) {
    if (!workspace.text || workspace.text[0] != '{') return def;
    JsonSpan key, value;
    for (JsonCursor cursor = json_enter(workspace); json_next(&cursor, &key) && json_next(&cursor, &value);) {
        char name[KEY_BYTES], text[KEY_BYTES];
        json_string(key, name, sizeof name);
        if (strcmp(name, "units") == 0 && value.text[0] == '"')
            def.metric = strcmp(json_string(value, text, sizeof text), "meters") == 0;
        if (strcmp(name, "dimensions") != 0) continue;
        Json *json = json_tree(value);
        double number;
        def.flat = json_as_number(json, &number) && number == 2;
        json_free(json);
    }
    return def;
}

static void read_contents(Loader *loader, Instance *parent, const JsonSpan top[TOP_COUNT]) {
    uint32_t file = loader->in.file;
    bool first = !loader->files.items[file].visited;
    loader->files.items[file].open = loader->files.items[file].visited = true;
    loader_read_objects(loader, parent, "objects", top[TOP_OBJECTS]);
    loader->in.frame = POSE_IDENTITY;
    if (first) loader_read_objects(loader, loader->world->storage, "storage", top[TOP_STORAGE]);
    loader->files.items[file].open = false;
}

static bool find_included(Loader *loader, const char *path, uint32_t *index, Error *err) {
    char joined[PROJECT_PATH_BYTES], resolved[PROJECT_PATH_BYTES];
    if (!project_join(loader->files.items[loader->in.file].path, path, joined, err)) return false;
    *index = map_get(&loader->files_by_path, path_key(joined));
    if (*index == NO_INDEX) {
        array_push(&loader->source->inputs, memory_copy_text(joined));
        if (!project_find(&loader->source->project, joined, resolved, err)) return false;
        *index = add_file(loader, joined, resolved);
    }
    if (loader->files.items[*index].open) return fail(err, "\"%.200s\" includes itself: this is a cycle", joined);
    loader->bytes += loader->files.items[*index].root.length;
    loader->stopped = ++loader->includes > WORLD_FILE_MAX_INCLUDES || loader->bytes > WORLD_FILE_MAX_BYTES;
    return !loader->stopped || fail(err, "a world has at most %d Includes, and %d bytes with all that they place",
                                    WORLD_FILE_MAX_INCLUDES, WORLD_FILE_MAX_BYTES);
}

static bool place_include(Loader *loader, Instance *model, const char *path, Pose pose, Error *err) {
    Placement outer = loader->in;
    if (outer.depth == WORLD_FILE_MAX_INCLUDE_DEPTH) {
        loader->stopped = true;
        return fail(err, "Includes nest at most %d deep", WORLD_FILE_MAX_INCLUDE_DEPTH);
    }
    uint32_t index;
    if (!find_included(loader, path, &index, err)) return false;
    LoadedFile file = loader->files.items[index];
    if (!file.text) return true; /* it has a fault of its own */
    loader->in = (Placement){index, outer.depth + 1, pose_mul(outer.frame, pose)};
    JsonSpan top[TOP_COUNT] = {0};
    if (read_top(loader, file.root, !file.visited, top)) read_contents(loader, model, top);
    loader->in = outer;
    WorldDef def = loader->world->def;
    return with_units(def, top[TOP_WORKSPACE]).metric == def.metric ||
           fail(err, "\"%.200s\" is in other units than this world", path);
}

static void give_advice(World *world, WorldSource *source, const Map *unresolved) {
    world_each_descendant(world, instance, world->workspace) {
        /* It would be said to lack the reference that was refused. */
        if (map_get(unresolved, instance->id.index) != NO_INDEX) continue;
        for (const Class *class = instance->class; class; class = class->base) {
            Error warning;
            if (class->advise && !class->advise(world, instance, &warning))
                source_report(source, SEVERITY_WARNING, world, instance, warning.text);
        }
    }
}

World *worldfile_read(const char *path, WorldDef def, WorldSource *source) {
    Loader loader = {.source = source, .in.frame = POSE_IDENTITY, .include = place_include};
    const char *slash = strrchr(path, '/');
    add_file(&loader, slash ? slash + 1 : path, path);
    JsonSpan root = loader.files.items[0].root, top[TOP_COUNT] = {0};
    if (root.text && read_top(&loader, root, true, top)) {
        def.metric = def.flat = false;
        def = with_units(def, top[TOP_WORKSPACE]);
        loader.world = world_create(&def);
        loader.world->project = memory_copy_text(source->project.folder);
        if (def.simulated) {
            world_set_mesh_source(loader.world, obj_read_from_project, &source->project);
            world_set_mesh_decomposer(loader.world, source->decompose ? source->decompose : mesh_decompose,
                                      source->decomposer);
        }
        mesh_library_set_loading(loader.world->meshes, true);
        loader.world->loading = true;
        loader.bytes = root.length;
        if (top[TOP_SAVE].text) loader_read_save(&loader, top[TOP_SAVE]);
        loader_read_built_in(&loader, loader.world->workspace, "workspace", top[TOP_WORKSPACE]);
        if (top[TOP_STARTER].text)
            loader_read_built_in(&loader, (Instance *)world_starter_player(loader.world), "starterPlayer",
                                 top[TOP_STARTER]);
        read_contents(&loader, loader.world->workspace, top);
        if (loader.world->resumed) loader_resume_tree(&loader);
        loader_resolve_references(&loader);
        if (loader.world->resumed)
            loader_resume_level(&loader);
        else if (!source->fault_count)
            source->level = level_of(loader.world);
        loader.world->loading = false;
        mesh_library_set_loading(loader.world->meshes, false);
    }
    array_each(LoadedFile, file, &loader.files) {
        free(file->path);
        free(file->text);
    }
    array_free(&loader.files);
    map_free(&loader.files_by_path);
    if (loader.world && def.simulated && !loader.stopped) {
        world_prepare(loader.world);
        if (loader.world->resumed)
            loader_resume_joints(&loader);
        else
            give_advice(loader.world, source, &loader.unresolved);
    }
    array_free(&loader.joints);
    map_free(&loader.unresolved);
    return loader.world;
}
