#include "server/host/sample_world.h"

#include "base/memory.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *sample_world_find(void) {
    char prefix[PATH_MAX] = "", path[PATH_MAX];
    if (readlink("/proc/self/exe", prefix, sizeof prefix - 1) < 0) return NULL;
    /* Without "/bin/tumbled". */
    for (int i = 0; i < 2 && strrchr(prefix, '/'); i++) *strrchr(prefix, '/') = 0;
    bool absolute = DATA_FOLDER[0] == '/';
    snprintf(path, sizeof path, "%s%s" DATA_FOLDER "/tumble/course/course.json", absolute ? "" : prefix,
             absolute ? "" : "/");
    return access(path, R_OK) == 0 ? memory_copy_text(path) : NULL;
}
