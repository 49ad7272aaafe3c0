/* A rigid body. Its data is in three arrays, by how often each part is read. */
#pragma once

#include "physics/physics.h"

/* The body of every fixed collider: at the origin, never awake, in no list. */
enum { GROUND = 0 };

typedef enum Symmetry { SYMMETRY_NONE, SYMMETRY_AXIS, SYMMETRY_BALL } Symmetry;

/* What waits for boxes_refresh. */
/* Each includes those before it. After losing a collider, the others meet nothing that they did not meet before. */
typedef enum BodyChange { CHANGED_NOTHING, CHANGED_VELOCITY, CHANGED_BY_LOSS, CHANGED_SHAPE } BodyChange;

typedef struct Body {
    Pose pose;
    Vec3 center;          /* of mass */
    Vec3 center_residual; /* what rounding has kept out of `center`, so that slow motion far from the origin adds up */
    PhysVelocity velocity;
    Vec3 force, torque;

    Vec3 local_center;
    Quat principal; /* the axes of inertia within the body */
    Vec3 inertia;   /* about those axes */
    float mass, inverse_mass;
    float reach, inner_radius; /* from the centre: the farthest point, and the thinnest collider's core */
    Vec3 symmetry_axis;        /* within the body: turning about it changes nothing that collides */
    uint8_t symmetry;
    bool isotropic, restricted; /* the same inertia about every axis; an angular factor other than 1 */
    bool mass_dirty, has_goal;
    bool flying;     /* nothing acted on it in the last step but gravity and applied forces */
    bool followed;   /* the direct solver took its last step */
    bool towed;      /* by a mover */
    bool stretched;  /* its fat boxes were made for a speed */
    bool wet, laden; /* it has an entry in `buoyancies`, and in `payloads` */
    uint8_t edit;

    float box_slack;                 /* how far it may still move before a collider can leave its fat box */
    float linear_keep, angular_keep; /* the share of velocity that damping leaves after half a step */
    uint32_t first_collider, joint_count;

    Pose rest_pose;     /* which it has stayed near for `rest_steps` */
    Vec3 rest_velocity; /* as that began */
    float rest_speed_squared;
    uint32_t rest_steps;

    PhysBodyDef def;
    Pose previous_pose; /* as the last step began */
    PhysVelocity previous_velocity;
    Pose goal;
} Body;

/* How a body's motion is too fast for constraints that are worked out once in a step. */
enum {
    HASTE_IN_CONTACT = 1 << 0,
    HASTE_UNPOWERED =
        1 << 1, /* a gyroscope in a joint; with a motor it is a wheel, which iteration holds well enough */
    HASTE_ALWAYS = 1 << 2,
};

/* All that planning a step reads of a body. */
typedef struct BodyStatus {
    uint32_t place; /* in `awake`, or NO_INDEX */
    float mass;
    bool loose, jointed;
    bool turns;          /* its orientation is needed in every sub-step */
    bool stacked;        /* in a tall island without joints */
    uint8_t haste;       /* HASTE_ flags */
    bool is_new;         /* it has taken no step yet */
    uint8_t level_score; /* of sub-stepping: what its island last asked for, */
    uint8_t spin_level;  /* and the level that its own spin needs */
} BodyStatus;

/* All that a pair reads to learn that it has nothing to do. A swing is how far turning moves the surface. */
typedef struct BodyMotion {
    Vec3 moved; /* in the last step */
    float swung;
    Vec3 shift; /* expected in the next */
    float swing;
} BodyMotion;

/* In mass.c, as are the next two. */
void body_update_mass(PhysWorld *physics, uint32_t body);
void body_scale_mass(PhysWorld *physics, uint32_t body, float factor);
/* In world axes, with its angular factors. */
Mat3 body_inverse_inertia(const Body *body);
/* In path.c, as is the next. The pose at a share of the way through a step. A loose body with no joint flies straight.
 * Any other is taken to swing about an axis, as a door or a blade does. */
Pose body_pose_between(const Body *body, Pose from, Pose to, float share);
/* Of a moved body on that way to its goal. */
PhysVelocity body_velocity_on_way(const Body *body, float share, float step_seconds);

/* The spin of a body whose axes of inertia were turned with no regard to it. Angular momentum is kept, as far as that
 * adds no energy. Were the spin kept, a rod's cheap spin about its length would become a tumble. */
static inline Vec3 body_spin_turned(const Body *body, Vec3 spin, Quat from, Quat to) {
    if (body->isotropic || body->restricted) return spin;
    spin = quat_unrotate(from, spin);
    Vec3 momentum = vec3_mul(spin, body->inertia);
    float energy = vec3_dot(spin, momentum);
    momentum = quat_unrotate(to, quat_rotate(from, momentum));
    spin = vec3(momentum.x / body->inertia.x, momentum.y / body->inertia.y, momentum.z / body->inertia.z);
    float gained = vec3_dot(spin, momentum);
    return quat_rotate(to, gained > energy ? vec3_scale(spin, sqrtf(energy / gained)) : spin);
}
