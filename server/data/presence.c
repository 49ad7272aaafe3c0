#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for locks that belong to a descriptor
#include "server/data/presence.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct flock lock_of(int64_t server) {
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = server, .l_len = 1};
}

int presence_begin(const char *database_path, int64_t server) {
    char real[PATH_MAX], path[PATH_MAX + 16];
    if (!realpath(database_path, real)) return -1;
    snprintf(path, sizeof path, "%s-servers", real);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct flock lock = lock_of(server);
    if (file < 0 || fcntl(file, F_OFD_SETLK, &lock) == 0) return file;
    close(file);
    return -1;
}

bool presence_has_ended(int presence, int64_t server) {
    struct flock lock = lock_of(server);
    return presence >= 0 && fcntl(presence, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}
