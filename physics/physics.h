/* Tumble's rigid-body physics. This is its only public header.
 *
 * A collider is a shape with a surface. It is fixed in the world, or carried by a body together with others.
 * Joints, exclusions and touches belong to colliders, so they outlive a move to another body.
 * Arguments are finite and ids are alive: the caller has checked what came from outside. Angles are radians.
 * The same calls give the same bits on any number of threads and any instruction set. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/jobs.h"
#include "base/vec.h"

#include <stdint.h>

typedef struct PhysWorld PhysWorld;

/* An all-zero id names nothing. */
typedef struct BodyId {
    uint32_t index, generation;
} BodyId;
typedef struct ColliderId {
    uint32_t index, generation;
} ColliderId;
typedef struct JointId {
    uint32_t index, generation;
} JointId;

#define PHYS_MAX_SPEED 20000.0f /* studs/s, times `length_unit` */
#define PHYS_MAX_SPIN 1000.0f   /* rad/s */

/* ---- Shapes ---- */

typedef enum PhysShapeKind {
    PHYS_SPHERE,  /* half = (r, r, r) */
    PHYS_CAPSULE, /* along Y; half = (r, half the height with both ends, r) */
    PHYS_BOX,
    PHYS_CYLINDER,     /* along Y; half = (r, half the height, r) */
    PHYS_CONE,         /* as the cylinder, with its tip at +Y */
    PHYS_WEDGE,        /* a box cut from its +Y +Z edge to its -Y -Z edge; the +Z, -Y half remains */
    PHYS_HULLS,        /* one or more convex hulls */
    PHYS_MESH,         /* triangles, solid from both sides; never on a loose body */
    PHYS_HEIGHT_FIELD, /* solid below its surface; never on a loose body */
} PhysShapeKind;

/* The points of hulls, a mesh or a height field, at their final scale. Counted: colliders hold a reference. */
typedef struct PhysGeometry PhysGeometry;

/* A shape's origin is the centre of its `half` box, which for cones and wedges is not the centre of mass. */
typedef struct PhysShape {
    PhysShapeKind kind;
    Vec3 half;              /* with a geometry: the least box about the origin that held it when it was made */
    PhysGeometry *geometry; /* for the last three kinds */
} PhysShape;

/* Hull i is that of the next `point_counts[i]` points. These three return NULL with a reason. */
PhysGeometry *phys_hulls_create(const Vec3 *points, const uint32_t *point_counts, uint32_t hull_count, Error *err);
PhysGeometry *phys_mesh_create(const Vec3 *points, uint32_t point_count, const uint32_t *corners,
                               uint32_t triangle_count, Error *err);
/* resolution² heights, X fastest from the -X -Z corner, centred on the origin in X and Z. */
PhysGeometry *phys_height_field_create(const float *heights, uint32_t resolution, float width, float depth, Error *err);
/* Replaces a rectangle of heights; then call phys_collider_reshaped. */
void phys_height_field_edit(PhysGeometry *field, uint32_t x, uint32_t z, uint32_t count_x, uint32_t count_z,
                            const float *heights);
/* Of the surface above a point of its own frame; beyond the border, that of the border. */
float phys_height_field_height(const PhysGeometry *field, float x, float z);
/* The outline seen along a unit vector, drawn out that way; of a height field, the line along its middle, and only
 * along Z. Later edits do not reach it. The caller releases it. NULL if there is none, or too many views are in use. */
PhysGeometry *phys_geometry_silhouette(PhysGeometry *geometry, Vec3 view);
void phys_geometry_retain(PhysGeometry *geometry); /* both accept NULL */
void phys_geometry_release(PhysGeometry *geometry);
PhysShape phys_geometry_shape(PhysGeometry *geometry);

typedef struct PhysMass {
    float mass;
    Vec3 center;
    Mat3 inertia; /* about `center` */
} PhysMass;

/* At density 1, so `mass` is the volume. Meshes and height fields count as their box. */
PhysMass phys_shape_mass(const PhysShape *shape);
Aabb phys_shape_bounds(const PhysShape *shape, Pose pose);

/* ---- Concave meshes as hulls. These take up to seconds, touch no world, and give the same bits everywhere. ---- */

