/* What a PhysGeometry holds. */
#pragma once

#include "physics/broadphase/bounds.h"
#include "physics/broadphase/tree.h"
#include "physics/shapes/geometry.h"
#include "physics/shapes/shape.h"

typedef struct HullSet {
    Hull *hulls; /* each one's arrays are one allocation, which starts with its points */
    uint32_t count;
    PhysMass mass;
} HullSet;

typedef struct Mesh {
    Triangle *triangles;
    Tree tree;
} Mesh;

typedef struct HeightField {
    float *heights;
    uint32_t resolution;
    float cell_x, cell_z;
    Vec3 *normals; /* two for each cell, with a border of zeros one cell wide */
} HeightField;

typedef struct Silhouette {
    Vec3 view;
    PhysGeometry *geometry;
} Silhouette;

struct PhysGeometry {
    PhysShapeKind kind;
    uint32_t references;
    Vec3 half;
    Aabb bounds; /* a height field's only grow when it is edited */
    float inner_radius, outer_radius;
    HullSet hulls;
    Mesh mesh;
    HeightField field;
    Array(Silhouette) silhouettes; /* each holds a reference */
};

/* With one reference, and the measures that follow from its bounds. */
PhysGeometry *geometry_create(PhysShapeKind kind, Aabb bounds);

/* As shape_cast_ray; the hit's point is left for the caller to fill. */
bool mesh_cast_ray(const Mesh *mesh, Vec3 origin, Vec3 motion, float limit, ShapeHit *hit);
bool height_field_cast_ray(const PhysGeometry *field, Vec3 origin, Vec3 motion, float limit, ShapeHit *hit);

void mesh_visit_triangles(const Mesh *mesh, Aabb box, TriangleVisit *visit, void *context);
void height_field_visit_triangles(const PhysGeometry *field, Aabb box, TriangleVisit *visit, void *context);
