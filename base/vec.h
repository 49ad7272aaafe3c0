/* Vectors, rotations, poses and boxes. Axes are right-handed with Y up. */
#pragma once

#include "base/maths.h"

#include <math.h>
#include <stdbool.h>

typedef struct Vec3 {
    float x, y, z;
} Vec3;
typedef struct Quat {
    float x, y, z, w;
} Quat;
typedef struct Mat3 {
    Vec3 x, y, z; /* columns */
} Mat3;
typedef struct Pose {
    Vec3 position;
    Quat orientation;
} Pose;
typedef struct Aabb {
    Vec3 min, max;
} Aabb;

#define VEC3_ZERO ((Vec3){0, 0, 0})
#define QUAT_IDENTITY ((Quat){0, 0, 0, 1})
#define POSE_IDENTITY ((Pose){{0, 0, 0}, {0, 0, 0, 1}})

static inline Vec3 vec3(float x, float y, float z) { return (Vec3){x, y, z}; }
static inline Vec3 vec3_splat(float s) { return (Vec3){s, s, s}; }
static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec3_mul(Vec3 a, Vec3 b) { return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static inline Vec3 vec3_scale(Vec3 v, float s) { return (Vec3){v.x * s, v.y * s, v.z * s}; }
static inline Vec3 vec3_neg(Vec3 v) { return (Vec3){-v.x, -v.y, -v.z}; }
static inline Vec3 vec3_abs(Vec3 v) { return (Vec3){fabsf(v.x), fabsf(v.y), fabsf(v.z)}; }
static inline Vec3 vec3_min(Vec3 a, Vec3 b) { return (Vec3){min_f(a.x, b.x), min_f(a.y, b.y), min_f(a.z, b.z)}; }
static inline Vec3 vec3_max(Vec3 a, Vec3 b) { return (Vec3){max_f(a.x, b.x), max_f(a.y, b.y), max_f(a.z, b.z)}; }
static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, float s) { return vec3_add(a, vec3_scale(b, s)); }
static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, float t) { return vec3_add_scaled(a, vec3_sub(b, a), t); }
static inline float vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float vec3_length_squared(Vec3 v) { return vec3_dot(v, v); }
static inline float vec3_length(Vec3 v) { return sqrtf(vec3_dot(v, v)); }
static inline float vec3_distance(Vec3 a, Vec3 b) { return vec3_length(vec3_sub(a, b)); }
static inline float vec3_least(Vec3 v) { return min_f(v.x, min_f(v.y, v.z)); }
static inline float vec3_greatest(Vec3 v) { return max_f(v.x, max_f(v.y, v.z)); }
static inline float vec3_at(Vec3 v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }
static inline bool vec3_equal(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
static inline bool vec3_is_zero(Vec3 v) { return vec3_equal(v, VEC3_ZERO); }
static inline bool vec3_is_finite(Vec3 v) { return isfinite(v.x) && isfinite(v.y) && isfinite(v.z); }
static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
/* `fallback` for a vector too short to have a direction. */
static inline Vec3 vec3_unit_or(Vec3 v, Vec3 fallback) {
    float squared = vec3_dot(v, v);
    return squared > 1e-30f ? vec3_scale(v, 1 / sqrtf(squared)) : fallback;
}
static inline Vec3 vec3_unit(Vec3 v) { return vec3_unit_or(v, VEC3_ZERO); }
/* Some unit vector at right angles to a unit vector. */
static inline Vec3 vec3_perpendicular(Vec3 unit) {
    return vec3_unit(fabsf(unit.x) > 0.5f ? vec3(unit.y, -unit.x, 0) : vec3(0, unit.z, -unit.y));
}
static inline Vec3 vec3_limit_length(Vec3 v, float longest) {
    return vec3_dot(v, v) > longest * longest ? vec3_scale(v, longest / vec3_length(v)) : v;
}

static inline Vec3 quat_vector(Quat q) { return (Vec3){q.x, q.y, q.z}; }
static inline Quat quat_inverse(Quat q) { return (Quat){-q.x, -q.y, -q.z, q.w}; }
static inline float quat_dot(Quat a, Quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
static inline bool quat_equal(Quat a, Quat b) { return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w; }
/* Turns by b, then by a. */
static inline Quat quat_mul(Quat a, Quat b) {
    return (Quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                  a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}
static inline Quat quat_unit(Quat q) {
    float length = sqrtf(quat_dot(q, q));
    return length > 1e-15f ? (Quat){q.x / length, q.y / length, q.z / length, q.w / length} : QUAT_IDENTITY;
}
static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 twice = vec3_scale(vec3_cross(quat_vector(q), v), 2);
    return vec3_add(vec3_add_scaled(v, twice, q.w), vec3_cross(quat_vector(q), twice));
}
static inline Vec3 quat_unrotate(Quat q, Vec3 v) { return quat_rotate(quat_inverse(q), v); }

static inline Vec3 mat3_apply(Mat3 m, Vec3 v) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}
static inline Vec3 mat3_apply_transposed(Mat3 m, Vec3 v) {
    return (Vec3){vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v)};
}
static inline Mat3 mat3_diagonal(Vec3 d) { return (Mat3){{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }
static inline Mat3 mat3_add(Mat3 a, Mat3 b) {
    return (Mat3){vec3_add(a.x, b.x), vec3_add(a.y, b.y), vec3_add(a.z, b.z)};
}
static inline Mat3 mat3_scale(Mat3 m, float s) {
    return (Mat3){vec3_scale(m.x, s), vec3_scale(m.y, s), vec3_scale(m.z, s)};
}
static inline Mat3 mat3_mul(Mat3 a, Mat3 b) {
    return (Mat3){mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z)};
}
static inline Mat3 mat3_transposed(Mat3 m) {
    return (Mat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}
static inline Mat3 mat3_from_quat(Quat q) {
    float xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    float wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (Mat3){{1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)},
                  {2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)},
                  {2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}};
}

