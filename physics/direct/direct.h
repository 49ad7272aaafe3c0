/* The direct solver. Iteration cannot carry a load through a far lighter body, round a loop of joints or along a row of
 * motors, and contacts that last a whole step cannot follow a body that turns fast. An island with any of these is
 * solved exactly instead, one sub-step at a time, and its contacts are found again as it moves. */
#pragma once

#include "physics/direct/matrix.h"
#include "physics/solver/solver.h"

enum { DIRECT_MOST_LOOPS = 96, DIRECT_MOST_DEBRIS_LINKS = 32 };

/* Whether an island is small enough. A tree of any shape is cheap; each loop, or contact with the ground, adds to it.
 */
static inline bool direct_can_solve(const Island *island) {
    return island->bodies <= MATRIX_MOST_BODIES && island->links + island->joints <= island->bodies + DIRECT_MOST_LOOPS;
}

/* A heap of many contacts costs far more than a machine, and gains less. */
static inline bool direct_is_cheap(const Island *island) {
    return direct_can_solve(island) && island->links <= DIRECT_MOST_DEBRIS_LINKS + island->joints;
}

/* One island of a task. */
typedef struct DirectJob {
    const uint32_t *bodies, *joints;
    const uint32_t *links; /* places in the plan's */
    uint32_t body_count, joint_count, link_count;
} DirectJob;

/* Safe in a job. */
void direct_run(PhysWorld *physics, const StepPlan *plan, const Task *task, const DirectJob *job, Arena *arena);
