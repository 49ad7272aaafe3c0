/* What a PhysWorld holds. Inside the library, things name each other by index. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/prefetch.h"
#include "physics/collide/collide.h"
#include "physics/collide/tree.h"
#include "physics/dynamics/edges.h"
#include "physics/physics.h"
#include "physics/wide/kernels.h"

/* The body of every fixed collider: at the origin, never awake, in no list. */
enum { GROUND = 0 };

typedef enum Symmetry { SYMMETRY_NONE, SYMMETRY_AXIS, SYMMETRY_BALL } Symmetry;

/* What waits for boxes_refresh. */
typedef enum Edit { EDIT_NONE, EDIT_VELOCITY, EDIT_SHAPE } Edit;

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
    bool mass_dirty, has_goal;
    bool flying;    /* nothing acted on it in the last step but gravity and applied forces */
    bool stretched; /* its fat boxes were made for a speed */
    uint8_t edit;

    float box_allowance;             /* how far it may still move before a collider can leave its fat box */
    float linear_keep, angular_keep; /* the share of velocity that damping leaves after half a step */
    uint32_t first_collider, joint_count;

    Pose rest_pose; /* which it has stayed near for `rest_steps` */
    float rest_speed_squared;
    uint32_t rest_steps;

    PhysBodyDef def;
    Pose previous_pose; /* as the last step began */
    PhysVelocity previous_velocity;
    Pose goal;
} Body;

/* All that planning a step reads of a body. */
typedef struct BodyStatus {
    uint32_t place; /* in `awake`, or NO_INDEX */
    float mass;
    bool loose;
    bool turns;         /* its orientation is needed in every sub-step */
    bool stacked;       /* in a tall island without joints */
    bool newcomer;      /* it has taken no step yet */
    uint8_t standing;   /* of sub-stepping: what its island last asked for, */
    uint8_t spin_level; /* and the level that its own spin needs */
} BodyStatus;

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
    uint32_t first_pair, first_joint; /* edges */
    uint32_t pair_count;
    uint8_t tree;  /* the one that holds it, or TREE_COUNT */
    bool centered; /* `local` is the identity */
    bool seeking;  /* its fat box is new, and waits for the search for pairs */
    bool edited;   /* a fixed one that waits for boxes_refresh */
} Collider;

enum {
    PAIR_SOLID = 1 << 0,
    PAIR_SENSES = 1 << 1,    /* it has touches, */
    PAIR_MAY_BEGIN = 1 << 2, /* new ones too */
    PAIR_TOUCHING = 1 << 3,
    PAIR_BOUNCES = 1 << 4,
    PAIR_SLIPS = 1 << 5, /* friction aims at a velocity: a conveyor, or a body that pushes and does not drag */
    PAIR_ROLLS = 1 << 6,
    PAIR_REPORTS = 1 << 7,
    PAIR_FLIPPED = 1 << 8, /* its contacts' A is the second collider */
    PAIR_LISTED = 1 << 9,  /* in `active_pairs`, which then also has to release it once it is dead */
    PAIR_EDITED = 1 << 10,
    PAIR_DEAD = 1 << 11,
    PAIR_PIECES = 1 << 12,  /* it has room for PAIR_MANIFOLDS contacts, not one */
    PAIR_STRIKES = 1 << 13, /* in this step */
    PAIR_SQUARE = 1 << 14,  /* its contact has the normal of a face of its A */
    PAIR_RIDES = 1 << 15,   /* its bodies turn as one, as a crate and its turntable do */
};

/* Two colliders whose fat boxes overlap. */
typedef struct Pair {
    uint32_t bodies[2]; /* its contacts' A and B */
    /* How much more they may move against each other before the narrow phase must look again. Until then contacts
     * are kept, with the separations that the solver leaves, and a pair that is apart stays so. */
    float allowance;
    uint16_t flags;
    uint8_t contact_count, point_count; /* the latter of its first contact */
    uint8_t ghosts;                     /* a bit for each contact that lies in a seam, and is left out */
    uint32_t first_contact;             /* NO_INDEX while it has none */
    uint32_t colliders[2];
    float impact_time;
    CollideCache cache;
} Pair;

