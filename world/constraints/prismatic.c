#include "world/constraints/freedoms.h"

typedef struct Prismatic {
    Jointed jointed;
    Freedom slide;
} Prismatic;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)fresh;
    def->kind = PHYS_PRISMATIC;
    Freedom slide = freedom_driven(world, jointed, ((const Prismatic *)jointed)->slide);
    def->slide = freedom_as_slide(&slide);
}

static const Property properties[] = {
    AXIS_PROPERTY("What it slides along, in part0's axes."),
    SLIDE_PROPERTIES(Prismatic),
    SEAT_PROPERTY,
    GAIN_PROPERTIES(Prismatic, slide, "throttleGain", "steerGain", SLIDE_GOAL),
};

const ConstraintClass prismatic_class = {
    {
        .name = "PrismaticConstraint",
        .base = &jointed_class,
        .size = sizeof(Prismatic),
        PROPERTIES(properties),
        .doc = "Lets part1 slide along one axis, without turning.",
    },
    .excludes = true,
    .describe = describe,
};
