/* Falling asleep and waking. A sleeping island is not stored: waking one body finds the others. */
#pragma once

#include "physics/dynamics/body.h"

/* Wakes it, and queues it for boxes_refresh. */
void body_edit(PhysWorld *physics, uint32_t body, BodyChange edit);
/* Waking spreads through contacts and joints. */
void body_wake(PhysWorld *physics, uint32_t body);
void body_sleep(PhysWorld *physics, uint32_t body);
/* Counts a step of rest. True once it has rested for long enough. Safe in a job. */
bool body_rests(const PhysWorld *physics, Body *body);
/* Closes the gaps that sleep and destruction left in `awake`. */
void awake_compact(PhysWorld *physics);
