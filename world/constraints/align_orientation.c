#include "base/rotation.h"
#include "world/constraints/freedoms.h"

typedef struct AlignOrientation {
    Jointed jointed;
    Quat orientation;
    Vec3 primary_axis, look_at;
    float responsiveness, max_torque, max_spin;
    uint8_t type;
    bool reacts;
} AlignOrientation;

enum { ALL_AXES, PARALLEL, LOOK_AT };
static const char *const type_names[] = {"allAxes", "primaryAxisParallel", "primaryAxisLookAt", NULL};

/* The axes that pivot0 has when `primary` points at the target and it stands upright. */
static Quat looking(const World *world, const AlignOrientation *own, Vec3 primary) {
    const Pivoted *mover = &own->jointed.pivoted;
    Pose eye = pivoted_world_frame(world, mover, 0);
    Vec3 target = mover->constraint.ends[1] ? pivoted_world_frame(world, mover, 1).position : own->look_at;
    Vec3 facing = quat_rotate(eye.orientation, primary), up = {0, 1, 0}, z = {0, 0, 1};
    Vec3 way = vec3_unit_or(world_flatten(world, vec3_sub(target, eye.position)), facing);
    if (!world->def.flat) return quat_mul(frame_about(way, up), quat_inverse(frame_about(primary, up)));
    Vec3 flat_facing = world_flatten(world, facing);
    float angle = (float)maths_atan2(vec3_cross(flat_facing, way).z, vec3_dot(flat_facing, way));
    return quat_mul(quat_from_axis_angle(z, angle), eye.orientation);
}

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)fresh;
    const AlignOrientation *own = (const AlignOrientation *)jointed;
    const Pivoted *mover = &jointed->pivoted;
    Vec3 primary = vec3_unit_or(own->primary_axis, vec3(0, 0, -1));
    Quat goal = own->type == LOOK_AT        ? looking(world, own, primary)
                : mover->constraint.ends[1] ? pivoted_world_frame(world, mover, 1).orientation
                                            : own->orientation;
    Quat driven = pivoted_local_frame(world, mover, 0).orientation;
    def->kind = PHYS_ANGULAR_DRIVE;
    def->drive = (PhysDrive){VEC3_ZERO, own->responsiveness, own->max_spin, own->max_torque, 7, !own->reacts};
    if (own->type == PARALLEL) {
        /* The goal keeps the part's own twist, and the axis along which the drive is idle is the primary one. */
        Quat now = pivoted_world_frame(world, mover, 0).orientation, along = frame_about(primary, vec3(1, 0, 0));
        goal = quat_mul(quat_between(quat_rotate(now, primary), quat_rotate(goal, primary)), quat_mul(now, along));
        driven = quat_mul(driven, along);
        def->drive.axes = 3;
    }
    def->frame_a = (Pose){VEC3_ZERO, quat_unit(mover_goal_frame(world, mover, (Pose){VEC3_ZERO, goal}).orientation)};
    def->frame_b = (Pose){VEC3_ZERO, driven};
}

static Value get_rotation(const World *world, const Instance *instance) {
    (void)world;
    return value_vector(quat_to_degrees(((const AlignOrientation *)instance)->orientation));
}

static bool set_rotation(World *world, Instance *instance, Value value, Error *err) {
    return world_set_named(world, instance, "orientation", value_quat(quat_from_degrees(value.vector)), err);
}

static const Property properties[] = {
    {FIELD("alignType", TYPE_STRING, AlignOrientation, type), .choices = type_names, SET_UP,
     .doc = "Whether it matches the goal whole, matches only its primary axis, or points that axis at a target."},
    {FIELD("orientation", TYPE_QUAT, AlignOrientation, orientation), .flags = PROPERTY_TURNS, TUNE,
     .doc = "The goal as a quaternion, unless there is a part1."},
    {COMPUTED("rotation", TYPE_VECTOR, get_rotation, set_rotation), .flags = PROPERTY_DERIVED,
     .doc = "The same goal in degrees, as a Part's rotation."},
    {FIELD("primaryAxis", TYPE_VECTOR, AlignOrientation, primary_axis), .initial.vector = {0, 0, -1}, TUNE,
     .doc = "In the axes of part0, or of attachment0."},
    {FIELD("lookAtPosition", TYPE_VECTOR, AlignOrientation, look_at), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),
     .flags = PROPERTY_POINT, TUNE, .doc = "The target in world space, unless there is a part1."},
    {FIELD("responsiveness", TYPE_NUMBER, AlignOrientation, responsiveness), .initial.number = 10, RANGE(0, 200), TUNE,
     .doc = "Its speed for each unit still to go, so the gap shrinks as e^(-responsiveness × seconds)."},
    EFFORT_PROPERTY("maxTorque", AlignOrientation, max_torque, "The most torque that it uses."),
    {FIELD("maxAngularVelocity", TYPE_NUMBER, AlignOrientation, max_spin), .initial.number = PHYS_MAX_SPIN,
     RANGE(0, PHYS_MAX_SPIN), TUNE, .doc = "The fastest that it turns, in radians a second."},
    {FIELD("reactionTorqueEnabled", TYPE_BOOL, AlignOrientation, reacts), TUNE,
     .doc = "Whether part1 feels the opposite torque."},
};

const ConstraintClass align_orientation_class = {
    {
        .name = "AlignOrientation",
        .base = &jointed_class,
        .size = sizeof(AlignOrientation),
        PROPERTIES(properties),
        .doc = "Turns part0 to a fixed goal, as part1 is turned, or to look at a point.",
    },
    .mover = true,
    .step = jointed_follow,
    .describe = describe,
};
