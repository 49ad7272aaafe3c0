/* Polling, unlike inotify, also sees a file that is replaced by renaming, or lies on a mounted share. */
#pragma once

#include "base/array.h"
#include "base/hash.h"
#include "server/worldfile/project.h"

#include <stdio.h>
#include <sys/stat.h>

/* It changes with the file, and is never 0. A missing file's is 1. */
static inline uint64_t file_stamp(const char *folder, const char *file) {
    char path[2 * PROJECT_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    struct stat about;
    if (stat(path, &about) != 0) return 1;
    int64_t facts[] = {about.st_ctim.tv_sec, about.st_ctim.tv_nsec, about.st_size, (int64_t)about.st_ino};
    uint64_t stamp = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++) stamp = hash_mix(stamp + (uint64_t)facts[i]);
    return stamp | 2;
}
