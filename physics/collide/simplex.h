/* Searches on the set of all differences between a point of A's core and one of B's. The origin is as far from that set
 * as the cores are from each other. Sums are doubles, because a floor may be a million times wider than a gap. */
#pragma once

#include "physics/collide/convex.h"

typedef struct Wide {
    double x, y, z;
} Wide;

static inline Wide wide(Vec3 v) { return (Wide){v.x, v.y, v.z}; }
static inline Vec3 wide_narrow(Wide v) { return (Vec3){(float)v.x, (float)v.y, (float)v.z}; }
static inline Wide wide_sub(Wide a, Wide b) { return (Wide){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Wide wide_scale(Wide v, double s) { return (Wide){v.x * s, v.y * s, v.z * s}; }
static inline Wide wide_add_scaled(Wide a, Wide b, double s) {
    return (Wide){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}
static inline double wide_dot(Wide a, Wide b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Wide wide_cross(Wide a, Wide b) {
    return (Wide){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct Difference {
    Wide at;
    Vec3 on_a;
} Difference;

static inline Difference difference_support(const ConvexPair *pair, Vec3 direction) {
    Vec3 on_a = convex_support(&pair->a, direction), on_b = convex_support(&pair->b, vec3_neg(direction));
    return (Difference){wide_sub(wide_sub(wide(on_a), wide(pair->b.position)), wide(on_b)), on_a};
}

/* From `normal`, climbs to the direction nearby along which the gap is greatest; for pieces that are apart that is
 * the best of all. False if it has not settled. */
bool simplex_climb(const ConvexPair *pair, Vec3 normal, float limit, Separation *out);
/* The shortest way out for cores that overlap, roughly; `fallback` if they turn out not to. */
Vec3 polytope_way_out(const ConvexPair *pair, Vec3 fallback);
