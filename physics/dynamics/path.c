/* The way that a body takes within a step. Any move is a screw: a turn about some axis, and a slide along it. */
#include "base/rotation.h"
#include "physics/dynamics/body.h"

typedef struct Screw {
    Vec3 center, turn;
    Vec3 slide, chord; /* of the centre: along the axis and across it */
    float half_angle;
} Screw;

static Screw screw_between(const Body *body, Pose from, Pose to) {
    Screw screw = {pose_apply(from, body->local_center),
                   quat_to_rotation_vector(quat_mul(to.orientation, quat_inverse(from.orientation)))};
    screw.slide = vec3_sub(pose_apply(to, body->local_center), screw.center);
    screw.half_angle = vec3_length(screw.turn) / 2;
    if (screw.half_angle < 1e-3f || (body->def.motion == PHYS_LOOSE && !body->joint_count)) return screw;
    Vec3 axis = vec3_unit(screw.turn), along = vec3_scale(axis, vec3_dot(axis, screw.slide));
    screw.chord = vec3_sub(screw.slide, along);
    screw.slide = along;
    return screw;
}

/* The whole chord, turned by a share of the turn and stretched by length / sin(half_angle). */
static Vec3 turned_chord(const Screw *screw, float share, float length) {
    if (vec3_is_zero(screw->chord)) return VEC3_ZERO;
    return vec3_scale(quat_rotate(quat_from_rotation_vector(vec3_scale(screw->turn, share)), screw->chord),
                      length / (float)maths_sin(screw->half_angle));
}

Pose body_pose_between(const Body *body, Pose from, Pose to, float share) {
    Screw screw = screw_between(body, from, to);
    Vec3 center = vec3_add(vec3_add_scaled(screw.center, screw.slide, share),
                           turned_chord(&screw, (share - 1) / 2, (float)maths_sin(share * screw.half_angle)));
    Quat orientation = quat_mul(quat_from_rotation_vector(vec3_scale(screw.turn, share)), from.orientation);
    return (Pose){vec3_sub(center, quat_rotate(orientation, body->local_center)), orientation};
}

PhysVelocity body_velocity_on_way(const Body *body, float share, float step_seconds) {
    Screw screw = screw_between(body, body->pose, body->goal);
    Vec3 way = vec3_add(screw.slide, turned_chord(&screw, share - 0.5f, screw.half_angle));
    return (PhysVelocity){vec3_scale(way, 1 / step_seconds), vec3_scale(screw.turn, 1 / step_seconds)};
}
