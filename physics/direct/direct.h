/* The direct solver. Iteration cannot carry a load through a far lighter body, round a loop of joints or along a row of
 * motors, and contacts that last a whole step cannot follow a body that turns fast. An island with any of these is
 * solved exactly instead, one sub-step at a time, and its contacts are found again as it moves. */
#pragma once

#include "physics/solver/solver.h"

/* Whether an island is small enough. A tree of any shape is cheap; each loop, or contact with the ground, adds to it.
 */
bool direct_can_solve(const Island *island);
/* A heap of many contacts costs far more than a machine, and gains less. */
bool direct_is_cheap(const Island *island);

/* One island of a task. */
typedef struct DirectJob {
    const uint32_t *bodies, *joints;
    const uint32_t *links; /* places in the plan's */
    uint32_t body_count, joint_count, link_count;
} DirectJob;

/* Safe in a job. */
void direct_run(PhysWorld *physics, const StepPlan *plan, const Task *task, const DirectJob *job, Arena *arena);
