/* A running world as a world file. docs/guides/saving.md says what it keeps. */
#pragma once

#include "server/worldfile/worldfile.h"

enum { SAVE_MAX_MESH_BYTES = 1 << 24 }; /* of the copies in one save; further meshes are only named */

/* `world` is flushed, and came from `source`. The text has been read back once, so it will open; free it. NULL if the
 * world cannot be put in a file. */
char *save_text(const World *world, const WorldSource *source, size_t *length, Error *err);
/* Whatever happens, `path` holds either its old contents or all of the new. It uses PATH.tmp on the way. */
bool save_write(const World *world, const WorldSource *source, const char *path, Error *err);
