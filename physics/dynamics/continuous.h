/* Continuous collision, for bodies that left the path that their contacts were made for. */
#pragma once

#include "physics/physics.h"

/* Takes each body back to where its core first entered something during the step. */
void continuous_collide(PhysWorld *physics, const uint32_t *bodies, uint32_t count);
