/* How a body would move if nothing touched it. */
#pragma once

#include "base/rotation.h"
#include "physics/solver/solver.h"

/* Radians in a step from which the changing inertia of an uneven body matters within it. */
#define FAST_TURN 0.25f
#define SLENDER_RATIO 5.0f

static inline bool has_gyroscope(const Body *body) { return !body->isotropic && !body->restricted; }

/* Contacts keep the inertia that a step began with. Were a slender body's to change under them, the spin that they
 * meant for its long axis would land on another, with many times the energy. */
static inline bool is_slender(const Body *body) {
    return vec3_greatest(body->inertia) > SLENDER_RATIO * vec3_least(body->inertia);
}

static inline float swing_of(const Body *body, Vec3 turn) {
    if (body->symmetry == SYMMETRY_BALL) return 0;
    if (body->symmetry == SYMMETRY_AXIS)
        turn = vec3_cross(turn, quat_rotate(body->pose.orientation, body->symmetry_axis));
    return min_f(vec3_length(turn), 2) * body->reach;
}

static inline Vec3 acceleration_of(const PhysWorld *physics, const Body *body, bool with_gravity) {
    Vec3 sum = vec3_add_scaled(vec3_scale(body->force, body->inverse_mass), physics->def.gravity,
                               with_gravity ? body->def.gravity_scale : 0);
    return vec3_mul(sum, body->def.linear_factor);
}

static inline PhysVelocity velocity_to_goal(const PhysWorld *physics, const Body *body) {
    if (!body->has_goal) return (PhysVelocity){0};
    Vec3 turn = quat_to_rotation_vector(quat_mul(body->goal.orientation, quat_inverse(body->pose.orientation)));
    float per_second = 1 / physics->def.step_seconds;
    return (PhysVelocity){vec3_scale(vec3_sub(pose_apply(body->goal, body->local_center), body->center), per_second),
                          vec3_scale(turn, per_second)};
}
