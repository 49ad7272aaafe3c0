#include "world/constraints/freedoms.h"

typedef struct Rod {
    Jointed jointed;
    float length;
    bool length_given;
} Rod;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    Rod *rod = (Rod *)jointed;
    if (fresh && !rod->length_given)
        rod->length = vec3_distance(pivoted_world_frame(world, &jointed->pivoted, 0).position,
                                    pivoted_world_frame(world, &jointed->pivoted, 1).position);
    def->kind = PHYS_DISTANCE;
    def->slide = (PhysFreedom){.limited = true, .lower = rod->length, .upper = rod->length};
}

static bool set_length(World *world, Instance *instance, Value value, Error *err) {
    (void)world, (void)err;
    ((Rod *)instance)->length = (float)value.number;
    ((Rod *)instance)->length_given = true;
    return true;
}

static bool has_length(const Instance *instance) { return ((const Rod *)instance)->length_given; }

static const Property properties[] = {
    {FIELD("length", TYPE_NUMBER, Rod, length), .set = set_length, .is_set = has_length, RANGE(0, PART_MAX_COORDINATE),
     .flags = PROPERTY_LIVE | PROPERTY_POSITIVE, TUNE,
     .doc = "The distance that it keeps. Until it is set, that between its pivots at the set-up."},
    LENGTH_READING("The distance between its pivots."),
};

const ConstraintClass rod_class = {
    {
        .name = "RodConstraint",
        .base = &jointed_class,
        .size = sizeof(Rod),
        PROPERTIES(properties),
        .doc = "Keeps two pivots a fixed distance apart.",
    },
    .takes_characters = true,
    .describe = describe,
};
