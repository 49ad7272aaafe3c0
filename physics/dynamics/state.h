/* What a PhysWorld holds. Inside the library, things name each other by index. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "physics/collide/tree.h"
#include "physics/physics.h"

/* The body of every fixed collider: at the origin, never awake, in no list. */
enum { GROUND = 0 };

typedef enum Symmetry { SYMMETRY_NONE, SYMMETRY_AXIS, SYMMETRY_BALL } Symmetry;

typedef struct Body {
    Pose pose;
    Vec3 center;      /* of mass */
    Vec3 center_rest; /* what rounding has kept out of `center`, so that slow motion far from the origin adds up */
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
    bool mass_dirty, edited;
    bool flying; /* nothing acted on it in the last step but gravity and applied forces */
    bool has_goal;
    uint8_t substeps; /* what its island last asked for */

    float box_allowance;             /* how far it may still move before a collider can leave its fat box */
    float linear_keep, angular_keep; /* the share of velocity left after one step */
    uint32_t first_collider, joint_count;

    Vec3 rest_center; /* where it has stayed for `rest_steps` */
    Quat rest_orientation;
    float rest_speed_squared;
    uint32_t rest_steps;

    PhysBodyDef def;
    Pose goal;
} Body;

/* All that a pair reads to learn that it has nothing to do. A swing is how far turning moves the surface. */
typedef struct BodyMotion {
    Vec3 moved; /* in the last step */
    float swung;
    Vec3 shift; /* expected in the next */
    float swing;
} BodyMotion;

typedef struct Collider {
    PhysColliderDef def;
    Pose local;
    uint32_t body, next_in_body, previous_in_body;
    uint32_t first_pair, first_joint; /* as index × 2 + side */
    bool centered;                    /* `local` is the identity */
    bool seeking;                     /* its fat box is new, and waits for the search for pairs */
} Collider;

/* Lengths and speeds in the world's units. */
typedef struct Tolerances {
    float slop;   /* too small to matter */
    float margin; /* contacts are made this far ahead */
    float fat;    /* the slack of a loose collider's box */
} Tolerances;

enum { FIXED_TREE, CARRIED_TREE, TREE_COUNT };

struct PhysWorld {
    PhysWorldDef def;
    Tolerances tolerances;
    uint64_t group_ignores[PHYS_GROUP_COUNT]; /* symmetric */

    IdPool body_ids, collider_ids;
    Array(Body) bodies;
    Array(BodyMotion) motions;
    IndexArray awake_places; /* each body's place in `awake`, or NO_INDEX */
    IndexArray awake, edited;
    Array(Collider) colliders;
    Array(Aabb) fat_boxes;
    Tree trees[TREE_COUNT]; /* of colliders */

    Array(PhysTouch) touches;
    Array(PhysImpact) impacts;
    Array(PhysLoad) loads;
    Array(PhysMove) moves;
    Array(uint64_t) broken;
};

static inline Pose collider_pose(const PhysWorld *physics, const Collider *collider) {
    if (collider->body == GROUND) return collider->local;
    Pose body = physics->bodies.items[collider->body].pose;
    return collider->centered ? body : pose_mul(body, collider->local);
}

/* mass.c */
void body_update_mass(PhysWorld *physics, uint32_t body);

/* boxes.c: makes the trees hold every collider where it now is, ready to be searched. */
void boxes_refresh(PhysWorld *physics);
