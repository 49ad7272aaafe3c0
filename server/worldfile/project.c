#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath
#include "server/worldfile/project.h"

#include "base/memory.h"
#include "base/suggest.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static size_t folder_length(const char *path, size_t length) {
    while (length && path[length - 1] != '/') length--;
    return length ? length - 1 : 0;
}

bool project_join(const char *from, const char *path, char joined[PROJECT_PATH_BYTES], Error *err) {
    if (!path[0]) return fail(err, "expected the name of a file");
    if (path[0] == '/' || path[0] == '\\' || path[1] == ':')
        return fail(err, "\"%.200s\" is an absolute path; give one inside the project's folder", path);
    size_t length = folder_length(from, strlen(from));
    if (length + strlen(path) + 2 > PROJECT_PATH_BYTES)
        return fail(err, "a path has at most %d bytes", PROJECT_PATH_BYTES - 2);
    memcpy(joined, from, length);
    for (const char *name = path; *name;) {
        size_t count = strcspn(name, "/\\");
        if (count == 2 && name[0] == '.' && name[1] == '.') {
            if (!length) return fail(err, "\"%.200s\" lies outside the project's folder", path);
            length = folder_length(joined, length);
        } else if (count > 1 || (count == 1 && name[0] != '.')) {
            if (length) joined[length++] = '/';
            memcpy(joined + length, name, count);
            length += count;
        }
        name += count + (name[count] != 0);
    }
    joined[length] = 0;
    return length || fail(err, "\"%.200s\" is not a file", path);
}

static bool refuse_missing(const char *path, const char *resolved, Error *err) {
    error_set(err, "cannot read \"%.200s\": %s", path, strerror(errno));
    char *folder = project_of(resolved);
    DIR *listing = opendir(folder);
    free(folder);
    if (!listing) return false;
    const char *slash = strrchr(resolved, '/');
    Suggestion suggestion = {.typed = slash ? slash + 1 : resolved};
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && strcmp(entry->d_name, suggestion.typed) != 0)
            suggestion_offer(&suggestion, entry->d_name);
    closedir(listing);
    if (err) snprintf(err->text + strlen(err->text), sizeof suggestion.hint, "%s", suggestion.hint);
    return false;
}

static bool lies_inside(const char *project, const char *resolved) {
    char *root = realpath(project, NULL), *real = realpath(resolved, NULL);
    size_t length = root && root[1] ? strlen(root) : 0;
    bool inside = root && real && strncmp(real, root, length) == 0 && real[length] == '/';
    free(root);
    free(real);
    return inside;
}

bool project_resolve(const char *project, const char *path, char resolved[PROJECT_PATH_BYTES], Error *err) {
    char joined[PROJECT_PATH_BYTES];
    if (!project) return fail(err, "cannot read \"%.200s\": this world has no project folder", path);
    if (!project_join("", path, joined, err)) return false;
    bool here = strcmp(project, ".") == 0;
    if (snprintf(resolved, PROJECT_PATH_BYTES, "%s%s%s", here ? "" : project, here ? "" : "/", joined) >=
        PROJECT_PATH_BYTES)
        return fail(err, "a path has at most %d bytes", PROJECT_PATH_BYTES - 2);
    struct stat about;
    if (stat(resolved, &about) != 0) return refuse_missing(path, resolved, err);
    if (!lies_inside(project, resolved)) return fail(err, "\"%.200s\" is a link out of the project's folder", path);
    return S_ISREG(about.st_mode) || fail(err, "\"%.200s\" is not a file", path);
}

char *project_of(const char *world_path) {
    size_t length = folder_length(world_path, strlen(world_path));
    if (!length) return memory_copy_text(world_path[0] == '/' ? "/" : ".");
    char *folder = memory_copy(world_path, length + 1);
    folder[length] = 0;
    return folder;
}
