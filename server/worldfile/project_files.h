/* Reading a project's files. All that a simulation reads passes here, so that it can be recorded and played back. */
#pragma once

#include "base/map.h"
#include "server/worldfile/project.h"
#include "server/worldfile/text.h"

/* Paths are relative to the project, and "" is the world file. Either function may be NULL. */
typedef struct ProjectTap {
    /* Stands in for the disk. The text is borrowed. */
    const char *(*supply)(void *context, const char *path, Error *err);
    /* Told of each read: its text, or else its fault. */
    void (*note)(void *context, const char *path, const char *text, const char *fault);
    void *context;
} ProjectTap;

/* All zero reads the disk, from the folder of the world file. */
typedef struct Project {
    char *folder;
    ProjectTap tap;
    Array(char *) copies; /* a save's, for the files that cannot be read */
    Map copies_by_path;
    Error replaced; /* why the first was used; empty until then */
    Map texts;      /* hashes of the paths and texts that files have had */
} Project;

/* Both give text as text.h does; free it. The first also settles `folder`. */
char *project_read_world(Project *project, const char *world_path, size_t max_bytes, Error *err);
char *project_read(Project *project, const char *path, size_t max_bytes, TextMode mode, Error *err);
/* A file that is no text, into empty `bytes`, which the caller frees. The tap has it with two letters for each byte. */
bool project_read_bytes(Project *project, const char *path, uint32_t max_bytes, Bytes *bytes, Error *err);
/* A lossy read, of a mesh, that the tap is not told of. */
char *project_peek(const Project *project, const char *path, size_t max_bytes);
/* Whether there is such a file, and what messages call it. */
bool project_find(const Project *project, const char *path, char name[PROJECT_PATH_BYTES], Error *err);
void project_add_copy(Project *project, const char *path, const char *text);
/* For a text that came some other way than by project_read. */
void project_note_text(Project *project, const char *path, const char *text);
bool project_had_text(const Project *project, const char *path, const char *text);
void project_free(Project *project);
