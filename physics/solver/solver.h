/* From the step's links and joints to moved bodies. Islands are found anew in every step and packed into tasks.
 * A small task is solved through all its sub-steps by one thread, in its cache. A large island is cut into regions
 * that threads solve side by side, meeting for the links between them. None of this depends on the number of threads.
 */
#pragma once

#include "physics/dynamics/state.h"

/* How tall some bodies stand, along gravity, and how thick they are. */
typedef struct Outline {
    uint32_t bodies;
    float lowest, height_sum, inner_radius_sum;
} Outline;

typedef struct Island {
    uint32_t bodies, turning, links, joints, lent_to_joints, lent_to_contacts; /* counts */
    uint32_t task;                                                             /* NO_INDEX for a body alone */
    uint32_t standing_sum;
    uint8_t level, least_level, standing;
    bool bounces;
    bool restless, tall;
    float landing_ratio;
    float heaviest_jointed, joint_softness; /* the latter is mobility over tolerance, at its worst */
    /* What the step showed. */
    float force, force_times_strain, joint_error; /* the last as a share of the tolerance */
    Outline outline;                              /* before the step, of its newcomers alone */
} Island;

typedef struct Span {
    uint32_t first, count;
} Span;

/* Bodies and the links among them that one thread works through. */
typedef struct Region {
    Span bodies, links; /* in the plan's lists */
    uint32_t first_row;
    uint32_t border; /* how many of its bodies, the first, also have links outside it */
} Region;

/* Its rows stand in this order: bodies that turn in every sub-step, rows lent to joints, padding to whole batches,
 * the other bodies of `common`, rows lent to contacts, and the bodies of each region. */
typedef struct Task {
    Span turning, joints; /* in the plan's lists */
    Region common;        /* all that is in no region: in a small task, everything */
    Span regions;
    uint32_t lent_to_joints, lent_to_contacts, row_count;
    uint32_t constraints; /* a joint counts twice */
    uint8_t level;
    bool bounces, has_contacts;
} Task;

typedef struct BodyOutcome {
    float height, inner_radius;
    bool rests, new_boxes;
    bool failed;  /* the solver lost it, and it stayed where it was */
    bool strayed; /* from the path that its contacts were made for */
} BodyOutcome;

typedef struct Plan {
    uint32_t body_count, island_count, task_count, region_count;
    uint32_t *island_of;   /* by a body's place among the awake */
    BodyOutcome *outcomes; /* likewise */
    uint32_t *row_of;      /* likewise: its row in its task */
    Island *islands;
    Task *tasks;
    Region *regions;
    uint32_t *bodies, *joints; /* grouped by task and region */
    Link *links;               /* likewise, with those of a pair still together */
    uint32_t link_count;
    Span alone; /* in `bodies` */
} Plan;

static inline uint32_t place_of(const PhysWorld *physics, uint32_t body) { return physics->statuses.items[body].place; }

static inline Island *island_of(const PhysWorld *physics, const Plan *plan, const uint32_t bodies[2]) {
    return &plan->islands[plan->island_of[place_of(physics, bodies[body_is_loose(physics, bodies[1])])]];
}

/* Whether a joint's end gets a row of its own, which has the body's motion and no way to change it. */
static inline bool joint_borrows(const PhysWorld *physics, const JointStatus *joint, int side) {
    return !body_is_loose(physics, joint->bodies[side]) || (side == 0 && joint->one_sided);
}

/* packing.c: fills in the tasks, once the islands are known. */
void packing_plan(PhysWorld *physics, Plan *plan);

/* islands.c */
Plan islands_plan(PhysWorld *physics);
/* Adds up what a solved task's contacts and joints bore. Safe in a job, since an island has one task. */
void islands_note_loads(const PhysWorld *physics, const Plan *plan, const Task *task);
/* Puts those at rest to sleep, and sets the others' sub-steps for next time. */
void islands_conclude(PhysWorld *physics, Plan *plan);

/* levels.c: how many sub-steps an island takes. More make its constraints stiffer. Bodies carry it from step to step
 * as a standing: the level × LEVEL_PATIENCE, plus the easy steps that are left before it drops. */
enum { LEVEL_COUNT = 13, LEVEL_PATIENCE = 16 };
uint32_t level_substeps(uint8_t level);
uint8_t level_for_spin(const PhysWorld *physics, float spin);
uint8_t level_before_step(const PhysWorld *physics, const Island *island);
uint8_t standing_after_step(const PhysWorld *physics, const Island *island);
bool island_is_tall(const Island *island);
/* Sets all in `solver` that follows from the level. */
void level_configure(const PhysWorld *physics, uint8_t level, Solver *solver);

/* colors.c */
typedef struct Constraint {
    uint32_t a, b; /* rows; `a` is NO_INDEX for the ground */
    uint32_t item;
    uint8_t variant, color;
    uint16_t features;
} Constraint;

enum { COLORS_PER_SET = 64, COLOR_COUNT = 2 * COLORS_PER_SET };

/* Batches of one colour share no body, unless it is `serial`. */
typedef struct Color {
    Span batches;
    bool serial;
} Color;

typedef struct Coloring {
    Batch *batches;
    uint32_t batch_count, color_count;
    Color colors[COLOR_COUNT];
} Coloring;

/* All their rows are among `rows`. With `mixed`, a batch may hold several variants, and has the greatest. */
void colors_assign(Arena *arena, Constraint *constraints, uint32_t count, Span rows, bool mixed, Coloring *coloring);

/* task.c */
void tasks_run(PhysWorld *physics, const Plan *plan);

/* motion.c: all are safe in a job. */
/* Sets what the body is expected to do in the next step. */
void motion_predict(PhysWorld *physics, uint32_t body);
void motion_enter_row(PhysWorld *physics, uint32_t body, const Solver *solver, uint32_t row, bool turns);

void motion_lend_row(const PhysWorld *physics, uint32_t body, const Solver *solver, uint32_t row);
void motion_leave_row(PhysWorld *physics, uint32_t body, const Solver *solver, uint32_t row, bool turns,
                      BodyOutcome *outcome);
void motion_step_alone(PhysWorld *physics, uint32_t body, BodyOutcome *outcome);
