#include "server/worldfile/project_files.h"

#include "server/worldfile/text.h"

#include <stdio.h>
#include <string.h>

static char *read_supplied(const Project *project, const char *path, size_t max_bytes, Error *err) {
    const char *text = project->tap.supply(project->tap.context, path, err);
    size_t length = text ? strlen(text) : 0;
    if (length > max_bytes) error_set(err, "%s: the file is too large: the limit is %zu bytes", path, max_bytes);
    if (!text || length > max_bytes) return NULL;
    return text_from_bytes(path, text, length, &length, err);
}

/* `name` is what to open, or NULL to look `path` up. */
static char *read_tapped(const Project *project, const char *path, const char *name, size_t max_bytes, Error *err) {
    char resolved[PROJECT_PATH_BYTES], *text = NULL;
    size_t length;
    Error fault = {""};
    if (project->tap.supply)
        text = read_supplied(project, path, max_bytes, &fault);
    else if (name || project_resolve(project->folder, path, resolved, &fault))
        text = text_read_file(name ? name : resolved, max_bytes, &length, &fault);
    if (project->tap.note) project->tap.note(project->tap.context, path, text, fault.text);
    if (!text && err) *err = fault;
    return text;
}

char *project_read_world(Project *project, const char *world_path, size_t max_bytes, Error *err) {
    if (!project->folder) project->folder = project_of(world_path);
    return read_tapped(project, "", world_path, max_bytes, err);
}

char *project_read(Project *project, const char *path, size_t max_bytes, Error *err) {
    return read_tapped(project, path, NULL, max_bytes, err);
}

bool project_find(const Project *project, const char *path, char name[PROJECT_PATH_BYTES], Error *err) {
    if (!project->tap.supply) return project_resolve(project->folder, path, name, err);
    snprintf(name, PROJECT_PATH_BYTES, "%s", path);
    return true;
}

void project_free(Project *project) {
    free(project->folder);
    *project = (Project){0};
}
