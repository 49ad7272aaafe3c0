/* Hulls, meshes and height fields as the narrow phase sees them: convex pieces in the shape's own frame. */
#pragma once

#include "physics/physics.h"

enum { HULL_MAX_POINTS = 64, HULL_MAX_FACES = 2 * HULL_MAX_POINTS - 4, HULL_MAX_EDGES = 3 * HULL_MAX_POINTS - 6 };

typedef struct HullFace {
    Vec3 normal;                         /* outward */
    float offset;                        /* normal · point */
    uint16_t first_corner, corner_count; /* counter-clockwise from outside */
} HullFace;

typedef struct HullEdge {
    uint8_t points[2], faces[2]; /* it runs counter-clockwise around the first face */
} HullEdge;

/* Coplanar triangles are merged into one face. */
typedef struct Hull {
    const Vec3 *points;
    const HullFace *faces;
    const uint8_t *corners; /* indices of points */
    const HullEdge *edges;
    uint32_t point_count, face_count, edge_count;
    Vec3 center; /* of mass */
    Aabb bounds;
} Hull;

typedef struct Triangle {
    Vec3 corners[3]; /* counter-clockwise about the normal, which points up on a height field */
    Vec3 normal;
    /* The normal of the triangle across edge i, from corner i to the next, wound like this one; zero at an open edge.
     * It tells the flat and concave edges, which are internal and must give no contacts. */
    Vec3 neighbors[3];
    uint32_t index;
} Triangle;

const Hull *geometry_hulls(const PhysGeometry *hulls, uint32_t *count);

/* Visits the triangles of a mesh or height field that may meet `box`, until `visit` returns false.
 * A height field also yields those above the box, since all below it is solid. */
typedef bool TriangleVisit(void *context, const Triangle *triangle);
void geometry_visit_triangles(const PhysGeometry *geometry, Aabb box, TriangleVisit *visit, void *context);
