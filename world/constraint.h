/* What all constraints share. Each class of them has a file in world/constraints/. */
#pragma once

#include "world/assembly.h"

/* An active constraint is on a list of each part and attachment that it names, acting or not. */
typedef struct ConstraintLink {
    struct ConstraintLink *next, **back; /* `back` is NULL while it is on no list */
    struct Constraint *constraint;
} ConstraintLink;

typedef struct Constraint {
    Instance instance;
    InstanceId part0, part1;
    Part *ends[2]; /* NULL unless it acts; a mover may lack the second */
    ConstraintLink links[2];
    bool enabled;
    bool excludes;          /* it now keeps its ends from colliding */
    bool stepping, bearing; /* it is on those lists */
} Constraint;

typedef struct Weld {
    Constraint constraint;
    float break_force, break_torque, force, torque;
    bool read; /* someone asked for its load, which is worked out from then on */
} Weld;

/* One that acts at a point of each part. */
typedef struct Pivoted {
    Constraint constraint;
    Vec3 pivots[2];
    InstanceId attachments[2];
    ConstraintLink attachment_links[2];
} Pivoted;

/* One that the solver holds. */
typedef struct Jointed {
    Pivoted pivoted;
    float break_force, break_torque;
    Vec3 axis;             /* for classes with AXIS_PROPERTY */
    InstanceId seat;       /* for classes with SEAT_PROPERTY */
    float friction_torque; /* for classes with FRICTION_PROPERTY */
    JointId joint;
    Pose frames[2]; /* the joint's A and B */
} Jointed;

typedef struct Attachment {
    Instance instance;
    Pose pose; /* within its parent */
    ConstraintLink *links;
} Attachment;

typedef struct ConstraintClass {
    Class class;
    bool excludes;         /* its parts pass through each other */
    bool mover;            /* it acts on part0, by default its parent, and needs no part1 */
    bool takes_characters; /* as either end */
    bool welds;            /* its parts are one assembly, and its struct begins with a Weld */
    bool swings;           /* as a weld, it moves part1 about */
    bool turns;            /* in a flat world its axis is Z; any other's lies in the plane */
    /* For a Jointed. `def` comes with A on part0 and B on part1, their frames from the set-up, and the break limits.
     * `fresh` at the set-up itself. A mover's is also asked before each step. */
    void (*describe)(World *world, Jointed *jointed, PhysJointDef *def, bool fresh);
    /* Stands in for `part0`, if it is not NULL. */
    InstanceId (*first_end)(const World *world, const Constraint *constraint);
    /* Before each step, while it acts. */
    void (*step)(World *world, Constraint *constraint);
} ConstraintClass;

/* A write to a property repeats the set-up at the current pose, or only changes the joint's numbers. */
enum { EFFECT_TUNE = 1, EFFECT_SET_UP = EFFECT_JOINING };

extern const Class constraint_class, pivoted_class, jointed_class, attachment_class;
extern const ConstraintClass weld_class, no_collision_class, hinge_class, spring_class, rope_class, rod_class,
    ball_socket_class, prismatic_class, cylindrical_class, universal_class, rigid_class, linear_velocity_class,
    angular_velocity_class, align_position_class, align_orientation_class, vector_force_class, line_force_class,
    torque_class;

typedef struct Constraints {
    Array(InstanceId) pending;  /* wait for their parts' colliders */
    Array(InstanceId) stepping; /* may hold some that no longer act */
} Constraints;

/* ---- constraint.c ---- */

/* Stops each constraint on a list, and marks it to be set up again. */
void links_restart(World *world, ConstraintLink *links);
void link_remove(ConstraintLink *link);
/* Takes it out of the simulation. */
void constraint_stop(World *world, Constraint *constraint);
void links_release(ConstraintLink **links);
/* Disables it, and adds it to the world's `broken`. */
void constraint_break(World *world, Constraint *constraint);
void constraints_flush(World *world);
void constraints_before_step(World *world);
void constraints_after_step(World *world);
void constraints_free(World *world);

static inline const ConstraintClass *constraint_kind(const Constraint *constraint) {
    return (const ConstraintClass *)constraint->instance.class;
}
/* The part at the other end of a link on a part, if it is that of an acting weld. A character is welded to no anchored
 * part, and to no other character. */
static inline Part *link_welded_part(const ConstraintLink *link) {
    const Constraint *weld = link->constraint;
    if (!constraint_kind(weld)->welds || !weld->ends[0]) return NULL;
    const Part *a = weld->ends[0], *b = weld->ends[1];
    bool refused = a->is_character ? b->anchored || b->is_character : b->is_character && a->anchored;
    return refused ? NULL : weld->ends[link == &weld->links[0]];
}

/* ---- joint.c ---- */

/* The frame of an acting constraint's pivot or attachment, within its part, or in the physics' space. */
Pose pivoted_local_frame(const World *world, const Pivoted *pivoted, int end);
Pose pivoted_world_frame(const World *world, const Pivoted *pivoted, int end);
/* A rotation that takes Z to a unit axis, and X as near to `x` as it can. */
Quat frame_about(Vec3 axis, Vec3 x);
/* Creates its joint, or gives it new numbers. */
void jointed_update(World *world, Jointed *jointed);
/* Gives an acting joint the frames of an earlier set-up, and the turns that it had counted. */
void jointed_resume(World *world, Jointed *jointed, const Pose frames[2], float radians);
/* The `step` of a mover that is a Jointed, and of a joint that is bound to a seat. */
void jointed_follow(World *world, Constraint *constraint);
/* All zero unless it acts. */
PhysJointState jointed_state(const World *world, const Instance *instance);
