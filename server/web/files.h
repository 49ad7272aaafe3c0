/* The files that the web address serves: those in the game's public folder, and Tumble's own page. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Real paths; either may be NULL. */
typedef struct WebFiles {
    char *root, *page;
} WebFiles;

typedef struct WebFile {
    int descriptor;
    uint64_t bytes;
    const char *type;
    char tag[48]; /* changes with the file */
    bool gzipped, is_ours;
} WebFile;

/* `root` may be NULL. It is refused if one of the private files, which end with NULL, lies in it. */
bool web_files_init(WebFiles *files, const char *root, const char *const *private_files, Error *err);
void web_files_free(WebFiles *files);
/* `path` is a request's, decoded. The caller closes the descriptor. */
bool web_files_open(const WebFiles *files, const char *path, bool takes_gzip, WebFile *file);
/* `path` is relative to `folder`, and has been found fit to serve. */
bool web_file_open_in(const char *folder, const char *path, WebFile *file);
