#include "server/daemon/older_saves.h"

#include "server/worldfile/project.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each older save is replaced by the next younger one once that is this many seconds newer. The times are the files'
 * own, so a server that restarts again and again does not push the old ones out. */
static const time_t spacing_seconds[OLDER_SAVES_MAX] = {60, 600, 3600, 86400};

bool older_saves_keep(const char *path, int count, Error *err) {
    assert(count <= OLDER_SAVES_MAX);
    char names[OLDER_SAVES_MAX + 1][PROJECT_PATH_BYTES + 8];
    snprintf(names[0], sizeof names[0], "%s", path);
    struct stat younger, older;
    if (stat(path, &younger) != 0) return true;
    int due = 0;
    for (bool exists = true; exists && due < count; younger = older, due++) {
        snprintf(names[due + 1], sizeof names[0], "%s.old%c", path, '1' + due);
        exists = stat(names[due + 1], &older) == 0;
        if (exists && labs(younger.st_mtime - older.st_mtime) < spacing_seconds[due]) break;
        if (!exists) older = younger;
    }
    if (!due) return true;
    for (int i = due; i > 1; i--)
        if (rename(names[i - 1], names[i]) != 0) return fail(err, "%s: %s", names[i], strerror(errno));
    /* A link leaves the save in its place, and the new one is renamed over it, so neither is ever half written. */
    unlink(names[1]);
    return link(path, names[1]) == 0 || fail(err, "%s: %s", names[1], strerror(errno));
}
