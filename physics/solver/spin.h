/* How a body turns. */
#pragma once

#include "physics/solver/motion.h"

static inline Quat turn_by(Vec3 turn) {
    float s = vec3_length_squared(turn);
    if (s > 1) return quat_from_rotation_vector(turn);
    Vec3 v = vec3_scale(turn, 0.5f - s * (1.0f / 48 - s * (1.0f / 3840 - s * (1.0f / 645120))));
    return (Quat){v.x, v.y, v.z, 1 - s * (1.0f / 8 - s * (1.0f / 384 - s * (1.0f / 46080)))};
}

static inline Quat inertia_axes(const Body *body) { return quat_mul(body->pose.orientation, body->principal); }
static inline Vec3 divided(Vec3 v, Vec3 by) { return vec3(v.x / by.x, v.y / by.y, v.z / by.z); }
static inline float middle_of(Vec3 v) { return max_f(min_f(v.x, v.y), min_f(max_f(v.x, v.y), v.z)); }

/* Turns a body with these moments of inertia for some seconds, with no torque. `spin` is in world axes. */
void spin_freely(Vec3 moments, Quat *axes, Vec3 *spin, float seconds);
