/* Checks the invariants of the trees, the pairs and the islands. The sanitizer build does so in every step. */
#pragma once

#include "physics/solver/solver.h"

/* Once the step has been planned. */
void step_validate(const PhysWorld *physics, const StepPlan *plan);
