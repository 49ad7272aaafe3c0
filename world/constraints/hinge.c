#include "world/constraints/freedoms.h"

typedef struct Hinge {
    Jointed jointed;
    Freedom turn;
} Hinge;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)fresh;
    def->kind = PHYS_HINGE;
    Freedom turn = freedom_driven(world, jointed, ((const Hinge *)jointed)->turn);
    def->turn = freedom_as_turn(&turn);
}

static const Property properties[] = {
    AXIS_PROPERTY("What it turns about, in part0's axes."),
    TURN_PROPERTIES(Hinge, "limitsEnabled", "motorEnabled", "servoEnabled", "servoSpeed"),
    FRICTION_PROPERTY,
    SEAT_PROPERTY,
    GAIN_PROPERTIES(Hinge, turn, "throttleGain", "steerGain", TURN_GOAL),
};

const ConstraintClass hinge_class = {
    {
        .name = "HingeConstraint",
        .base = &jointed_class,
        .size = sizeof(Hinge),
        PROPERTIES(properties),
        .doc = "Holds two pivots together, and lets part1 turn about one axis.",
    },
    .excludes = true,
    .turns = true,
    .describe = describe,
};
