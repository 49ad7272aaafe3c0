#include "server/worldfile/project_files.h"

#include "base/hash.h"

#include <stdio.h>
#include <string.h>

static uint64_t path_key(const char *path) { return hash_bytes(HASH_START, path, strlen(path) + 1); }

static uint64_t text_key(const char *path, const char *text) { return hash_bytes(path_key(path), text, strlen(text)); }

void project_add_copy(Project *project, const char *path, const char *text) {
    map_put(&project->copies_by_path, path_key(path), project->copies.count);
    array_push(&project->copies, memory_copy_text(text));
}

static char *read_copy(const Project *project, const char *path, size_t max_bytes) {
    uint32_t index = map_get(&project->copies_by_path, path_key(path));
    size_t length = index == NO_INDEX ? 0 : strlen(project->copies.items[index]);
    if (index == NO_INDEX || length > max_bytes) return NULL;
    return text_from_bytes(path, project->copies.items[index], length, TEXT_STRICT, NULL);
}

void project_note_text(Project *project, const char *path, const char *text) {
    map_put(&project->texts, text_key(path, text), 0);
}

bool project_had_text(const Project *project, const char *path, const char *text) {
    return map_get(&project->texts, text_key(path, text)) != NO_INDEX;
}

static char *read_supplied(const Project *project, const char *path, size_t max_bytes, Error *err) {
    const char *text = project->tap.supply(project->tap.context, path, err);
    size_t length = text ? strlen(text) : 0;
    if (length > max_bytes) error_set(err, "%s: the file is too large: the limit is %zu bytes", path, max_bytes);
    if (!text || length > max_bytes) return NULL;
    return text_from_bytes(path, text, length, TEXT_STRICT, err);
}

/* `name` is what to open, or NULL to look `path` up. */
static char *read_tapped(const Project *project, const char *path, const char *name, size_t max_bytes, TextMode mode,
                         Error *err) {
    char resolved[PROJECT_PATH_BYTES], *text = NULL;
    Error fault = {""};
    if (project->tap.supply)
        text = read_supplied(project, path, max_bytes, &fault);
    else if (name || project_resolve(project->folder, path, resolved, &fault))
        text = text_read_file(name ? name : resolved, max_bytes, mode, &fault);
    if (project->tap.note) project->tap.note(project->tap.context, path, text, fault.text);
    if (!text && err) *err = fault;
    return text;
}

char *project_read_world(Project *project, const char *world_path, size_t max_bytes, Error *err) {
    if (!project->folder) project->folder = project_of(world_path);
    return read_tapped(project, "", world_path, max_bytes, TEXT_STRICT, err);
}

char *project_read(Project *project, const char *path, size_t max_bytes, TextMode mode, Error *err) {
    Error fault;
    char *text = read_tapped(project, path, NULL, max_bytes, mode, &fault);
    if (!text && (text = read_copy(project, path, max_bytes)) && !project->replaced.text[0]) project->replaced = fault;
    if (text) project_note_text(project, path, text);
    if (!text && err) *err = fault;
    return text;
}

static bool supply_bytes(const Project *project, const char *path, Bytes *bytes, Error *err) {
    const char *text = project->tap.supply(project->tap.context, path, err);
    for (const char *pair = text; pair && pair[0] && pair[1]; pair += 2)
        array_push(bytes, (uint8_t)((pair[0] & 15) << 4 | (pair[1] & 15)));
    return text;
}

bool project_read_bytes(Project *project, const char *path, uint32_t max_bytes, Bytes *bytes, Error *err) {
    char resolved[PROJECT_PATH_BYTES];
    if (project->tap.supply) return supply_bytes(project, path, bytes, err);
    Error fault = {""};
    bool read =
        project_resolve(project->folder, path, resolved, &fault) && bytes_read_file(resolved, max_bytes, bytes, &fault);
    char *text = read && project->tap.note ? memory_new(2 * (size_t)bytes->count + 1, 1) : NULL;
    for (size_t i = 0; text && i < 2 * (size_t)bytes->count; i++)
        text[i] = (char)('@' + (bytes->items[i / 2] >> (i % 2 ? 0 : 4) & 15));
    if (project->tap.note) project->tap.note(project->tap.context, path, text, fault.text);
    free(text);
    return read || fail(err, "%s", fault.text);
}

char *project_peek(const Project *project, const char *path, size_t max_bytes) {
    Project untapped = *project;
    untapped.tap.note = NULL;
    char *text = read_tapped(&untapped, path, NULL, max_bytes, TEXT_LOSSY, NULL);
    return text ? text : read_copy(project, path, max_bytes);
}

bool project_find(const Project *project, const char *path, char name[PROJECT_PATH_BYTES], Error *err) {
    if (!project->tap.supply && map_get(&project->copies_by_path, path_key(path)) == NO_INDEX)
        return project_resolve(project->folder, path, name, err);
    snprintf(name, PROJECT_PATH_BYTES, "%s", path);
    return true;
}

void project_free(Project *project) {
    free(project->folder);
    while (project->copies.count) free(array_pop(&project->copies));
    array_free(&project->copies);
    map_free(&project->copies_by_path);
    map_free(&project->texts);
    *project = (Project){0};
}
