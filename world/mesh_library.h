/* A world's collision meshes. Each file is read once, and parts of equal file, fidelity and size share a geometry. */
#pragma once

#include "world/world.h"

enum {
    MESH_MAX_OBJECTS = 256, /* in one file */
    /* In one world: the points and triangles of all files, and the triangles of all geometries. */
    MESH_MAX_FILE_ELEMENTS = 1 << 23,
    MESH_MAX_FITTED_TRIANGLES = 1 << 21,
    MESH_TRIANGLES_PER_HULL = 16, /* what a hull counts as */
};

typedef struct MeshData {
    Array(Vec3) points;
    IndexArray corners;       /* three for each triangle */
    IndexArray object_starts; /* each object's first corner; with no triangles, all points are one object */
    bool fills_unit_cube;     /* scaling it to that once more would change its bits */
} MeshData;

void mesh_data_free(MeshData *mesh);

/* Fills an empty `mesh` from a path relative to the project. The caller frees it, whatever the outcome. */
typedef bool MeshSource(void *context, const char *path, MeshData *mesh, Error *err);
/* Once, before any MeshPart is made. In a world without one, they all collide as boxes. */
void world_set_mesh_source(World *world, MeshSource *source, void *context);
void mesh_library_free(struct MeshLibrary *library); /* accepts NULL */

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
/* The files in the order that they were opened; NULL past the last. Accepts a NULL library. */
const MeshFile *mesh_library_file(const struct MeshLibrary *library, uint32_t index);
const char *mesh_file_path(const MeshFile *file);
/* Scaled to fill a unit cube about the origin. */
const MeshData *mesh_file_data(const MeshFile *file);
/* NULL with a reason. Each one taken is dropped. */
MeshFit *mesh_fit_take(MeshFile *file, Vec3 size, bool triangles, Error *err);
void mesh_fit_drop(MeshFit *fit); /* accepts NULL */
