/* The Lua files that a world names. They are read once, so that a tick touches no disk. */
#pragma once

#include "server/worldfile/worldfile.h"

/* `file` is relative to `project`. Free the result. */
char *script_file_read(const char *project, const char *file, Error *err);
/* Fills each script's `source` from its `file`, and adds a fault for each that cannot be read or compiled. In a
 * save, `source` is whatever a script wrote there, and is only warned of. */
void script_files_load(World *world, WorldSource *source);
