/* World files. */
#pragma once

#include "server/worldfile/level.h"
#include "server/worldfile/project_files.h"
#include "world/mesh_library.h"

#include <stdio.h>

enum {
    WORLD_FILE_VERSION = 1,
    WORLD_FILE_MAX_BYTES = 1 << 28, /* of a file and all that it includes, each time that it does */
    WORLD_FILE_MAX_INCLUDES = 100000,
    WORLD_FILE_MAX_INCLUDE_DEPTH = 16,
    WORLD_FILE_MAX_MESSAGES = 1000, /* faults, and as many warnings; more are only counted */
};

typedef enum Severity { SEVERITY_FAULT, SEVERITY_WARNING } Severity;

typedef struct SourceMessage {
    Severity severity;
    char *text; /* "FILE:LINE: OBJECT: cause" */
} SourceMessage;

typedef struct SourceOrigin {
    uint32_t generation, file, line;
} SourceOrigin;

/* Where a world came from, and what was wrong there. All zero is empty. The world reads its meshes
 * through it, so it stays in place as long as that lives. */
typedef struct WorldSource {
    Project project;
    MeshDecomposer *decompose; /* NULL for mesh_decompose */
    void *decomposer;
    bool scripts_may_be_missing; /* for a reader that wants only the tree */
    Level level;
    Array(char *) inputs;        /* the paths of the includes and pictures that were looked for */
    Array(char *) files;         /* as messages name them; the first is the world's own */
    Array(SourceOrigin) origins; /* by instance index */
    Array(SourceMessage) messages;
    uint32_t fault_count, warning_count;
    uint64_t origin; /* worldfile_origin of its text; for a save, of the world file that it began as */
} WorldSource;

/* Reads on past faults, so the world is fit to run only if `source->fault_count` is 0; it is NULL if there was nothing
 * to read on in. The file decides `def.metric` and `def.flat`. A simulated world comes back flushed. */
World *worldfile_read(const char *path, WorldDef def, WorldSource *source);
uint64_t worldfile_origin(const char *text);

/* The file that holds an instance and the line where it begins; NULL for one that no file made. */
const char *source_origin(const WorldSource *source, const Instance *instance, uint32_t *line);
/* Adds a message about an instance, at its origin. */
void source_report(WorldSource *source, Severity severity, const World *world, const Instance *instance,
                   const char *cause);
/* Adds a message that names its own place. */
void source_add(WorldSource *source, Severity severity, const char *text);
/* False, with the first fault and the number of others, if there is any. */
bool source_accepted(const WorldSource *source, Error *err);
void source_print(const WorldSource *source, FILE *to);
void source_free(WorldSource *source);
