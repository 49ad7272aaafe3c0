/* What the loader's files share. */
#pragma once

#include "server/worldfile/json.h"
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
    bool stopped; /* a limit was passed */
} Loader;

/* ---- source.c ---- */

/* `instance` and `key` may be NULL. The line is in the file that `loader->in` names. */
void loader_report(Loader *loader, Severity severity, uint32_t line, const Instance *instance, const char *key,
                   const char *format, ...) PRINTF_LIKE(6);
void loader_note_origin(Loader *loader, const Instance *instance, uint32_t line);

/* ---- load.c ---- */

/* Places the objects of the file at `path`, as the file being read spells it, in `model`. */
bool loader_include(Loader *loader, Instance *model, const char *path, Pose pose, Error *err);

/* ---- objects.c ---- */

void loader_read_objects(Loader *loader, Instance *parent, const char *key, JsonSpan list);
void loader_read_built_in(Loader *loader, Instance *instance, const char *key, JsonSpan object);

/* ---- values.c ---- */

/* Lists are allocated, for loader_free_value; strings are borrowed from `json`. Not for references. */
bool loader_parse_value(const Property *property, const WorldDef *def, const cJSON *json, Value *value, Error *err);
/* For attributes and the fields of file keys, whose type the value itself tells. */
bool loader_parse_plain(const cJSON *json, Value *value, Error *err);
void loader_free_value(Value value);
void loader_set(Loader *loader, Instance *instance, const Property *property, JsonSpan span);
void loader_read_attributes(Loader *loader, Instance *instance, JsonSpan object);
void loader_read_file_key(Loader *loader, Instance *instance, const FileKey *key, JsonSpan object);

/* ---- references.c ---- */

void loader_resolve_references(Loader *loader);
