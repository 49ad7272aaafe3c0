/* A project is the folder of the world file. Nothing that a world or script names may lie outside it. */
#pragma once

#include "base/error.h"

enum { PROJECT_PATH_BYTES = 4096 };

/* `path` is relative to the folder of `from`; `from` and the result are relative to the project. `from` may be "".
 * The result has "/" between names, and no "." or "..". Reads no disk. */
bool project_join(const char *from, const char *path, char joined[PROJECT_PATH_BYTES], Error *err);
/* The name to open for a path relative to `project`: that of a plain file inside it, also once links are followed. */
bool project_resolve(const char *project, const char *path, char resolved[PROJECT_PATH_BYTES], Error *err);
/* The folder that holds a file; free it. */
char *project_of(const char *world_path);
