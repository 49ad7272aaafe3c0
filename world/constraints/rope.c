#include "world/constraints/freedoms.h"

typedef struct Rope {
    Jointed jointed;
    float length;
} Rope;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)world, (void)fresh;
    def->kind = PHYS_DISTANCE;
    def->slide = (PhysFreedom){.limited = true, .upper = ((const Rope *)jointed)->length};
}

static const Property properties[] = {
    {FIELD("length", TYPE_NUMBER, Rope, length), LENGTH(10, 3), RANGE(0, PART_MAX_COORDINATE),
     .flags = PROPERTY_METRIC | PROPERTY_POSITIVE | PROPERTY_REPLICATED, TUNE,
     .doc = "The furthest apart that its pivots can get."},
    LENGTH_READING("The distance between its pivots."),
};

const ConstraintClass rope_class = {
    {
        .name = "RopeConstraint",
        .base = &jointed_class,
        .size = sizeof(Rope),
        PROPERTIES(properties),
        .doc = "Keeps two pivots within its length of each other.",
    },
    .takes_characters = true,
    .describe = describe,
};
