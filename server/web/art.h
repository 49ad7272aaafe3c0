/* The art that the web address serves: the glTF files that MeshParts name, and the files that those name in turn. */
#pragma once

#include "server/worldfile/project.h"
#include "world/world.h"

/* It starts as `{world}`, and serves nothing with a NULL one. */
typedef struct WebArt {
    const World *world;
    Map parts; /* by the name of a mesh: the index of a part that had it at the last search */
    uint64_t next_search_ms;
} WebArt;

/* The path within the project of the art of that name; or, with a `uri`, of the file that the art names so. */
bool web_art_find(WebArt *art, const char *name, const char *uri, uint64_t now_ms, char path[PROJECT_PATH_BYTES]);
void web_art_free(WebArt *art);
