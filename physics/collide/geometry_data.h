/* What a PhysGeometry holds. */
#pragma once

#include "physics/collide/geometry.h"
#include "physics/collide/shape.h"
#include "physics/collide/tree.h"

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

struct PhysGeometry {
    PhysShapeKind kind;
    uint32_t references;
    Vec3 half;
    Aabb bounds; /* a height field's only grow when it is edited */
    float inner_radius, outer_radius;
    HullSet hulls;
    Mesh mesh;
    HeightField field;
};

/* With one reference, and the measures that follow from its bounds. */
PhysGeometry *geometry_create(PhysShapeKind kind, Aabb bounds);
