#include "base/installed.h"

#include "base/memory.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *installed_find(const char *name) {
    char folder[PATH_MAX] = "", path[PATH_MAX];
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) < 0) return NULL;
    *strrchr(folder, '/') = 0;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (access(path, R_OK) == 0) return memory_copy_text(path);
    bool absolute = DATA_FOLDER[0] == '/';
    if (strrchr(folder, '/')) *strrchr(folder, '/') = 0; /* without "/bin" */
    snprintf(path, sizeof path, "%s%s" DATA_FOLDER "/tumble/%s", absolute ? "" : folder, absolute ? "" : "/", name);
    return access(path, R_OK) == 0 ? memory_copy_text(path) : NULL;
}
