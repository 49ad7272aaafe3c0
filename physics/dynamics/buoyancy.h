/* What a liquid does to the bodies in it. */
#pragma once

#include "physics/physics.h"

/* Of a body that is `wet`. */
typedef struct Buoyancy {
    Vec3 force, torque;  /* they last until they are replaced, so that a sleeper which is woken in a step has them */
    PhysVelocity others; /* the acceleration that all else gave it in its last step */
} Buoyancy;

/* At the end of a wet body's step, once its forces are cleared. */
void buoyancy_carry_over(PhysWorld *physics, uint32_t body);
