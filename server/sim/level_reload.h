/* Applying a changed world file to a running world. */
#pragma once

#include "server/worldfile/worldfile.h"

/* Reads the world file with its scripts into a new world, for world_free, and leaves `source` to the caller to free.
 * NULL if it has a fault, or cannot replace the level of a world that was made with `running`. */
World *level_file_read(const char *path, WorldDef running, bool simulated, WorldSource *source, Error *err);
/* `file` is the world file's name in the project's folder, and each line of `meshes` the path of one to read again.
 * False if nothing was changed. Otherwise `changes` tells what was. */
bool level_reload(World *world, WorldSource *source, const char *file, const char *meshes, bool game_wins,
                  LevelChanges *changes, Error *err);
