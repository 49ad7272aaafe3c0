/* Measures of one shape, in its own frame. */
#pragma once

#include "physics/physics.h"

typedef struct ShapeHit {
    Vec3 point, normal; /* on the shape that was hit, in its frame */
    float fraction;
} ShapeHit;

/* phys_shape_bounds for hot loops: a whole Pose is passed through memory, and its halves in registers. */
Aabb shape_bounds(const PhysShape *shape, Vec3 position, Quat orientation);
/* The radius of a ball about the centre of mass that fits inside: of several hulls, the least of theirs; of a mesh or
 * a height field, 0. */
float shape_inner_radius(const PhysShape *shape);
/* How far from the origin the shape reaches. */
float shape_outer_radius(const PhysShape *shape);
/* False if the ray starts inside, or does not arrive by `limit` × `motion`. */
bool shape_cast_ray(const PhysShape *shape, Vec3 origin, Vec3 motion, float limit, ShapeHit *hit);