/* It may be open, cross itself, and be wound either way. */
typedef struct PhysTriangles {
    const Vec3 *points;
    const uint32_t *corners;
    uint32_t point_count, triangle_count;
} PhysTriangles;

/* What a mesh encloses. Unlike a PhysMass, it can be stretched. */
typedef struct PhysSolid {
    float volume; /* 0 if it is not known */
    Vec3 center;
    Mat3 covariance;
} PhysSolid;

enum { PHYS_MAX_PIECES = 256 };

/* The hulls' own triangles. The caller frees the arrays, which are empty for a mesh without area. */
typedef struct PhysDecomposition {
    Array(Vec3) points;
    IndexArray corners, hull_starts; /* each hull's first corner */
    PhysSolid solid;
} PhysDecomposition;

/* Hulls stick out by about 0.1 × 0.05^precision of the mesh's longest side. `precision` is from 0 to 1. */
PhysDecomposition phys_decompose(const PhysTriangles *mesh, float precision);
/* The farthest that the hull of any object sticks out of the mesh, as a share of its longest side. An object is given
 * by its first corner. */
float phys_hidden_hollow(const PhysTriangles *mesh, const uint32_t *object_starts, uint32_t object_count);
/* New hulls take their mass from that solid, stretched, unless it has no volume or is flat. */
void phys_hulls_set_solid(PhysGeometry *hulls, PhysSolid solid, Vec3 stretch);

/* ---- The world ---- */

enum { PHYS_GROUP_COUNT = 64 };

typedef struct PhysWorldDef {
    Vec3 gravity;
    float length_unit; /* the length of a stud in the world's units; scales every tolerance */
    float step_seconds;
    bool flat; /* nothing moves along Z, so overlaps are never undone that way */
    bool never_sleep;
    bool portable;              /* leave the AVX2 and AVX-512 kernels unused */
    Jobs *jobs;                 /* may be NULL */
    uint64_t (*clock_ns)(void); /* times the phases; may be NULL */
} PhysWorldDef;

PhysWorld *phys_world_create(const PhysWorldDef *def);
void phys_world_destroy(PhysWorld *physics);
void phys_world_step(PhysWorld *physics);
/* Sorts new and edited colliders into the trees now, as part of loading, rather than in the next step or query. */
void phys_world_prepare(PhysWorld *physics);
void phys_world_set_gravity(PhysWorld *physics, Vec3 gravity);
/* Bit j of ignores[i] keeps groups i and j apart; one side is enough. */
void phys_world_set_groups(PhysWorld *physics, const uint64_t ignores[PHYS_GROUP_COUNT]);

typedef enum PhysPhase {
    PHYS_PAIRS,
    PHYS_CONTACTS,
    PHYS_ISLANDS,
    PHYS_SOLVING,
    PHYS_EVENTS,
    PHYS_PHASE_COUNT
} PhysPhase;

/* Of the last step; 0 without a clock. */
uint64_t phys_world_phase_ns(const PhysWorld *physics, PhysPhase phase);

enum { PHYS_COSTLIEST_ISLANDS = 16 };

typedef struct PhysIslandCost {
    uint64_t user; /* the least of its bodies' */
    uint64_t ns;   /* of solving it. Small islands are solved together, and share the time by their constraints */
    uint32_t bodies, contacts, joints, substeps;
    bool direct; /* iteration could not carry it */
} PhysIslandCost;

/* While it is on, each step lists its costliest islands. The world has a clock. */
void phys_world_time_islands(PhysWorld *physics, bool on);
/* Of the last step, the costliest first. Returns how many. */
uint32_t phys_world_costliest_islands(const PhysWorld *physics, const PhysIslandCost **costs);

/* ---- Bodies ---- */

typedef enum PhysMotion {
    PHYS_LOOSE,
    PHYS_PUSHING,   /* moved by the caller; pushes what is in its way, but its friction is that of a still surface */
    PHYS_KINEMATIC, /* moved by the caller; pushes and drags */
} PhysMotion;

typedef struct PhysBodyDef {
    PhysMotion motion;
    float linear_damping, angular_damping; /* the share of velocity lost each second */
    Vec3 linear_factor, angular_factor;    /* per world axis; 0 locks it */
    float gravity_scale;
    bool can_sleep;
    uint64_t user;
} PhysBodyDef;

typedef struct PhysVelocity {
    Vec3 linear, angular;
} PhysVelocity;

