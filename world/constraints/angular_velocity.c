#include "world/constraints/freedoms.h"

typedef struct AngularVelocity {
    Jointed jointed;
    Vec3 goal;
    float max_torque;
    uint8_t relative_to;
    bool reacts;
} AngularVelocity;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)fresh;
    const AngularVelocity *own = (const AngularVelocity *)jointed;
    Pose axes = {VEC3_ZERO, mover_axes(world, &jointed->pivoted, own->relative_to)};
    def->kind = PHYS_ANGULAR_DRIVE;
    def->drive = (PhysDrive){own->goal, .max_effort = own->max_torque, .axes = 7, .one_sided = !own->reacts};
    def->frame_a = (Pose){VEC3_ZERO, mover_goal_frame(world, &jointed->pivoted, axes).orientation};
    def->frame_b = POSE_IDENTITY;
}

static const Property properties[] = {
    {FIELD("angularVelocity", TYPE_VECTOR, AngularVelocity, goal), .flags = PROPERTY_TURNS,
     RANGE(-PHYS_MAX_SPIN, PHYS_MAX_SPIN), TUNE, .doc = "The goal, in radians a second."},
    EFFORT_PROPERTY("maxTorque", AngularVelocity, max_torque, "The most torque that it uses."),
    RELATIVE_TO_PROPERTY(AngularVelocity),
    {FIELD("reactionTorqueEnabled", TYPE_BOOL, AngularVelocity, reacts), TUNE,
     .doc = "Whether part1 feels the opposite torque."},
};

const ConstraintClass angular_velocity_class = {
    {
        .name = "AngularVelocity",
        .base = &jointed_class,
        .size = sizeof(AngularVelocity),
        PROPERTIES(properties),
        .doc = "Holds the spin of part0's assembly, relative to part1 if there is one.",
    },
    .mover = true,
    .step = jointed_follow,
    .describe = describe,
};
