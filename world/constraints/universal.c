#include "world/constraints/freedoms.h"

typedef struct Universal {
    Jointed jointed;
    float max_angle;
    bool limited;
} Universal;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)world, (void)fresh;
    const Universal *universal = (const Universal *)jointed;
    def->kind = PHYS_UNIVERSAL;
    def->swing_limited = universal->limited;
    def->max_swing = universal->max_angle * (float)RADIANS_PER_DEGREE;
}

static const Property properties[] = {
    AXIS_PROPERTY("The line of both shafts at the set-up, in part0's axes."),
    {FIELD("limitsEnabled", TYPE_BOOL, Universal, limited), SET_UP, .doc = "Keeps the bend within maxAngle."},
    {FIELD("maxAngle", TYPE_NUMBER, Universal, max_angle), .initial.number = 45, RANGE(0, 180), SET_UP,
     .doc = "In degrees."},
    FRICTION_PROPERTY,
    SWING_READING,
};

const ConstraintClass universal_class = {
    {
        .name = "UniversalConstraint",
        .base = &jointed_class,
        .size = sizeof(Universal),
        PROPERTIES(properties),
        .doc = "Holds two pivots together, lets the shafts bend, and passes spin from one to the other.",
    },
    .excludes = true,
    .describe = describe,
};