/* Of the point that lies `arm` away from the one that `velocity` is given at. */
static inline Vec3 phys_velocity_at(PhysVelocity velocity, Vec3 arm) {
    return vec3_add(velocity.linear, vec3_cross(velocity.angular, arm));
}

PhysBodyDef phys_body_defaults(void);
BodyId phys_body_create(PhysWorld *physics, const PhysBodyDef *def, Pose pose);
/* Its colliders must have been moved off or destroyed. */
void phys_body_destroy(PhysWorld *physics, BodyId body);
void phys_body_configure(PhysWorld *physics, BodyId body, const PhysBodyDef *def);
Pose phys_body_pose(const PhysWorld *physics, BodyId body);
/* Jumps, and wakes whatever it leaves or meets. */
void phys_body_teleport(PhysWorld *physics, BodyId body, Pose pose);
/* A body that is not loose travels there during the next step, and then stops. */
void phys_body_move(PhysWorld *physics, BodyId body, Pose goal);
/* The sum over its colliders and its payload, in world space. In a liquid, a very light body has added mass too. */
PhysMass phys_body_mass(PhysWorld *physics, BodyId body);
/* Velocities are those of the body's material at a point in world space. They stay so when its mass changes. */
PhysVelocity phys_body_velocity(const PhysWorld *physics, BodyId body, Vec3 at);
void phys_body_set_velocity(PhysWorld *physics, BodyId body, PhysVelocity velocity, Vec3 at);
/* Both act on the centre of mass and wake the body. A force lasts one step. */
void phys_body_apply_impulse(PhysWorld *physics, BodyId body, Vec3 impulse, Vec3 angular_impulse);
void phys_body_apply_force(PhysWorld *physics, BodyId body, Vec3 force, Vec3 torque);
/* Mass that it carries beside its colliders', in its own frame; all zero for none. Only a change wakes it. */
void phys_body_set_payload(PhysWorld *physics, BodyId body, const PhysMass *payload);
void phys_body_wake(PhysWorld *physics, BodyId body);
/* A box that holds it however it turns. */
Aabb phys_body_bounds(PhysWorld *physics, BodyId body);
bool phys_any_awake(const PhysWorld *physics);
/* Of the loose bodies that are awake. `visit` changes nothing. */
void phys_visit_awake(const PhysWorld *physics, void (*visit)(void *context, uint64_t user), void *context);
/* True also for a body that is not loose and is not being moved. */
bool phys_body_sleeping(const PhysWorld *physics, BodyId body);

/* ---- Colliders ---- */

/* Of two surfaces, the later rule wins. */
typedef enum PhysCombine { PHYS_AVERAGE, PHYS_MIN, PHYS_MULTIPLY, PHYS_MAX } PhysCombine;

typedef struct PhysSurface {
    float friction, restitution;
    float friction_weight, restitution_weight; /* in PHYS_AVERAGE, which is a weighted mean */
    float rolling_friction; /* resisting torque = this × normal force × the rolling body's radius; the larger counts */
    Vec3 velocity;          /* a conveyor's, in the collider's axes */
    uint8_t friction_combine, restitution_combine;
} PhysSurface;

enum {
    PHYS_SOLID = 1 << 0,   /* collides with other solid colliders */
    PHYS_TOUCHES = 1 << 1, /* touches others that have this flag, solid or not */
    PHYS_QUERIED = 1 << 2, /* queries find it */
    PHYS_REPORTS_IMPACTS = 1 << 3,
    PHYS_REPORTS_LOADS = 1 << 4,
    PHYS_IN_EVERY_GROUP = 1 << 5, /* no group ignores it */
    PHYS_ROAMS = 1 << 6,          /* though not loose, it touches others that are not loose */
    PHYS_FLUID = 1 << 7,          /* queries take it for solid, */
    PHYS_GHOST = 1 << 8,          /* and this too */
    PHYS_PROXY = 1 << 9,          /* it stands in for a character: it is never gathered, and meets no other proxy */
};

typedef struct PhysFilter {
    uint32_t layers, mask; /* two colliders meet if each one's layers share a bit with the other's mask */
    uint8_t group;
    uint16_t flags;
} PhysFilter;

