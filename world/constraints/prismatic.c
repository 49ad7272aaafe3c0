#include "world/constraints/rows.h"

typedef struct Prismatic {
    Jointed jointed;
    Freedom slide;
} Prismatic;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)world, (void)fresh;
    def->kind = PHYS_PRISMATIC;
    def->slide = freedom_as_slide(&((const Prismatic *)jointed)->slide);
}

static const Property rows[] = {
    AXIS_ROW("What it slides along, in part0's axes."),
    SLIDE_ROWS(Prismatic),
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
