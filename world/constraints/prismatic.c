#include "world/constraints/rows.h"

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

static const Property rows[] = {
    AXIS_ROW("What it slides along, in part0's axes."),
    SLIDE_ROWS(Prismatic),
    SEAT_ROW,
    GAIN_ROWS(Prismatic, slide, "throttleGain", "steerGain", SLIDE_GOAL),
};

const ConstraintClass prismatic_class = {
    {
        .name = "PrismaticConstraint",
        .base = &jointed_class,
        .size = sizeof(Prismatic),
        ROWS(rows),
        .doc = "Lets part1 slide along one axis, without turning.",
    },
    .excludes = true,
    .describe = describe,
};