typedef struct PhysColliderDef {
    PhysShape shape;
    PhysSurface surface;
    PhysFilter filter;
    float mass;         /* may be 0; a loose body with none at all has density 1 */
    uint32_t structure; /* fixed colliders that share one, other than 0, count as one body for PHYS_ROAMS */
    uint64_t user;
} PhysColliderDef;

PhysColliderDef phys_collider_defaults(void);
/* `pose` is within `body`; with no body the collider is fixed, and `pose` is in world space. */
ColliderId phys_collider_create(PhysWorld *physics, const PhysColliderDef *def, BodyId body, Pose pose);
/* Ends its touches and wakes what it touched. Its joints must have been destroyed and its exclusions lifted. */
void phys_collider_destroy(PhysWorld *physics, ColliderId collider);
/* These three keep its touches and joints, and wake what it touched. */
void phys_collider_configure(PhysWorld *physics, ColliderId collider, const PhysColliderDef *def);
void phys_collider_place(PhysWorld *physics, ColliderId collider, BodyId body, Pose pose);
/* Its geometry was edited within `region`, in world space. */
void phys_collider_reshaped(PhysWorld *physics, ColliderId collider, Aabb region);
Pose phys_collider_pose(const PhysWorld *physics, ColliderId collider);

typedef struct PhysContact {
    uint64_t other;
    Vec3 point, normal; /* the normal points from the other collider to this one */
    Vec3 force;         /* on this one, with friction, as the last step that either was awake in ended */
} PhysContact;

/* Visits each point at which it now rests on another collider or presses against one. */
void phys_collider_contacts(const PhysWorld *physics, ColliderId collider,
                            void (*visit)(void *context, const PhysContact *contact), void *context);
/* Two colliders pass through each other while they were excluded more often than included. They still touch. */
void phys_colliders_exclude(PhysWorld *physics, ColliderId a, ColliderId b);
void phys_colliders_include(PhysWorld *physics, ColliderId a, ColliderId b);

/* ---- Joints ---- */

/* A joint holds frame B to frame A. Its axis is the frames' Z, and its angle is that of B's X about A's Z. */
typedef enum PhysJointKind {
    PHYS_BALL,        /* `swing` and `turn` may limit it */
    PHYS_HINGE,       /* `turn` */
    PHYS_PRISMATIC,   /* `slide` */
    PHYS_CYLINDRICAL, /* `slide` and `turn` */
    PHYS_WHEEL,       /* the same, but it slides along A's X */
    PHYS_UNIVERSAL,   /* A's X stays at right angles to B's Y; `swing` may limit it */
    PHYS_RIGID,
    PHYS_DISTANCE,      /* `slide` acts on the distance between the origins: a rope, a rod or a spring */
    PHYS_LINEAR_DRIVE,  /* `drive` moves B's origin relative to A */
    PHYS_ANGULAR_DRIVE, /* `drive` turns B relative to A */
} PhysJointKind;

/* What acts along one free coordinate of a joint. */
typedef struct PhysFreedom {
    bool limited;
    float lower, upper; /* angles may span any number of turns */
    enum { PHYS_IDLE, PHYS_MOTOR, PHYS_SERVO } power;
    float speed;                    /* the motor's goal, or the most that the servo uses */
    float target;                   /* the servo's */
    float max_effort;               /* force or torque */
    float stiffness, damping, rest; /* a spring, unless the first two are 0 */
} PhysFreedom;

/* Aims at `velocity` + `responsiveness` × the way from B to A, the second term cut to `max_speed`. */
typedef struct PhysDrive {
    Vec3 velocity;        /* in frame A's axes */
    float responsiveness; /* 1/s */
    float max_speed;
    float max_effort; /* the size of the force or torque */
    uint8_t axes;     /* bits 0 to 2: which of frame A's axes it acts along */
    bool one_sided;   /* A feels no reaction */
} PhysDrive;

#define PHYS_LIMB_FRICTION (-1.0f)

typedef struct PhysJointDef {
    PhysJointKind kind;
    ColliderId a, b;       /* with no `a`, frame A is in world space */
    Pose frame_a, frame_b; /* within the colliders */
    PhysFreedom slide, turn;
    bool swing_limited;
    float max_swing; /* between the two Z axes */
    PhysDrive drive;
    /* The torque that it takes to turn it, where no motor does. With PHYS_LIMB_FRICTION, a joint that has limits and
     * lies between two loose bodies gets a little, by the lighter one's weight, and any other none. */
    float friction_torque;
    float break_force, break_torque; /* 0: never */
    uint64_t user;
} PhysJointDef;

