/* A world's collision meshes. Each file is read once, and parts of equal file, fidelity and size share a geometry. */
#pragma once

#include "world/world.h"

enum {
    MESH_MAX_OBJECTS = 256, /* in one file */
    /* In one world: the points and triangles of all files, and the triangles of all geometries. These are what scripts
     * may add to those of the level, which may have MESH_LEVEL_FACTOR times as many. */
    MESH_MAX_FILE_ELEMENTS = 1 << 23,
    MESH_MAX_FITTED_TRIANGLES = 1 << 21,
    MESH_LEVEL_FACTOR = 8,
    MESH_TRIANGLES_PER_HULL = 16, /* what a hull counts as */
};

typedef struct MeshData {
    Array(Vec3) points;
    IndexArray corners;       /* three for each triangle */
    IndexArray object_starts; /* each object's first corner; with no triangles, all points are one object */
    bool fills_unit_cube;     /* scaling it to that once more would change its bits */
    PhysSolid solid;          /* of a decomposition: what the mesh that it came from encloses */
} MeshData;

void mesh_data_free(MeshData *mesh);

/* Fills an empty `mesh` from a path relative to the project. The caller frees it, whatever the outcome. */
typedef bool MeshSource(void *context, const char *path, MeshData *mesh, Error *err);
/* Once, before any MeshPart is made. In a world without one, they all collide as boxes. */
void world_set_mesh_source(World *world, MeshSource *source, void *context);
void mesh_library_free(struct MeshLibrary *library); /* accepts NULL */
/* What is opened and fitted meanwhile counts as the level's. Accepts a NULL library. */
void mesh_library_set_loading(struct MeshLibrary *library, bool loading);

/* A file as it was read once, or a decomposition of that. It never changes, so any thread may read it. */
typedef struct MeshFile MeshFile;

/* A file stretched to fill a size. */
typedef struct MeshFit {
    MeshFile *file;
    Vec3 size;
    bool triangles; /* or hulls */
    PhysGeometry *geometry;
    uint32_t users, index, cost;
} MeshFit;

/* It lasts as long as the library. */
MeshFile *mesh_library_open(struct MeshLibrary *library, const char *path, Error *err);
/* Reads it again, if it was open. Parts keep the old one until they are refreshed. */
bool mesh_library_reopen(struct MeshLibrary *library, const char *path, Error *err);
/* The files in the order that they were opened; NULL past the last. Accepts a NULL library. */
const MeshFile *mesh_library_file(const struct MeshLibrary *library, uint32_t index);
const char *mesh_file_path(const MeshFile *file);
/* What clients know it by: its path, and for a later reading or a decomposition a bar and a mark, as in "tub.obj|2". */
const char *mesh_file_name(const MeshFile *file);
/* Its sides as it was written, the longest being 1. */
Vec3 mesh_file_proportions(const MeshFile *file);
/* Scaled to fill a unit cube about the origin. */
const MeshData *mesh_file_data(const MeshFile *file);
/* NULL with a reason. Each one taken is dropped. */
MeshFit *mesh_fit_take(MeshFile *file, Vec3 size, bool triangles, Error *err);
void mesh_fit_drop(MeshFit *fit); /* accepts NULL */

/* ---- Decompositions ---- */

/* Fills empty `hulls`. `percent` is the precision. */
typedef void MeshDecomposer(void *context, const MeshFile *file, uint32_t percent, MeshData *hulls);
/* A world without one, as a client's is, takes "decomposed" for "hull". */
void world_set_mesh_decomposer(World *world, MeshDecomposer *decompose, void *context);

/* A decomposition that parts want. It takes too long for a tick, so they wait until the host has it made. */
typedef struct HullOrder {
    MeshFile *file;
    uint32_t percent, users;
    bool done;
    MeshFile *hulls; /* NULL until it is done, and after that if the file has no area or there is no room */
} HullOrder;

/* NULL without a decomposer. It lasts as long as the library, and the caller counts itself among `users`. */
HullOrder *mesh_file_order_hulls(MeshFile *file, uint32_t percent);
/* The next from `place` on that has users and is not done; or NULL. `place` moves past it. */
HullOrder *mesh_library_open_order(const struct MeshLibrary *library, uint32_t *place);
/* NULL unless there is such an order for the file of that name. */
HullOrder *mesh_library_find_order(const struct MeshLibrary *library, const char *name, uint32_t percent);
void hull_order_fill(HullOrder *order);

/* mesh_hulls.c: the decomposer itself, without a cache; and phys_hidden_hollow of a file. */
void mesh_decompose(void *unused, const MeshFile *file, uint32_t percent, MeshData *hulls);
float mesh_hidden_hollow(const MeshFile *file);
