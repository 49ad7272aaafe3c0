/* What a liquid does to a body that is `wet`. */
#pragma once

#include "base/vec.h"

typedef struct Buoyancy {
    Vec3 force, torque; /* they last until they are replaced, so that a sleeper which is woken in a step has them */
    float mass_factor;  /* its mass and inertia are so many times its own */
} Buoyancy;