typedef struct Joint {
    PhysJointDef def;
    uint32_t colliders[2]; /* the first may be NO_INDEX */
} Joint;

/* All that planning a step reads of a joint. */
typedef struct JointStatus {
    uint32_t bodies[2];
    uint16_t features;
    uint8_t kind;
    bool one_sided, breakable, broken, listed, dead;
    float tolerance;              /* how far it may gape */
    float heavier_mass, mobility; /* the latter is 0 if it holds nothing rigidly */
} JointStatus;

/* Lengths and speeds in the world's units. */
typedef struct Tolerances {
    float slop;         /* too small to matter */
    float margin;       /* contacts are made this far ahead */
    float fat;          /* the slack of a loose collider's box */
    float keep;         /* contacts are kept while their pair moves less */
    float seam;         /* surfaces that differ less in level are flush */
    float release;      /* a touch ends at this distance */
    float rest;         /* a body that stays this near falls asleep */
    float bounce_speed; /* a slower impact does not bounce */
    float impact_speed; /* nor is a slower one reported */
} Tolerances;

typedef Array(uint64_t) KeyArray;

/* What one thread has for itself. */
typedef struct Scratch {
    Arena arena;
    IndexArray found;
    KeyArray new_pairs;
    IndexArray spare_contacts[2]; /* vacant runs, for pairs that come into contact in a job */
    char own_cache_line[64];
} Scratch;

enum { FIXED_TREE, CARRIED_TREE, TREE_COUNT };

/* Lists keep their order when things leave them, so that what happens in one island never changes another's bits. */
struct PhysWorld {
    PhysWorldDef def;
    Tolerances tolerances;
    Vec3 down; /* the direction of gravity */
    Kernels kernels;
    uint64_t group_ignores[PHYS_GROUP_COUNT]; /* symmetric */

    IdPool body_ids;
    Array(Body) bodies;
    Array(BodyMotion) motions;
    Array(BodyStatus) statuses;
    Array(Vec3) centers; /* of awake bodies, again, where a pass over all of them is cheap */
    IndexArray awake;    /* NO_INDEX where a body was destroyed */
    IndexArray edited_bodies, wake_stack;

    IdPool collider_ids;
    Array(Collider) colliders;
    Array(Aabb) fat_boxes;
    Tree trees[TREE_COUNT]; /* of colliders */
    IndexArray edited_colliders, seekers;
    Map exclusions; /* two colliders to a count */

    IdPool pair_ids;
    Array(Pair) pairs;
    EdgeArray pair_edges;
    Map pairs_by_colliders;
    IndexArray active_pairs;
    Array(Contact) contacts;
    IndexArray vacant_contacts[2];                    /* runs of one, and of PAIR_MANIFOLDS */
    uint32_t contacts_stocked[2], contacts_lacked[2]; /* likewise: the threads' spares in the last step, and beyond */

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
    Array(Link) links;
    IndexArray sensors;       /* pairs */
    IndexArray seam_suspects; /* the first links of pairs */

