/* Random convex shapes, and what is inside them by their definition. */
#pragma once

#include "physics/shapes/geometry.h"
#include "physics/shapes/shape.h"
#include "tests/geometry/samples.h"

/* Of any kind up to PHYS_HULLS. The caller releases its geometry. */
static inline PhysShape random_solid(Random *random, PhysShapeKind kind) {
    Vec3 h = random_vec3(random, 0.5f, 3);
    if (kind == PHYS_HULLS) {
        Vec3 points[20];
        for (int i = 0; i < 20; i++) points[i] = vec3_mul(h, random_vec3(random, -0.7f, 1));
        return phys_geometry_shape(phys_hulls_create(points, (uint32_t[]){20}, 1, NULL));
    }
    if (kind == PHYS_SPHERE) h.y = h.x;
    if (kind == PHYS_CAPSULE) h.y += h.x;
    if (kind != PHYS_BOX && kind != PHYS_WEDGE) h.z = h.x;
    return (PhysShape){kind, h};
}

/* Negative inside, where it is the distance to the surface; outside it is no more than that. */
static inline float solid_depth(const PhysShape *shape, Vec3 p) {
    Vec3 h = shape->half;
    float radial = hypotf(p.x, p.z), box = vec3_greatest(vec3_sub(vec3_abs(p), h)), deepest = -INFINITY;
    switch (shape->kind) {
    case PHYS_SPHERE:
    case PHYS_CAPSULE: return hypotf(radial, max_f(fabsf(p.y) - (h.y - h.x), 0)) - h.x;
    case PHYS_BOX: return box;
    case PHYS_CYLINDER: return max_f(radial - h.x, fabsf(p.y) - h.y);
    case PHYS_CONE: return max_f(-h.y - p.y, (2 * h.y * radial + h.x * (p.y - h.y)) / hypotf(2 * h.y, h.x));
    case PHYS_WEDGE: return max_f(box, (p.y * h.z - p.z * h.y) / hypotf(h.y, h.z));
    default: {
        uint32_t count;
        const Hull *hull = geometry_hulls(shape->geometry, &count);
        for (uint32_t i = 0; i < hull->face_count; i++)
            deepest = max_f(deepest, vec3_dot(hull->faces[i].normal, p) - hull->faces[i].offset);
        return deepest;
    }
    }
}
