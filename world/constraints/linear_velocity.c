#include "world/constraints/freedoms.h"

typedef struct LinearVelocity {
    Jointed jointed;
    Vec3 vector, line_direction, primary_tangent, secondary_tangent, plane_velocity;
    float line_velocity, max_force;
    uint8_t mode, relative_to;
    bool reacts;
} LinearVelocity;

enum { MODE_VECTOR, MODE_PLANE, MODE_LINE };
static const char *const mode_names[] = {"vector", "plane", "line", NULL};

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)fresh;
    const LinearVelocity *own = (const LinearVelocity *)jointed;
    def->kind = PHYS_LINEAR_DRIVE;
    def->drive = (PhysDrive){own->vector, .max_effort = own->max_force, .axes = 7, .one_sided = !own->reacts};
    Quat axes = mover_axes(world, &jointed->pivoted, own->relative_to);
    if (own->mode == MODE_PLANE) {
        Vec3 normal = vec3_unit_or(vec3_cross(own->primary_tangent, own->secondary_tangent), vec3(0, -1, 0));
        axes = quat_mul(axes, frame_about(normal, own->primary_tangent));
        def->drive.velocity = vec3(own->plane_velocity.x, own->plane_velocity.y, 0);
        def->drive.axes = 3;
    } else if (own->mode == MODE_LINE) {
        axes = quat_mul(axes, frame_about(vec3_unit_or(own->line_direction, vec3(1, 0, 0)), vec3(1, 0, 0)));
        def->drive.velocity = vec3(0, 0, own->line_velocity);
        def->drive.axes = 4;
    }
    def->frame_a = (Pose){VEC3_ZERO, mover_goal_frame(world, &jointed->pivoted, (Pose){VEC3_ZERO, axes}).orientation};
    def->frame_b = mover_center_frame(world, &jointed->pivoted);
}

static const Property properties[] = {
    {FIELD("velocityConstraintMode", TYPE_STRING, LinearVelocity, mode), .choices = mode_names, SET_UP,
     .doc = "Whether it holds all of the velocity, that in a plane, or that along a line."},
    {FIELD("vectorVelocity", TYPE_VECTOR, LinearVelocity, vector), .flags = PROPERTY_TURNS,
     RANGE(-PHYS_MAX_SPEED, PHYS_MAX_SPEED), TUNE, .doc = "The goal in vector mode."},
    {FIELD("primaryTangentAxis", TYPE_VECTOR, LinearVelocity, primary_tangent), .flags = PROPERTY_TURNS,
     .initial.vector = {1, 0, 0}, TUNE, .doc = "The plane's first axis."},
    {FIELD("secondaryTangentAxis", TYPE_VECTOR, LinearVelocity, secondary_tangent), .flags = PROPERTY_TURNS,
     .initial.vector = {0, 0, 1}, TUNE, .doc = "The plane's second axis."},
    {FIELD("planeVelocity", TYPE_VECTOR, LinearVelocity, plane_velocity), RANGE(-PHYS_MAX_SPEED, PHYS_MAX_SPEED), TUNE,
     .doc = "The goal in plane mode: x along the first axis and y along the second."},
    {FIELD("lineDirection", TYPE_VECTOR, LinearVelocity, line_direction), .flags = PROPERTY_TURNS,
     .initial.vector = {1, 0, 0}, TUNE, .doc = "The line's direction."},
    {FIELD("lineVelocity", TYPE_NUMBER, LinearVelocity, line_velocity), RANGE(-PHYS_MAX_SPEED, PHYS_MAX_SPEED), TUNE,
     .doc = "The goal in line mode."},
    EFFORT_PROPERTY("maxForce", LinearVelocity, max_force, "The most force that it uses."),
    RELATIVE_TO_PROPERTY(LinearVelocity),
    {FIELD("reactionForceEnabled", TYPE_BOOL, LinearVelocity, reacts), TUNE,
     .doc = "Whether part1 feels the opposite force."},
};

const ConstraintClass linear_velocity_class = {
    {
        .name = "LinearVelocity",
        .base = &jointed_class,
        .size = sizeof(LinearVelocity),
        PROPERTIES(properties),
        .doc = "Holds the velocity of part0's assembly at its centre of mass, relative to part1 if there is one.",
    },
    .mover = true,
    .step = jointed_follow,
    .describe = describe,
};
