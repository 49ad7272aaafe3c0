/* A mesh as a solid on a grid. Lengths are in voxels, whose centres have whole coordinates. */
#pragma once

#include "base/array.h"
#include "physics/physics.h"

typedef struct Voxels {
    const PhysTriangles *mesh;
    Vec3 *points;             /* the mesh's, on the grid */
    Mat3 axes;                /* of the grid, in the mesh's space */
    Vec3 origin;              /* of the grid, along those axes and in the mesh's units */
    float spacing;            /* a voxel in the mesh's units */
    float longest;            /* side of the mesh's bounds */
    int size[3];              /* Z is fastest */
    uint8_t *cells;           /* of the bits below */
    bool is_simple;           /* closed, with no part inside another */
    float *squared_distances; /* to the nearest voxel that is inside or on the surface */
} Voxels;

enum { VOXEL_INSIDE = 1, VOXEL_SURFACE = 2 };

static inline size_t voxels_index(const Voxels *voxels, const int at[3]) {
    return ((size_t)at[0] * (size_t)voxels->size[1] + (size_t)at[1]) * (size_t)voxels->size[2] + (size_t)at[2];
}

static inline void voxels_triangle(const Voxels *voxels, uint32_t triangle, Vec3 corners[3]) {
    for (int i = 0; i < 3; i++) corners[i] = voxels->points[voxels->mesh->corners[3 * triangle + i]];
}

static inline Vec3 voxels_to_mesh(const Voxels *voxels, Vec3 point) {
    return mat3_apply(voxels->axes, vec3_add_scaled(voxels->origin, point, voxels->spacing));
}

/* ---- voxels.c ---- */

/* With about `resolution` voxels along the longest side. False if the mesh has no extent. */
bool voxels_create(Voxels *voxels, const PhysTriangles *mesh, int resolution);
void voxels_free(Voxels *voxels);
bool voxels_contain(const Voxels *voxels, Vec3 point);
/* In the mesh's space. */
PhysSolid voxels_solid(const Voxels *voxels);

/* ---- rays.c ---- */

/* A stretch of a ray that is inside the mesh. */
typedef struct RaySpan {
    int across[2]; /* which ray, along the next axis and the one after */
    float from, to;
} RaySpan;

typedef struct RayHits {
    Array(RaySpan) spans;
    uint32_t rays, open_rays; /* those that met the mesh, and of them those that never came out */
    bool overlaps;            /* one was inside twice */
} RayHits;

/* Rays along an axis, `density` of them to a voxel's side. The caller frees the spans. */
RayHits rays_cast(const Voxels *voxels, int axis, int density);
/* Whether a ray that comes from far away along the axis is inside the mesh at that point. */
bool ray_is_inside(const Voxels *voxels, int axis, Vec3 point);

/* ---- axes.c ---- */

/* Axes across which the mesh has much flat surface; or else its own. */
Mat3 axes_of_faces(const PhysTriangles *mesh);