    Array(PhysTouch) touches;
    Array(PhysImpact) impacts;
    Array(PhysLoad) loads;
    Array(PhysMove) moves;
    KeyArray broken;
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

/* Side 0 is its contacts' A. */
static inline const Collider *pair_collider(const PhysWorld *physics, const Pair *pair, int side) {
    return &physics->colliders.items[pair->colliders[side ^ !!(pair->flags & PAIR_FLIPPED)]];
}

/* These send for the memory that is about to be read: a large world does not fit in the cache. */
static inline void collider_expect(const PhysWorld *physics, uint32_t collider) {
    prefetch_bytes(&physics->colliders.items[collider], sizeof(Collider));
    prefetch_bytes(&physics->fat_boxes.items[collider], sizeof(Aabb));
}

static inline void body_expect_collider(const PhysWorld *physics, uint32_t body) {
    uint32_t first = physics->bodies.items[body].first_collider;
    if (first != NO_INDEX) collider_expect(physics, first);
}

static inline void pair_expect_frame(const PhysWorld *physics, const Pair *pair) {
    for (int side = 0; side < 2; side++) {
        collider_expect(physics, pair->colliders[side]);
        prefetch_bytes(&physics->bodies.items[pair->bodies[side]], offsetof(Body, force));
    }
}

/* body.c: wakes it, and queues it for boxes_refresh. */
void body_edit(PhysWorld *physics, uint32_t body, Edit edit);

/* collider.c */
void collider_edit(PhysWorld *physics, uint32_t collider);

/* mass.c */
void body_update_mass(PhysWorld *physics, uint32_t body);
/* In world axes, with its angular factors. */
Mat3 body_inverse_inertia(const Body *body);

/* boxes.c: takes in all edits. Afterwards the trees hold every collider where it now is, ready to be searched. */
void boxes_refresh(PhysWorld *physics);
/* Makes a body's fat boxes hold its next step, and also its last if asked. True if any changed. Safe in a job. */
bool boxes_fit(PhysWorld *physics, uint32_t body, bool last_step_too);
/* Tells the trees of these bodies' boxes that changed. */
void boxes_submit(PhysWorld *physics, const uint32_t *bodies, uint32_t count);
void boxes_find_pairs(PhysWorld *physics);

/* pairs.c */
bool pair_is_wanted(const PhysWorld *physics, uint32_t first_collider, uint32_t second_collider);
void pair_create(PhysWorld *physics, uint32_t first_collider, uint32_t second_collider);
void pair_destroy(PhysWorld *physics, uint32_t pair);
/* A run of one contact, or of PAIR_MANIFOLDS. */
uint32_t contacts_take(PhysWorld *physics, bool pieces);
void pair_release_contacts(PhysWorld *physics, Pair *pair);
void pair_activate(PhysWorld *physics, uint32_t pair);
/* After an edit of one of its colliders. It may be destroyed. */
void pair_refresh(PhysWorld *physics, uint32_t pair);
void pair_set_touching(PhysWorld *physics, uint32_t pair, bool touching);
bool pair_boxes_overlap(const PhysWorld *physics, const Pair *pair);

/* A pair as the narrow phase takes it. */
typedef struct PairFrame {
    ShapePair shapes;
    Pose frame;   /* of the first shape */
    bool swapped; /* which is its contacts' B */
} PairFrame;

PairFrame pair_frame(const PhysWorld *physics, const Pair *pair);

/* manifolds.c: both are safe in a job. */
/* False, with nothing changed, if it needs a run of contacts and `spares` has none. */
bool pair_collide(PhysWorld *physics, Pair *pair, Vec3 shift, float swing, IndexArray *spares);
/* Works out what depends on this step's velocities. True if it may bounce. */
bool pair_anticipate(PhysWorld *physics, Pair *pair);

/* contacts.c: brings active pairs up to date, wakes what they reach, and lists `links` and `sensors`. */
void contacts_update(PhysWorld *physics);

/* seams.c: finds the ghosts among `seam_suspects`. */
void seams_find_ghosts(PhysWorld *physics);

/* sleep.c: waking spreads through contacts and joints. */
void body_wake(PhysWorld *physics, uint32_t body);
void body_sleep(PhysWorld *physics, uint32_t body);
/* Counts a step of rest. True once it has rested for long enough. Safe in a job. */
bool body_rests(const PhysWorld *physics, Body *body);
/* Closes the gaps that sleep and destruction left in `awake`. */
void awake_compact(PhysWorld *physics);

/* continuous.c: takes each body back to where its core first entered something during the step. */
void continuous_stop(PhysWorld *physics, const uint32_t *bodies, uint32_t count);

/* events.c */
void events_from_links(PhysWorld *physics, const Link *links, uint32_t count);
void events_from_sensors(PhysWorld *physics);
