/* From the step's links and joints to moved bodies. Islands are found anew in every step and packed into tasks.
 * A small task is solved through all its sub-steps by one thread, in its cache. A large island is cut into regions
 * that threads solve side by side, meeting for the links between them. None of this depends on the number of threads.
 */
#pragma once

#include "physics/dynamics/world.h"

/* How tall some bodies stand, along gravity, and how thick they are. */
typedef struct StackProfile {
    uint32_t bodies;
    float lowest, height_sum, inner_radius_sum;
} StackProfile;

/* An island's energy after a step of iteration. */
typedef struct Ledger {
    float gain, kinetic, mass;
    Vec3 momentum;
} Ledger;

typedef struct Island {
    uint32_t bodies, turning, links, joints, joint_dummies, contact_dummies; /* counts */
    uint32_t task;                                                           /* NO_INDEX for a body alone */
    uint32_t score_sum;
    uint8_t level, least_level, level_score;
    bool stays_awake, tall;
    bool looped, powered; /* its joints */
    bool machine;         /* its motors need the direct solver */
    bool strikes;         /* it has a contact other than between jointed bodies, such as a chain has with itself */
    bool driven;          /* by a motor, a belt or a moved part */
    uint8_t haste;        /* that of all bodies in it or moved against it */
    uint32_t bounces;     /* how many links may */
    float bounced_for;    /* the seconds of the step that are left after its last bounce */
    float growth;         /* the most that a surface in it has moved out by a change of size */
    float thrust;         /* the greatest acceleration that a motor or a force could give one of its bodies */
    float landing_ratio;
    float heaviest_jointed, joint_softness; /* the latter is mobility over tolerance, at its worst */
    /* What the step showed. */
    Ledger ledger;
    bool refused;                                 /* iteration's answer */
    float force, force_times_strain, joint_error; /* the last as a share of the tolerance */
    StackProfile profile;                         /* before the step, of its new bodies alone */
} Island;

typedef struct IndexRange {
    uint32_t first, count;
} IndexRange;

/* Bodies and the links among them that one thread works through. */
typedef struct Region {
    IndexRange bodies, links; /* in the plan's lists */
    uint32_t first_slot;
    uint32_t border; /* how many of its bodies, the first, also have links outside it */
} Region;

/* Its slots stand in this order: bodies that turn in every sub-step, dummy bodies for joints, padding to whole batches,
 * the other bodies of `common`, dummy bodies for contacts, and the bodies of each region. */
typedef struct Task {
    IndexRange turning, joints; /* in the plan's lists */
    Region common;              /* all that is in no region: in a small task, everything */
    IndexRange regions;
    uint32_t joint_dummies, contact_dummies, slot_count;
    uint32_t constraints; /* a joint counts twice */
    const Kernels *kernels;
    uint8_t level;
    bool bounces, has_contacts;
    bool direct;        /* it is one island for the direct solver, whose bodies are all in `common` */
    uint32_t first_sum; /* there is one for each link of `common`, unless it has regions */
    float growth;
} Task;

typedef struct BodyOutcome {
    float height, inner_radius;
    bool rests, new_boxes;
    bool failed;   /* the solver lost it, and it stayed where it was */
    bool deviated; /* from the path that its contacts were made for */
} BodyOutcome;

typedef struct StepPlan {
    uint32_t body_count, island_count, task_count, region_count;
    uint32_t *island_of;   /* by a body's place among the awake */
    BodyOutcome *outcomes; /* likewise */
    uint32_t *slot_of;     /* likewise: its slot in its task */
    Island *islands;
    Task *tasks;
    Region *regions;
    uint32_t *bodies, *joints; /* grouped by task and region */
    ContactLink *links;        /* likewise, with those of a pair still together */
    uint32_t link_count;
    PairImpulse *sums; /* of the direct solver's pairs */
    IndexRange alone;  /* in `bodies` */
    uint64_t *task_ns; /* NULL unless islands are timed */
} StepPlan;

static inline uint32_t place_of(const PhysWorld *physics, uint32_t body) { return physics->statuses.items[body].place; }

static inline Island *island_of(const PhysWorld *physics, const StepPlan *plan, const uint32_t bodies[2]) {
    return &plan->islands[plan->island_of[place_of(physics, bodies[body_is_loose(physics, bodies[1])])]];
}

/* Whether a joint's end gets a dummy body: a slot of its own, which has the body's motion and no way to change it. */
static inline bool joint_needs_dummy(const PhysWorld *physics, const JointStatus *joint, int side) {
    return !body_is_loose(physics, joint->bodies[side]) || (side == 0 && joint->one_sided);
}

