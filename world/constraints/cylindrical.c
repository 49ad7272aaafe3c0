#include "world/constraints/rows.h"

typedef struct Cylindrical {
    Jointed jointed;
    Freedom slide, turn;
} Cylindrical;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)world, (void)fresh;
    const Cylindrical *own = (const Cylindrical *)jointed;
    def->kind = PHYS_CYLINDRICAL;
    def->slide = freedom_as_slide(&own->slide);
    def->turn = freedom_as_turn(&own->turn);
}

static const Property rows[] = {
    AXIS_ROW("What it slides along, in part0's axes."),
    SLIDE_ROWS(Cylindrical),
    TURN_ROWS(Cylindrical, "angularLimitsEnabled", "angularMotorEnabled", "angularServoEnabled", "angularServoSpeed"),
};

const ConstraintClass cylindrical_class = {
    {
        .name = "CylindricalConstraint",
        .base = &jointed_class,
        .size = sizeof(Cylindrical),
        ROWS(rows),
        .doc = "Lets part1 slide and spin, each with its own limits, motor and servo.",
    },
    .excludes = true,
    .describe = describe,
};
