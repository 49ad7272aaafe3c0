/* Text files as people save them, brought to one form. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Returns UTF-8 with "\n" line ends, no byte order mark and a final NUL; free it. Reads UTF-8 and UTF-16.
 * NULL if it cannot be read or is no such text; the reason begins with `path`, and the line if there is one. */
char *text_read_file(const char *path, size_t max_bytes, size_t *length, Error *err);
/* The same for bytes in memory; `name` stands for the path. */
char *text_from_bytes(const char *name, const void *bytes, size_t count, size_t *length, Error *err);
