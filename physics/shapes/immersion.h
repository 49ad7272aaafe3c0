/* How much of a shape is under water. */
#pragma once

#include "physics/physics.h"

/* Holds the points with normal · point = offset. */
typedef struct Plane {
    Vec3 normal;
    float offset;
} Plane;

static inline float plane_height(Plane plane, Vec3 point) { return vec3_dot(plane.normal, point) - plane.offset; }

typedef struct ShapePiece {
    float volume;
    Vec3 center;
    Vec3 half; /* of the box along the shape's axes that is spread as widely */
} ShapePiece;

/* What is behind all the planes. They and the unit vector `up` are in the shape's frame. All zero for nothing. */
ShapePiece shape_piece_behind(const PhysShape *shape, const Plane *planes, uint32_t count, Vec3 up);
