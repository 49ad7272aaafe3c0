/* Text files as people save them, brought to one form. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stddef.h>

/* What becomes of a byte that is not UTF-8. Lossy suits a format whose meaning is all in ASCII: the byte becomes "?".
 */
typedef enum TextMode { TEXT_STRICT, TEXT_LOSSY } TextMode;

/* Returns UTF-8 with "\n" line ends, no byte order mark and a final NUL; free it.
 * NULL if it cannot be read or is no such text; the reason begins with `path`, and the line if there is one. */
char *text_read_file(const char *path, size_t max_bytes, TextMode mode, Error *err);
/* The same for bytes in memory; `name` stands for the path. */
char *text_from_bytes(const char *name, const void *bytes, size_t count, TextMode mode, Error *err);
/* A file as it is, into empty `bytes`, which the caller frees whatever the outcome. The reason begins with `path`. */
bool bytes_read_file(const char *path, uint32_t max_bytes, Bytes *bytes, Error *err);
