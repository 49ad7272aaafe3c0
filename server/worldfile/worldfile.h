/* World files. */
#pragma once

#include "world/world.h"

enum { WORLD_FILE_VERSION = 1 };

/* The file decides `def.metric` and `def.flat`. NULL, with the first fault, if it is refused. */
World *worldfile_load(const char *path, WorldDef def, Error *err);