typedef struct PhysJointState {
    float angle;        /* counted on past half a turn */
    float length;       /* along the axis, or between the origins for PHYS_DISTANCE */
    Vec3 force, torque; /* on B about its frame's origin: the mean over the last step that it was awake in */
    float excess;       /* how far the length is beyond its limits; negative below them */
} PhysJointState;

/* A joint does not keep its colliders apart: see phys_colliders_exclude. Within one body it does nothing. */
JointId phys_joint_create(PhysWorld *physics, const PhysJointDef *def);
void phys_joint_destroy(PhysWorld *physics, JointId joint);
/* Takes all but `kind`, `a` and `b`. Keeps the count of turns; wakes the bodies if anything differs. */
void phys_joint_configure(PhysWorld *physics, JointId joint, const PhysJointDef *def);
/* Its angle is from now on counted in the turn that is nearest to this. */
void phys_joint_count_from(PhysWorld *physics, JointId joint, float angle);
PhysJointState phys_joint_state(const PhysWorld *physics, JointId joint);

/* ---- Rolling back ---- */

/* What the solver starts its next step from, beside poses and velocities: the forces in the contacts and joints of
 * awake bodies, and their sub-steps. */
typedef struct PhysMemory PhysMemory;

/* Overwrites and returns `memory`, or a new one for NULL. */
PhysMemory *phys_memory_save(const PhysWorld *physics, PhysMemory *memory);
/* Once the bodies have been put back about where they were. What has been destroyed since is skipped. */
void phys_memory_recall(PhysWorld *physics, const PhysMemory *memory);
void phys_memory_free(PhysMemory *memory); /* accepts NULL */

/* ---- Events: colliders, joints and bodies appear as their `user` values ---- */

typedef struct PhysTouch {
    uint64_t a, b;
    bool began;
} PhysTouch;

/* Two solid colliders met at speed, and one has PHYS_REPORTS_IMPACTS. */
typedef struct PhysImpact {
    uint64_t a, b;
    Vec3 point, normal;     /* the normal points from a to b */
    Vec3 relative_velocity; /* of b at the point, before solving */
    float impulse, area;
    float time; /* seconds into the step */
} PhysImpact;

/* What a contact gave b during the step, and a the opposite. One has PHYS_REPORTS_LOADS. */
typedef struct PhysLoad {
    uint64_t a, b;
    Vec3 points[2];                /* where it acted on a and on b, each carried along since by its body */
    Vec3 impulse, angular_impulse; /* the last is about the point */
    Vec3 normal;                   /* toward b */
    float speed;                   /* of the faster one at that point, as the step began */
} PhysLoad;

typedef struct PhysMove {
    uint64_t body;
    Pose pose;
    bool fell_asleep;
} PhysMove;

typedef struct PhysEvents {
    const PhysTouch *touches;  /* since phys_world_clear_touches: edits end touches too */
    const PhysImpact *impacts; /* the others are those of the last step */
    const PhysLoad *loads;
    const PhysMove *moves;  /* every body that was awake */
    const uint64_t *broken; /* joints that passed their break force or torque and act no more */
    uint32_t touch_count, impact_count, load_count, move_count, broken_count;
} PhysEvents;

/* The arrays last until the next call that changes the world. */
PhysEvents phys_world_events(const PhysWorld *physics);
void phys_world_clear_touches(PhysWorld *physics);
/* Takes in the edits so far, as any query would. Until the next edit or step, several threads may then gather at once.
 */
void phys_world_settle(PhysWorld *physics);

/* ---- Queries: they see every edit made so far ---- */

/* A collider, or any shape that is to be treated as one, apart from the world. It borrows its geometry. */
typedef struct PhysPlaced {
    PhysShape shape;
    Pose pose;
    PhysFilter filter;
    uint64_t user;
} PhysPlaced;

/* Shapes that a query finds beside the world's colliders, or in place of some. */
typedef struct PhysStandIns {
    const PhysPlaced *items;
    uint32_t count;
    bool (*replaces)(void *context, uint64_t user); /* may be NULL */
    void *context;
} PhysStandIns;

