/* A world that gives every kind of job some work. */
#pragma once

#include "tests/physics/scene.h"

/* A heap large enough to be cut into regions, with a chain across it, and small islands beside it. */
PhysWorld *busy_world(Jobs *jobs, bool portable, int side);
/* The hash of its first steps. */
uint64_t busy_outcome(uint32_t threads, bool portable);
