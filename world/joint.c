/* Constraints that act at pivots, and those that the solver holds. */
#include "base/rotation.h"
#include "world/assembly_state.h"
#include "world/constraints/freedoms.h"

/* The world's Z in a part's axes. */
static Vec3 view_of(const World *world, const Part *part) {
    return quat_unrotate(assembly_part_pose(world, part).orientation, vec3(0, 0, 1));
}

static Vec3 across(Vec3 v, Vec3 unit) { return vec3_add_scaled(v, unit, -vec3_dot(v, unit)); }

Pose pivoted_local_frame(const World *world, const Pivoted *pivoted, int end) {
    const Attachment *attachment = (const Attachment *)world_instance(world, pivoted->attachments[end]);
    Pose frame = attachment ? attachment->pose : (Pose){pivoted->pivots[end], QUAT_IDENTITY};
    if (world->def.flat) frame.position = across(frame.position, view_of(world, pivoted->constraint.ends[end]));
    return frame;
}

Pose pivoted_world_frame(const World *world, const Pivoted *pivoted, int end) {
    return pose_mul(assembly_part_pose(world, pivoted->constraint.ends[end]), pivoted_local_frame(world, pivoted, end));
}

Quat frame_about(Vec3 axis, Vec3 x) {
    x = across(x, axis);
    x = vec3_length_squared(x) > 1e-6f ? vec3_unit(x) : vec3_perpendicular(axis);
    return quat_from_mat3((Mat3){x, vec3_cross(axis, x), axis});
}

static Quat first_axes(const World *world, const Jointed *jointed, Quat attached) {
    const Constraint *constraint = &jointed->pivoted.constraint;
    Vec3 up = {0, 1, 0};
    Vec3 axis =
        jointed->pivoted.attachments[0].generation ? quat_rotate(attached, up) : vec3_unit_or(jointed->axis, up);
    if (!world->def.flat) return frame_about(axis, vec3(1, 0, 0));
    Vec3 view = view_of(world, constraint->ends[0]);
    if (constraint_kind(constraint)->turns)
        return frame_about(vec3_dot(axis, view) < -0.5f ? vec3_neg(view) : view, vec3(1, 0, 0));
    axis = across(axis, view);
    return frame_about(vec3_length_squared(axis) > 1e-6f ? vec3_unit(axis) : vec3_perpendicular(view), view);
}

/* B gets the axes that A has now, so angles count from here. */
static void find_frames(const World *world, Jointed *jointed) {
    Part *const *ends = jointed->pivoted.constraint.ends;
    Pose a = pivoted_local_frame(world, &jointed->pivoted, 0), b = pivoted_local_frame(world, &jointed->pivoted, 1);
    a.orientation = first_axes(world, jointed, a.orientation);
    Quat between = pose_within(assembly_part_pose(world, ends[1]), assembly_part_pose(world, ends[0])).orientation;
    b.orientation = quat_unit(quat_mul(between, a.orientation));
    jointed->frames[0] = a;
    jointed->frames[1] = b;
}

/* A frame that only rounding has changed would keep its bodies awake. */
static Pose steadied(const World *world, Pose old, Pose fresh) {
    bool same = vec3_distance(old.position, fresh.position) < 1e-3f * world_stud(world) &&
                vec3_length(quat_vector(quat_mul(old.orientation, quat_inverse(fresh.orientation)))) < 1e-4f;
    return same ? old : fresh;
}

void jointed_update(World *world, Jointed *jointed) {
    const Constraint *constraint = &jointed->pivoted.constraint;
    const ConstraintClass *kind = constraint_kind(constraint);
    bool fresh = !jointed->joint.generation;
    if (fresh && !kind->mover) find_frames(world, jointed);
    PhysJointDef def = {.frame_a = jointed->frames[0],
                        .frame_b = jointed->frames[1],
                        .friction_torque = jointed->friction_torque,
                        .break_force = jointed->break_force,
                        .break_torque = jointed->break_torque,
                        .user = instance_id_pack(constraint->instance.id)};
    const Part *a = constraint->ends[kind->mover], *b = constraint->ends[!kind->mover];
    if (a) def.a = a->collider;
    def.b = b->collider;
    kind->describe(world, jointed, &def, fresh);
    jointed->frames[0] = def.frame_a = fresh ? def.frame_a : steadied(world, jointed->frames[0], def.frame_a);
    jointed->frames[1] = def.frame_b = fresh ? def.frame_b : steadied(world, jointed->frames[1], def.frame_b);
    if (fresh)
        jointed->joint = phys_joint_create(world->physics, &def);
    else
        phys_joint_configure(world->physics, jointed->joint, &def);
}

void jointed_resume(World *world, Jointed *jointed, const Pose frames[2], float radians) {
    if (!jointed->joint.generation || constraint_kind(&jointed->pivoted.constraint)->mover) return;
    jointed->frames[0] = frames[0];
    jointed->frames[1] = frames[1];
    jointed_update(world, jointed);
    phys_joint_count_from(world->physics, jointed->joint, radians);
}

void jointed_follow(World *world, Constraint *constraint) {
    if (constraint->ends[1] || !world_part_sleeping(world, constraint->ends[0]))
        jointed_update(world, (Jointed *)constraint);
}

PhysJointState jointed_state(const World *world, const Instance *instance) {
    JointId joint = ((const Jointed *)instance)->joint;
    return joint.generation ? phys_joint_state(world->physics, joint) : (PhysJointState){0};
}

#define PIVOT_PROPERTY(property_name, end, words)                                                                      \
    {                                                                                                                  \
        FIELD(property_name, TYPE_VECTOR, Pivoted, pivots[end]), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),     \
            .flags = PROPERTY_REPLICATED, .effects = EFFECT_SET_UP, .doc = (words)                                     \
    }

static const Property pivoted_properties[] = {
    PIVOT_PROPERTY("pivot0", 0, "Where it acts on part0: an offset from that part's centre, along its axes."),
    PIVOT_PROPERTY("pivot1", 1, "The same on part1."),
    {FIELD("attachment0", TYPE_REFERENCE, Pivoted, attachments[0]), .target = &attachment_class,
     .flags = PROPERTY_REPLICATED, .effects = EFFECT_SET_UP, .doc = "Stands in for part0, pivot0 and axis."},
    {FIELD("attachment1", TYPE_REFERENCE, Pivoted, attachments[1]), .target = &attachment_class,
     .flags = PROPERTY_REPLICATED, .effects = EFFECT_SET_UP, .doc = "Stands in for part1 and pivot1."},
};

const Class pivoted_class = {
    .name = "PivotConstraint",
    .base = &constraint_class,
    .size = sizeof(Pivoted),
    .flags = CLASS_ABSTRACT,
    PROPERTIES(pivoted_properties),
    .doc = "A constraint that acts at a point of each part.",
};

static Value get_force(const World *world, const Instance *instance) {
    return value_number(vec3_length(jointed_state(world, instance).force));
}
static Value get_torque(const World *world, const Instance *instance) {
    return value_number(vec3_length(jointed_state(world, instance).torque));
}

static const Property jointed_properties[] = {LOAD_PROPERTIES(Jointed, get_force, get_torque)};

const Class jointed_class = {
    .name = "JointConstraint",
    .base = &pivoted_class,
    .size = sizeof(Jointed),
    .flags = CLASS_ABSTRACT,
    PROPERTIES(jointed_properties),
    .doc = "A constraint that the solver holds. It reports its load, and can break.",
};
