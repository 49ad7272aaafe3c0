/* Iteration that has not converged can make energy. So each island that nothing drives is checked before its bodies
 * take the answer. One that has gained much is solved again by the direct solver. If it gained little, or is too large,
 * it is slowed down. */
#pragma once

#include "physics/solver/solver.h"

typedef struct JointReading {
    float angle, length;
} JointReading;

/* Before the task is solved: a reading for each of its joints. */
JointReading *audit_begin(const PhysWorld *physics, const StepPlan *plan, const Task *task, Arena *arena);
/* After it: marks islands as `refused`, or slows their slots. Returns whether any is refused. */
bool audit_task(const PhysWorld *physics, const StepPlan *plan, const Task *task, const Solver *solver,
                const JointReading *readings);
/* Puts each refused island back as it was, and has the direct solver take its step. */
void audit_solve_again(PhysWorld *physics, const StepPlan *plan, const Task *task, const JointReading *readings,
                       Arena *arena);
