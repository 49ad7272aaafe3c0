/* Searches on the set of all differences between a point of A's core and one of B's. The origin is as far from that set
 * as the cores are from each other. Sums are doubles, because a floor may be a million times wider than a gap. */
#pragma once

#include "physics/narrowphase/convex.h"

typedef struct DVec3 {
    double x, y, z;
} DVec3;

static inline DVec3 dvec3(Vec3 v) { return (DVec3){v.x, v.y, v.z}; }
static inline Vec3 dvec3_round(DVec3 v) { return (Vec3){(float)v.x, (float)v.y, (float)v.z}; }
static inline DVec3 dvec3_sub(DVec3 a, DVec3 b) { return (DVec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline DVec3 dvec3_scale(DVec3 v, double s) { return (DVec3){v.x * s, v.y * s, v.z * s}; }
static inline DVec3 dvec3_add_scaled(DVec3 a, DVec3 b, double s) {
    return (DVec3){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}
static inline double dvec3_dot(DVec3 a, DVec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline DVec3 dvec3_cross(DVec3 a, DVec3 b) {
    return (DVec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct Difference {
    DVec3 at;
    Vec3 on_a;
} Difference;

static inline Difference difference_support(const ConvexPair *pair, Vec3 direction) {
    Vec3 on_a = convex_support(&pair->a, direction), on_b = convex_support(&pair->b, vec3_neg(direction));
    return (Difference){dvec3_sub(dvec3_sub(dvec3(on_a), dvec3(pair->b.position)), dvec3(on_b)), on_a};
}

/* From `normal`, climbs to the direction nearby along which the gap is greatest; for pieces that are apart that is
 * the best of all. False if it has not settled. */
bool gjk_separate(const ConvexPair *pair, Vec3 normal, float limit, Separation *out);
/* The shortest way out for cores that overlap, roughly; `fallback` if they turn out not to. */
Vec3 epa_normal(const ConvexPair *pair, Vec3 fallback);