static inline Vec3 pose_apply(Pose pose, Vec3 local) {
    return vec3_add(pose.position, quat_rotate(pose.orientation, local));
}
static inline Vec3 pose_unapply(Pose pose, Vec3 point) {
    return quat_unrotate(pose.orientation, vec3_sub(point, pose.position));
}
/* The pose of something that has pose `local` within `frame`. */
static inline Pose pose_mul(Pose frame, Pose local) {
    return (Pose){pose_apply(frame, local.position), quat_mul(frame.orientation, local.orientation)};
}
/* `pose` as seen from `frame`. */
static inline Pose pose_within(Pose frame, Pose pose) {
    return (Pose){pose_unapply(frame, pose.position), quat_mul(quat_inverse(frame.orientation), pose.orientation)};
}
static inline Pose pose_inverse(Pose pose) { return pose_within(pose, POSE_IDENTITY); }
static inline bool pose_equal(Pose a, Pose b) {
    return vec3_equal(a.position, b.position) && quat_equal(a.orientation, b.orientation);
}

static inline Aabb aabb_around(Vec3 center, Vec3 half) {
    return (Aabb){vec3_sub(center, half), vec3_add(center, half)};
}
static inline Aabb aabb_union(Aabb a, Aabb b) { return (Aabb){vec3_min(a.min, b.min), vec3_max(a.max, b.max)}; }
static inline Aabb aabb_grown(Aabb box, float margin) {
    return (Aabb){vec3_sub(box.min, vec3_splat(margin)), vec3_add(box.max, vec3_splat(margin))};
}
/* All that the box covers while it moves by `motion`. */
static inline Aabb aabb_swept(Aabb box, Vec3 motion) {
    return (Aabb){vec3_add(box.min, vec3_min(motion, VEC3_ZERO)), vec3_add(box.max, vec3_max(motion, VEC3_ZERO))};
}
static inline Vec3 aabb_center(Aabb box) { return vec3_scale(vec3_add(box.min, box.max), 0.5f); }
static inline Vec3 aabb_half(Aabb box) { return vec3_scale(vec3_sub(box.max, box.min), 0.5f); }
static inline bool aabb_overlaps(Aabb a, Aabb b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y && a.min.z <= b.max.z &&
           b.min.z <= a.max.z;
}
static inline bool aabb_contains(Aabb outer, Aabb inner) {
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           inner.max.x <= outer.max.x && inner.max.y <= outer.max.y && inner.max.z <= outer.max.z;
}
