/* For a process with a socket for each of many clients. POSIX only. */
#pragma once

#include <sys/resource.h>

/* Raises the limit on open files as far as the system allows. */
static inline void allow_many_open_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}
