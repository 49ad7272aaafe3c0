#include "world/constraints/freedoms.h"

const ConstraintClass no_collision_class = {
    {
        .name = "NoCollisionConstraint",
        .base = &constraint_class,
        .size = sizeof(Constraint),
        .doc = "Lets two parts pass through each other. They still touch.",
    },
    .excludes = true,
};
