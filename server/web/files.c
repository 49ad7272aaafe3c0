#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for realpath
#include "server/web/files.h"

#include "base/array.h"
#include "base/installed.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* Nothing else is served, so a script, a key or an editor's backup that strays into the folder stays private. */
static const struct {
    const char *ending, *type;
} types[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript"},
    {".mjs", "text/javascript"},
    {".css", "text/css"},
    {".wasm", "application/wasm"},
    {".json", "application/json"},
    {".map", "application/json"},
    {".webmanifest", "application/manifest+json"},
    {".txt", "text/plain; charset=utf-8"},
    {".obj", "text/plain"},
    {".mtl", "text/plain"},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
    {".jpg", "image/jpeg"},
    {".jpeg", "image/jpeg"},
    {".webp", "image/webp"},
    {".gif", "image/gif"},
    {".ico", "image/x-icon"},
    {".ktx2", "image/ktx2"},
    {".hdr", "application/octet-stream"},
    {".glb", "model/gltf-binary"},
    {".gltf", "model/gltf+json"},
    {".bin", "application/octet-stream"},
    {".woff2", "font/woff2"},
    {".ttf", "font/ttf"},
    {".mp3", "audio/mpeg"},
    {".ogg", "audio/ogg"},
    {".wav", "audio/wav"},
    {".mp4", "video/mp4"},
    {".webm", "video/webm"},
};

static bool lies_in(const char *folder, const char *path) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || !path[length] || path[length] == '/');
}

/* A save may not exist yet, so its folder counts too. */
static bool is_exposed(const char *root, const char *file) {
    char copy[PATH_MAX], real[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", file);
    return (realpath(file, real) && lies_in(root, real)) || (realpath(dirname(copy), real) && lies_in(root, real));
}

bool web_files_init(WebFiles *files, const char *root, const char *const *private_files, Error *err) {
    char *page = installed_find("web");
    *files = (WebFiles){NULL, page ? realpath(page, NULL) : NULL};
    free(page);
    if (!root) return true;
    struct stat status;
    if (!(files->root = realpath(root, NULL)) || stat(root, &status) || !S_ISDIR(status.st_mode))
        return fail(err, "--web-root: %s: %s", root, files->root ? "it is no folder" : strerror(errno));
    for (; private_files && *private_files; private_files++)
        if (is_exposed(files->root, *private_files))
            return fail(err, "--web-root: %s holds %s, which must stay private; put the page in a folder of its own",
                        root, *private_files);
    return true;
}

void web_files_free(WebFiles *files) {
    free(files->root);
    free(files->page);
}

static const char *type_of(const char *path) {
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(types); i++)
        if (strcasecmp(ending, types[i].ending) == 0) return types[i].type;
    return NULL;
}

static bool open_plain(const char *path, WebFile *file) {
    struct stat status;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file->descriptor < 0) return false;
    if (fstat(file->descriptor, &status) || !S_ISREG(status.st_mode)) return close(file->descriptor), false;
    file->bytes = (uint64_t)status.st_size;
    snprintf(file->tag, sizeof file->tag, "\"%llx-%lx-%llx\"", (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
             (long long)status.st_size);
    return true;
}

static bool open_in(const char *folder, const char *path, bool takes_gzip, WebFile *file) {
    char joined[PATH_MAX], real[PATH_MAX];
    int length = folder ? snprintf(joined, sizeof joined, "%s%s%s", folder, path,
                                   path[strlen(path) - 1] == '/' ? "index.html" : "")
                        : PATH_MAX;
    if (length >= PATH_MAX || !realpath(joined, real) || !lies_in(folder, real) || !(file->type = type_of(real)))
        return false;
    snprintf(joined, sizeof joined, "%s.gz", real);
    return (file->gzipped = takes_gzip && open_plain(joined, file)) || open_plain(real, file);
}

bool web_files_open(const WebFiles *files, const char *path, bool takes_gzip, WebFile *file) {
    *file = (WebFile){0};
    if (path[0] != '/' || strstr(path, "/.")) return false;
    return open_in(files->root, path, false, file) || (file->is_ours = open_in(files->page, path, takes_gzip, file));
}

bool web_file_open_in(const char *folder, const char *path, WebFile *file) {
    char real[PATH_MAX], rooted[PATH_MAX];
    *file = (WebFile){0};
    snprintf(rooted, sizeof rooted, "/%s", path);
    return realpath(folder, real) && open_in(real, rooted, false, file);
}
