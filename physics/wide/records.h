/* What the kernels read and write. Records are made of groups of four floats, which is what a gather moves:
 * the order of their members matters. */
#pragma once

#include "base/vec.h"

#include <stddef.h>
#include <stdint.h>

enum { USUAL_LANES = 8, MAX_LANES = 16, CONTACT_POINTS = 4 };

/* Six numbers of a body, padded to one vector. */
typedef struct Spatial {
    Vec3 linear;
    float linear_padding;
    Vec3 angular;
    float angular_padding;
} Spatial;

/* A body's slot in a task. Constraints touch only this, one cache line. */
typedef struct SolverBody {
    Spatial velocity;
    Spatial travel; /* since the step began */
} SolverBody;

typedef struct SolverForces {
    Spatial gain;        /* of velocity from forces, in each sub-step */
    Spatial base;        /* the velocity without what contacts added in this sub-step */
    Spatial contact_sum; /* the sizes of those additions, summed */
} SolverForces;

typedef struct SolverMass {
    Vec3 inverse_mass; /* along each world axis */
    float padding;
    float xx, yy, zz, xy, xz, yz; /* the inverse inertia in world axes */
    float inertia_padding[2];
    Quat axes; /* of inertia */
} SolverMass;

enum { SLOT_BYTES = sizeof(SolverBody) };
_Static_assert(sizeof(SolverMass) == SLOT_BYTES, "a batch finds a body and its mass by one offset");

/* For a body that turns in every sub-step, or a joint's dummy body. */
typedef struct SolverSpin {
    Vec3 inertia; /* zero if the inertia in world axes stays as it is */
    float padding;
    Vec3 inverse;
    float inverse_padding;
    Vec3 center; /* as the step began */
    float center_padding;
} SolverSpin;

typedef struct ContactPoint {
    Vec3 anchor; /* from B's centre, in world axes: it does not turn with the body */
    float separation;
    float force;   /* in the last sub-step, to start from */
    float impulse; /* over the last step */
    float rebound; /* the speed to leave at, if it hits */
    float pull;    /* the acceleration that would bring it back */
} ContactPoint;

/* A manifold between bodies A and B, of which B is loose. Unused points are far apart. */
typedef struct Contact {
    Vec3 normal; /* from A to B */
    float friction;
    Vec3 offset;         /* from A's centre to B's */
    float rolling_reach; /* the most torque against rolling for each unit of normal force */
    Vec3 friction_force;
    float twist_torque;
    Vec3 friction_impulse; /* over the last step */
    float twist_impulse;
    Vec3 rolling_torque;
    uint32_t point_count;
    Vec3 slip; /* the velocity of B over A that friction aims at, and the spin */
    float twist_slip;
    ContactPoint points[CONTACT_POINTS];
} Contact;

#define FAR_APART 1e9f
/* Points this much farther apart than the closest carry none of the friction. In studs. */
#define BEARING_DEPTH 0.03f
/* A single point resists twisting as a patch of this share of its lever would, or a ball would spin for ever. */
#define LEAST_PATCH_SHARE 0.01f
/* The fastest that a joint's error is undone, in studs/s and rad/s. */
#define MAX_JOINT_SPEED 120.0f
#define MAX_CORRECTION_SPIN 30.0f

/* A contact's part in one step. */
typedef struct ContactLink {
    uint32_t contact, pair, island;
    uint32_t bodies[2];
    uint8_t point_count;
    uint16_t flags;
    float closest; /* results: the least separation, at most 0 if it pushed, */
    float force;   /* the normal force, */
    float strain;  /* and the acceleration that this force would give the pair */
} ContactLink;

enum {
    LINK_EXTENDED = 1 << 0, /* it has slip or rolling friction */
    LINK_BOUNCES = 1 << 1,
    LINK_SENSES = 1 << 2,
    LINK_TOUCHING = 1 << 3,
    LINK_REPORTS = 1 << 4,
    LINK_INTERNAL_EDGE = 1 << 5, /* it is with the hidden edge between flush surfaces, and is not solved */
    LINK_BLOCK_SOLVED = 1 << 6,  /* its bodies come together at speed, on several points */
    LINK_COROTATES = 1 << 7,     /* its slip grows evenly from nothing, and is given for the middle of the step */
    LINK_CONVEYS = 1 << 8,       /* one of its surfaces is a running belt */
    LINK_FOLLOWED = 1 << 9,      /* the direct solver had it, and its `contact` is a place among the step's sums */
};

/* A joint's frame on one body, from its centre and in its axes of inertia. */
typedef struct JointEnd {
    Vec3 anchor;
    float padding;
    Quat frame;
} JointEnd;

enum { COORDINATE_SLIDE, COORDINATE_TURN, COORDINATE_SWING, COORDINATE_COUNT };

/* What acts along a free coordinate. Unlimited ends are far apart; a motor is a servo with no gain. */
typedef struct JointCoordinate {
    float lower, upper, max_effort, speed;
    float target, gain, stiffness, damping;
    float power_force, limit_force, spring_force, rest;
} JointCoordinate;

enum { ACTS_POWER = 1, ACTS_LIMIT = 2, ACTS_SPRING = 4, ACTS_ALL = 7, ACTS_BITS = 3 };
/* Beside those for each coordinate: friction resists turning about every axis. */
enum { JOINT_RUBS = 1 << (ACTS_BITS * COORDINATE_COUNT) };

typedef struct JointRecord {
    JointEnd ends[2];
    Vec3 held_force; /* of the locked rows in the last sub-step, to start from */
    float angle;
    Vec3 held_torque;
    float error; /* the position error of its locked rows and limits */
    Vec3 force;  /* of all rows, over the step */
    float length;
    Vec3 torque;
    float padding;
    JointCoordinate coordinates[COORDINATE_COUNT];
    Vec3 drive_velocity;
    float responsiveness;
    Vec3 drive_axes; /* 1 or 0 each */
    float drive_max_speed;
    float drive_max_effort, drive_padding[3];
    Vec3 friction_torque; /* in the last sub-step, to start from */
    float max_friction_torque;
} JointRecord;

/* A constraint for each lane, and no two share a body. Spare lanes repeat the first, and so write what it writes. */
typedef struct Batch {
    uint32_t a[MAX_LANES], b[MAX_LANES]; /* slots of bodies, times SLOT_BYTES */
    uint32_t items[MAX_LANES];           /* links or joints */
    size_t lanes;                        /* of contacts: where its own begin in `contact_lanes` */
    uint8_t variant;                     /* the most points of a contact, or the joints' kind */
    uint8_t filled;
    bool fixed;        /* every A is the ground, and has no slot */
    uint16_t features; /* LINK_ flags, or ACTS_ flags for each coordinate, of any lane */
} Batch;