/* packing.c: fills in the tasks, once the islands are known. */
void packing_plan(PhysWorld *physics, StepPlan *plan);

/* islands.c */
StepPlan islands_plan(PhysWorld *physics);
/* Adds up what a solved task's contacts and joints bore. Safe in a job, since an island has one task. */
void islands_note_loads(const PhysWorld *physics, const StepPlan *plan, const Task *task);
/* Puts those at rest to sleep, and sets the others' sub-steps for next time. */
void islands_conclude(PhysWorld *physics, StepPlan *plan);

/* island_costs.c: lists the costliest, from the tasks' times. */
void island_costs_note(PhysWorld *physics, const StepPlan *plan);

/* substeps.c: how many sub-steps an island takes. More make its constraints stiffer. Bodies carry it from step to step
 * as a level_score: the level × POINTS_PER_LEVEL, plus the easy steps that are left before it drops. */
enum { LEVEL_COUNT = 13, POINTS_PER_LEVEL = 16 };
uint32_t level_substeps(uint8_t level);
uint8_t level_for_spin(const PhysWorld *physics, float spin);
uint8_t level_before_step(const PhysWorld *physics, const Island *island);
uint8_t score_after_step(const PhysWorld *physics, const Island *island);
bool island_is_tall(const Island *island);
/* Whether iteration would get it wrong, and the direct solver can take it. It has its level. */
bool island_goes_direct(const PhysWorld *physics, const Island *island);
/* How stiff iteration makes contacts and joints, in radians a second. */
float level_contact_omega(const PhysWorld *physics, uint8_t level);
float level_joint_omega(const PhysWorld *physics, uint8_t level);
/* The fastest that overlaps are undone, in an island where a surface has just grown by this much. */
float push_speed(const PhysWorld *physics, float growth);
/* Sets all in `solver` that follows from the task's level. */
void level_configure(const PhysWorld *physics, const Task *task, Solver *solver);

/* bounces.c: iteration holds what bounces where it hit until the step ends. These two give it that time back. */
/* Sets each island's `bounced_for`, and takes what gravity does in that time off its rebounds. */
void bounces_plan(PhysWorld *physics, StepPlan *plan);
/* Moves a task's bodies on by the velocity that their rebound gave them. `before` has their velocities without it. */
void bounces_catch_up(const PhysWorld *physics, const StepPlan *plan, const Task *task, const Solver *solver,
                      const Spatial *before);

/* colors.c */
typedef struct ColorItem {
    uint32_t a, b; /* slots; `a` is NO_INDEX for the ground */
    uint32_t item;
    uint8_t variant, color;
    uint16_t features;
} ColorItem;

enum { COLORS_PER_SET = 64, COLOR_COUNT = 2 * COLORS_PER_SET };

/* Batches of one colour share no body, unless it is `serial`. */
typedef struct Color {
    IndexRange batches;
    bool serial;
} Color;

typedef struct Coloring {
    Batch *batches;
    uint32_t batch_count, color_count;
    Color colors[COLOR_COUNT];
} Coloring;

/* All their slots are among `slots`. With `mixed`, a batch may hold several variants, and has the greatest. */
void colors_assign(Arena *arena, ColorItem *constraints, uint32_t count, IndexRange slots, bool mixed, uint32_t lanes,
                   Coloring *coloring);

/* task.c */
void tasks_run(PhysWorld *physics, const StepPlan *plan);

/* motion.c and integrate.c: all are safe in a job. */
/* Sets what the body is expected to do in the next step. */
void motion_predict(PhysWorld *physics, uint32_t body);
/* For a solver that moves the body itself: it calls these before, during and after. */
void motion_begin(Body *body);
static inline void body_shift_center(Body *body, Vec3 moved) {
    Vec3 step = vec3_add(moved, body->center_residual), center = vec3_add(body->center, step);
    body->center_residual = vec3_sub(step, vec3_sub(center, body->center));
    body->center = center;
    body->pose.position = vec3_is_zero(body->local_center)
                              ? center
                              : vec3_sub(center, quat_rotate(body->pose.orientation, body->local_center));
}
void motion_end(PhysWorld *physics, uint32_t body, Vec3 moved, Vec3 turn, BodyOutcome *outcome);

void motion_enter_slot(PhysWorld *physics, uint32_t body, const Solver *solver, uint32_t slot, bool turns);

void motion_write_dummy(const PhysWorld *physics, uint32_t body, const Solver *solver, uint32_t slot);
void motion_leave_slot(PhysWorld *physics, uint32_t body, const Solver *solver, uint32_t slot, bool turns,
                       BodyOutcome *outcome);
void motion_step_alone(PhysWorld *physics, uint32_t body, BodyOutcome *outcome);
