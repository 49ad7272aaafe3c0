#include "world/assembly_state.h"
#include "world/constraints/freedoms.h"

typedef struct AlignPosition {
    Jointed jointed;
    Vec3 position;
    float responsiveness, max_force, max_velocity;
    bool at_center, reacts;
} AlignPosition;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)fresh;
    const AlignPosition *own = (const AlignPosition *)jointed;
    const Pivoted *mover = &jointed->pivoted;
    def->kind = PHYS_LINEAR_DRIVE;
    def->drive = (PhysDrive){VEC3_ZERO, own->responsiveness, own->max_velocity, own->max_force, 7, !own->reacts};
    def->frame_a = mover->constraint.ends[1] ? pivoted_local_frame(world, mover, 1)
                                             : (Pose){world_flatten(world, own->position), QUAT_IDENTITY};
    def->frame_b = pivoted_local_frame(world, mover, 0);
    if (!own->at_center) return;
    /* The goal shifts with the point that is driven, so that it is still pivot0 that arrives. */
    Pose part = assembly_part_pose(world, mover->constraint.ends[0]), center = mover_center_frame(world, mover);
    Vec3 shift = quat_rotate(part.orientation, vec3_sub(center.position, def->frame_b.position));
    Quat into_a = mover_goal_frame(world, mover, POSE_IDENTITY).orientation;
    def->frame_a.position = vec3_add(def->frame_a.position, quat_rotate(into_a, shift));
    def->frame_b = center;
}

static const Property properties[] = {
    {FIELD("position", TYPE_VECTOR, AlignPosition, position), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),
     .flags = PROPERTY_POINT, TUNE, .doc = "The goal in world space, unless there is a part1."},
    {FIELD("responsiveness", TYPE_NUMBER, AlignPosition, responsiveness), .initial.number = 10, RANGE(0, 200), TUNE,
     .doc = "Its speed for each unit still to go, so the gap shrinks as e^(-responsiveness × seconds)."},
    EFFORT_PROPERTY("maxForce", AlignPosition, max_force, "The most force that it uses."),
    {FIELD("maxVelocity", TYPE_NUMBER, AlignPosition, max_velocity), .initial.number = PHYS_MAX_SPEED,
     RANGE(0, PHYS_MAX_SPEED), TUNE, .doc = "The fastest that it closes the gap."},
    {FIELD("applyAtCenterOfMass", TYPE_BOOL, AlignPosition, at_center), TUNE,
     .doc = "Acts at the centre of mass of part0's assembly, not at pivot0, and so turns nothing."},
    {FIELD("reactionForceEnabled", TYPE_BOOL, AlignPosition, reacts), TUNE,
     .doc = "Whether part1 feels the opposite force."},
};

const ConstraintClass align_position_class = {
    {
        .name = "AlignPosition",
        .base = &jointed_class,
        .size = sizeof(AlignPosition),
        PROPERTIES(properties),
        .doc = "Draws pivot0 to a fixed position, or to pivot1 on part1.",
    },
    .mover = true,
    .step = jointed_follow,
    .describe = describe,
};