typedef struct PhysQuery {
    uint32_t mask;                                /* finds colliders with one of these layers */
    int group;                                    /* skips what this group ignores; -1 for none */
    uint8_t flags;                                /* finds colliders with all of these */
    bool (*accept)(void *context, uint64_t user); /* may be NULL */
    void *context;
    uint8_t without_flags; /* skips colliders with any of these */
    PhysStandIns stand_ins;
} PhysQuery;

typedef struct PhysHit {
    uint64_t user;
    Vec3 point, normal; /* on the surface that was hit */
    float fraction;     /* of `motion` */
} PhysHit;

/* The nearest hit. Both pass out of a collider that they start inside. `shape` is not a mesh or a height field. */
bool phys_cast_ray(PhysWorld *physics, Vec3 origin, Vec3 motion, const PhysQuery *query, PhysHit *hit);
bool phys_cast_shape(PhysWorld *physics, const PhysShape *shape, Pose pose, Vec3 motion, const PhysQuery *query,
                     PhysHit *hit);
/* The same for a shape without a geometry, whose `half` changes evenly to `last_half` on the way. */
bool phys_cast_growing(PhysWorld *physics, const PhysShape *shape, Vec3 last_half, Pose pose, Vec3 motion,
                       const PhysQuery *query, PhysHit *hit);
/* Calls `found` for each collider within `margin` of the shape (overlapping by as much, if negative) until it
 * returns false. */
void phys_overlap(PhysWorld *physics, const PhysShape *shape, Pose pose, float margin, const PhysQuery *query,
                  bool (*found)(void *context, uint64_t user), void *context);

/* ---- Many questions about a few colliders: gather them once, and ask each ---- */

typedef void PhysPlacedVisit(void *context, const PhysPlaced *placed);
/* Visits, in no special order, the colliders that `filter` meets and that may reach into the box. */
void phys_gather(PhysWorld *physics, Aabb box, PhysFilter filter, PhysPlacedVisit *visit, void *context);
/* The same for those that move and may pass through the box during the next step. */
void phys_gather_moving(PhysWorld *physics, Aabb box, PhysFilter filter, PhysPlacedVisit *visit, void *context);
PhysPlaced phys_collider_placed(const PhysWorld *physics, ColliderId collider);
/* As the last step that it was awake in began. */
Pose phys_body_previous_pose(const PhysWorld *physics, BodyId body);
bool phys_filters_meet(const PhysWorld *physics, PhysFilter a, PhysFilter b);

enum { PHYS_MAX_GAPS = 6 };

typedef struct PhysGap {
    Vec3 point, normal; /* on the placed shape, and out of it */
    float distance;     /* negative for an overlap */
} PhysGap;

/* In these three `shape` has no geometry. The distance is any lower bound once it is above `limit`. */
float phys_placed_distance(const PhysWorld *physics, const PhysPlaced *placed, const PhysShape *shape, Pose pose,
                           float limit);
/* One for each patch of the surface that is within `margin`. Returns how many. */
uint32_t phys_placed_gaps(const PhysWorld *physics, const PhysPlaced *placed, const PhysShape *shape, Pose pose,
                          float margin, PhysGap gaps[PHYS_MAX_GAPS]);
/* `shape` is NULL for a ray. False also if it starts inside. */
bool phys_placed_cast(const PhysWorld *physics, const PhysPlaced *placed, const PhysShape *shape, Pose pose,
                      Vec3 motion, PhysHit *hit);

/* ---- Floating ---- */

/* The piece of a shape that is in a liquid. */
typedef struct PhysImmersion {
    float volume;
    Pose pose;   /* its centre, and the shape's axes */
    Vec3 half;   /* of a box that is spread as widely */
    float depth; /* of its centre */
    float density;
    Vec3 current; /* these two are the liquid's, and the caller's to fill */
} PhysImmersion;

/* `shape` is not a mesh or a height field. The volume is 0 if it is dry. */
PhysImmersion phys_placed_immersion(const PhysWorld *physics, const PhysPlaced *liquid, const PhysShape *shape,
                                    Pose pose);
/* Gives an awake, loose body the buoyancy and drag of these pieces, until the next call. It may still fall asleep. */
void phys_body_immerse(PhysWorld *physics, BodyId body, const PhysImmersion *pieces, uint32_t count);
