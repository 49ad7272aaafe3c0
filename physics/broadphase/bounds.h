/* Gathering the bounds of points. */
#pragma once

#include "base/vec.h"

#include <stdint.h>

#define BOUNDS_OF_NOTHING ((Aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Aabb bounds_with(Aabb bounds, Vec3 point) { return aabb_union(bounds, (Aabb){point, point}); }

static inline Aabb bounds_of(const Vec3 *points, uint32_t count) {
    Aabb bounds = BOUNDS_OF_NOTHING;
    for (uint32_t i = 0; i < count; i++) bounds = bounds_with(bounds, points[i]);
    return bounds;
}
