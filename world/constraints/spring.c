#include "world/constraints/freedoms.h"

typedef struct Spring {
    Jointed jointed;
    float rest_length, stiffness, damping, min_length, max_length;
    bool limited;
} Spring;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)world, (void)fresh;
    const Spring *spring = (const Spring *)jointed;
    def->kind = PHYS_DISTANCE;
    def->slide =
        freedom_as_slide(&(Freedom){spring->limited, .lower = spring->min_length, .upper = spring->max_length});
    def->slide.stiffness = spring->stiffness;
    def->slide.damping = spring->damping;
    def->slide.rest = spring->rest_length;
}

static const Property properties[] = {
    {FIELD("restLength", TYPE_NUMBER, Spring, rest_length), LENGTH(4, 1), RANGE(0, PART_MAX_COORDINATE),
     .flags = PROPERTY_METRIC | PROPERTY_POSITIVE | PROPERTY_REPLICATED, TUNE,
     .doc = "The length at which it neither pulls nor pushes."},
    {FIELD("stiffness", TYPE_NUMBER, Spring, stiffness), .initial.number = 100, RANGE(0, LARGEST_EFFORT),
     .flags = PROPERTY_POSITIVE, TUNE, .doc = "Force for each unit of stretch."},
    {FIELD("damping", TYPE_NUMBER, Spring, damping), .initial.number = 1, RANGE(0, LARGEST_EFFORT),
     .flags = PROPERTY_POSITIVE, TUNE, .doc = "Force for each unit of the speed at which it stretches."},
    {FIELD("limitsEnabled", TYPE_BOOL, Spring, limited), TUNE,
     .doc = "Keeps its length between minLength and maxLength."},
    {FIELD("minLength", TYPE_NUMBER, Spring, min_length), LENGTH(0, 0), RANGE(0, PART_MAX_COORDINATE),
     .flags = PROPERTY_METRIC | PROPERTY_POSITIVE | PROPERTY_REPLICATED, TUNE,
     .doc = "The shortest that its limits let it be."},
    {FIELD("maxLength", TYPE_NUMBER, Spring, max_length), LENGTH(5, 1.5), RANGE(0, PART_MAX_COORDINATE),
     .flags = PROPERTY_METRIC | PROPERTY_POSITIVE | PROPERTY_REPLICATED, TUNE,
     .doc = "The longest that its limits let it be."},
    LENGTH_READING("The distance between its pivots."),
};

const ConstraintClass spring_class = {
    {
        .name = "SpringConstraint",
        .base = &jointed_class,
        .size = sizeof(Spring),
        PROPERTIES(properties),
        .doc = "Pulls and pushes two pivots toward its rest length.",
    },
    .takes_characters = true,
    .describe = describe,
};
