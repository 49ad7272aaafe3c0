/* Files that embed.py has compiled into the program. A list of them ends with a NULL name. */
#pragma once

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *name; /* without its folder */
    const unsigned char *bytes;
    size_t size;
} EmbeddedFile;
