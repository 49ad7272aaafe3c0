/* Which servers of one SQLite file are running. Each locks a byte of the file FILE-servers, and the kernel lets go of
 * that when it dies. So a server that is started again after a crash need not wait for its own leases to run out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returns a descriptor to keep open, or -1, with which every server counts as running. */
int presence_begin(const char *database_path, int64_t server);
bool presence_has_ended(int presence, int64_t server);
