/* A PhysWorld holds the tables that all modules read, and each module's own data. Things name each other by index. */
#pragma once

#include "base/arena.h"
#include "physics/broadphase/fat_boxes.h"
#include "physics/dynamics/body.h"
#include "physics/dynamics/buoyancy.h"
#include "physics/dynamics/collider.h"
#include "physics/dynamics/events.h"
#include "physics/dynamics/pairs.h"
#include "physics/joints/joint.h"
#include "physics/wide/kernels.h"

/* Lengths and speeds in the world's units. */
typedef struct Tolerances {
    float slop;         /* too small to matter */
    float margin;       /* contacts are made this far ahead */
    float fat;          /* the slack of a loose collider's box */
    float keep;         /* contacts are kept while their pair moves less */
    float seam;         /* surfaces that differ less in level are flush */
    float release;      /* a touch ends at this distance */
    float rest;         /* a body that stays this near falls asleep */
    float bounce_speed; /* a faster impact always bounces */
    float impact_speed; /* a slower one is not reported */
} Tolerances;

typedef Array(uint64_t) KeyArray;

/* How far a collider's surface has moved out since the last step. */
typedef struct Growth {
    uint32_t collider;
    float length;
} Growth;

/* What one thread has for itself. */
typedef struct Scratch {
    Arena arena;
    IndexArray found;
    KeyArray new_pairs;
    IndexArray spare_contacts[2]; /* vacant runs, for pairs that come into contact in a job */
    char own_cache_line[64];
} Scratch;

/* Lists keep their order when things leave them, so that what happens in one island never changes another's bits. */
struct PhysWorld {
    PhysWorldDef def;
    Tolerances tolerances;
    Vec3 down; /* the direction of gravity */
    KernelChoice kernels;
    uint64_t group_ignores[PHYS_GROUP_COUNT]; /* symmetric */

    IdPool body_ids;
    Array(Body) bodies;
    Array(BodyMotion) motions;
    Array(BodyStatus) statuses;
    Array(Vec3) centers; /* of awake bodies, again, where a pass over all of them is cheap */
    IndexArray awake;    /* NO_INDEX where a body was destroyed */
    IndexArray wake_stack;
    Array(Buoyancy) buoyancies; /* these two by body, once any has needed them */
    Array(PhysMass) payloads;

    IdPool collider_ids;
    Array(Collider) colliders;
    Array(Growth) growths;
    Broadphase broadphase;

    Array(Pair) pairs;
    Array(Contact) contacts;
    PairIndex pair_index;

    IdPool joint_ids;
    Array(Joint) joints;
    Array(JointStatus) joint_statuses;
    Array(JointRecord) joint_records;
    EdgeArray joint_edges;
    IndexArray active_joints;

    /* Of the step under way. */
    Arena arena;
    Scratch *scratches;
    uint64_t phase_ns[PHYS_PHASE_COUNT], phase_began_ns;
    Array(ContactLink) links;
    IndexArray sensors;         /* pairs */
    IndexArray edge_candidates; /* the first links of pairs */

    Events events;

    bool times_islands;
    uint32_t costliest_count;
    PhysIslandCost costliest[PHYS_COSTLIEST_ISLANDS];
};

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define each_collider(physics, index, body)                                                                            \
    for (uint32_t index = (body)->first_collider; index != NO_INDEX;                                                   \
         index = (physics)->colliders.items[index].next_in_body)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool body_is_awake(const PhysWorld *physics, uint32_t body) {
    return physics->statuses.items[body].place != NO_INDEX;
}
static inline bool body_is_loose(const PhysWorld *physics, uint32_t body) {
    return physics->statuses.items[body].loose;
}

static inline bool filters_meet(const PhysWorld *physics, PhysFilter a, PhysFilter b) {
    bool ignored = physics->group_ignores[a.group] >> b.group & 1;
    return (a.layers & b.mask) && (b.layers & a.mask) && (!ignored || ((a.flags | b.flags) & PHYS_IN_EVERY_GROUP));
}

static inline Pose collider_pose(const PhysWorld *physics, const Collider *collider) {
    if (collider->body == GROUND) return collider->local;
    Pose body = physics->bodies.items[collider->body].pose;
    return collider->centered ? body : pose_mul(body, collider->local);
}

/* These three take the share of the step that has elapsed. Loose bodies are kept up to date by the solver that asks. */
static inline Pose body_pose_at(const Body *body, float elapsed) {
    return elapsed > 0 && body->has_goal ? body_pose_between(body, body->pose, body->goal, elapsed) : body->pose;
}

static inline Vec3 body_center_at(const Body *body, float elapsed) {
    return elapsed > 0 && body->has_goal ? pose_apply(body_pose_at(body, elapsed), body->local_center) : body->center;
}

static inline Pose collider_pose_at(const PhysWorld *physics, const Collider *collider, float elapsed) {
    if (elapsed == 0 || collider->body == GROUND) return collider_pose(physics, collider);
    return pose_mul(body_pose_at(&physics->bodies.items[collider->body], elapsed), collider->local);
}

/* Side 0 is its contacts' A. */
static inline const Collider *pair_collider(const PhysWorld *physics, const Pair *pair, int side) {
    return &physics->colliders.items[pair->colliders[side ^ !!(pair->flags & PAIR_FLIPPED)]];
}

/* Both have it looked at in the next step. */
static inline void pair_activate(PhysWorld *physics, uint32_t index) {
    Pair *pair = &physics->pairs.items[index];
    if (!(pair->flags & PAIR_LISTED)) array_push(&physics->pair_index.active, index);
    pair->flags |= PAIR_LISTED;
}

static inline void joint_activate(PhysWorld *physics, uint32_t index) {
    JointStatus *status = &physics->joint_statuses.items[index];
    if (!status->listed) array_push(&physics->active_joints, index);
    status->listed = true;
}
