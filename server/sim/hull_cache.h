/* Decompositions that have been worked out, in memory and on the disk. Any thread may use it. */
#pragma once

#include "world/mesh_library.h"

typedef struct HullCache HullCache;

/* On the disk they go to tumble/hulls in $XDG_CACHE_HOME or ~/.cache, if that can be written. */
HullCache *hull_cache_create(bool on_disk);
void hull_cache_destroy(HullCache *cache);
/* A MeshDecomposer whose context is the cache. With no `hulls` it only makes the next call quick. */
void hull_cache_get(void *cache, const MeshFile *file, uint32_t percent, MeshData *hulls);
