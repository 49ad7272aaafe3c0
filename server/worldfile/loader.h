/* What the loader's files share. */
#pragma once

#include "base/json/tree.h"
#include "server/worldfile/worldfile.h"

enum { KEY_BYTES = WORLD_MAX_NAME_BYTES + 8 };

/* Read once, however often it is included. It has the same index as in WorldSource. */
typedef struct LoadedFile {
    char *path; /* relative to the project */
    char *text; /* NULL if it was refused */
    JsonSpan root;
    bool open, visited;
} LoadedFile;

/* The file that is being read, and where its objects go. */
typedef struct Placement {
    uint32_t file, depth;
    Pose frame;
} Placement;

/* It waits until everything that it might name exists. */
typedef struct Reference {
    Instance *instance;
    const Property *property; /* NULL for an attribute */
    char *attribute;
    JsonSpan path;
} Reference;

/* What a save says of an object beside its properties. */
typedef struct Resumed {
    Instance *instance;
    uint64_t age, ordinal;
    Pose frames[2];
    uint32_t frame_count;
    float radians;
} Resumed;

typedef struct Loader {
    World *world;
    WorldSource *source;
    Array(LoadedFile) files;
    Map files_by_path;
    Array(Reference) references;
    Map unresolved; /* the indices of instances with a refused reference */
    Placement in;
    size_t bytes;
    uint32_t includes;
    Array(Resumed) joints; /* they wait for their set-up */
    uint64_t greatest_age;
    JsonSpan level; /* of a save */
    bool stopped;   /* a limit was passed */
    /* Places the objects of the file at `path`, as the file being read spells it, in `model`. */
    bool (*include)(struct Loader *loader, Instance *model, const char *path, Pose pose, Error *err);
} Loader;

/* Whether the file being read is a save, and not one that is only included. */
static inline bool loader_in_save(const Loader *loader) { return loader->world->resumed && loader->in.file == 0; }

/* ---- source.c ---- */

/* `instance` and `key` may be NULL. The line is in the file that `loader->in` names. */
void loader_report(Loader *loader, Severity severity, uint32_t line, const Instance *instance, const char *key,
                   const char *format, ...) PRINTF_LIKE(6);
void loader_note_origin(Loader *loader, const Instance *instance, uint32_t line);

/* ---- objects.c ---- */

void loader_read_objects(Loader *loader, Instance *parent, const char *key, JsonSpan list);
void loader_read_built_in(Loader *loader, Instance *instance, const char *key, JsonSpan object);

/* ---- values.c ---- */

/* Lists are allocated, for loader_free_value; strings are borrowed from `json`. Not for references. */
bool loader_parse_value(const Property *property, const WorldDef *def, const Json *json, Value *value, Error *err);
/* For attributes and the fields of file keys, whose type the value itself tells. */
bool loader_parse_plain(const Json *json, Value *value, Error *err);
void loader_free_value(Value value);
bool loader_expect_object(Loader *loader, const Instance *instance, const char *key, JsonSpan span);
void loader_set(Loader *loader, Instance *instance, const Property *property, JsonSpan span);
void loader_read_attributes(Loader *loader, Instance *instance, JsonSpan object);
void loader_read_file_key(Loader *loader, Instance *instance, const FileKey *key, JsonSpan object);

/* ---- terrain_maps.c ---- */

/* Once its properties are set. It does nothing to other classes. */
bool loader_read_terrain_maps(Loader *loader, Instance *instance, bool has_resolution, Error *err);

/* ---- references.c ---- */

void loader_resolve_references(Loader *loader);

/* ---- resume.c ---- */

/* Before all else in the file. */
void loader_read_save(Loader *loader, JsonSpan save);
/* For each object of a save, with or without the key. */
void loader_read_resume(Loader *loader, Instance *instance, JsonSpan span);
/* Before the references are resolved, after that, and after the first flush. */
void loader_resume_tree(Loader *loader);
void loader_resume_level(Loader *loader);
void loader_resume_joints(Loader *loader);
