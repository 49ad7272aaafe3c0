#include "base/rotation.h"
#include "world/character/character.h"
#include "world/classes/containers.h"
#include "world/constraint.h"

static Pose own_pose(const Instance *instance) { return ((const Attachment *)instance)->pose; }

static Pose world_pose(const World *world, const Instance *instance) {
    const Instance *parent = world_at(world, instance->parent);
    const Part *part = parent ? world_part(world, parent->id) : NULL;
    const Character *character = parent ? world_character(world, parent->id) : NULL;
    if (character) return pose_mul(character_pose(world, character), own_pose(instance));
    return part ? pose_mul(world_part_pose(world, part), own_pose(instance)) : own_pose(instance);
}

static Value get_rotation(const World *world, const Instance *instance) {
    (void)world;
    return value_vector(quat_to_degrees(own_pose(instance).orientation));
}
static Value get_axis(const World *world, const Instance *instance) {
    (void)world;
    return value_vector(quat_rotate(own_pose(instance).orientation, vec3(0, 1, 0)));
}
static Value get_world_position(const World *world, const Instance *instance) {
    return value_vector(world_pose(world, instance).position);
}
static Value get_world_axis(const World *world, const Instance *instance) {
    return value_vector(quat_rotate(world_pose(world, instance).orientation, vec3(0, 1, 0)));
}

static bool set_rotation(World *world, Instance *instance, Value value, Error *err) {
    return world_set_named(world, instance, "orientation", value_quat(quat_from_degrees(value.vector)), err);
}

static bool set_axis(World *world, Instance *instance, Value value, Error *err) {
    Vec3 axis = vec3_unit(value.vector);
    if (vec3_is_zero(axis)) return fail(err, "an axis of zeros has no direction");
    Quat turn = quat_between(get_axis(world, instance).vector, axis);
    return world_set_named(world, instance, "orientation", value_quat(quat_mul(turn, own_pose(instance).orientation)),
                           err);
}

static bool set_cframe(World *world, Instance *instance, Value value, Error *err) {
    return world_set_named(world, instance, "position", value_vector(value.pose.position), err) &&
           world_set_named(world, instance, "orientation", value_quat(value.pose.orientation), err);
}

static void restart(World *world, Instance *instance) { links_restart(world, ((Attachment *)instance)->links); }

static void flush(World *world, Instance *instance, uint32_t effects) {
    if (effects & (EFFECT_SET_UP | EFFECT_REPARENTED)) restart(world, instance);
}

static void release(World *world, Instance *instance) {
    (void)world;
    links_release(&((Attachment *)instance)->links);
}

static const Property properties[] = {
    {FIELD("position", TYPE_VECTOR, Attachment, pose.position), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),
     .flags = PROPERTY_REPLICATED, .effects = EFFECT_SET_UP,
     .doc = "Its offset from its part's centre, along that part's axes."},
    {FIELD("orientation", TYPE_QUAT, Attachment, pose.orientation), .flags = PROPERTY_REPLICATED,
     .effects = EFFECT_SET_UP, .doc = "Its rotation within its part, as a quaternion."},
    {COMPUTED("rotation", TYPE_VECTOR, get_rotation, set_rotation), .flags = PROPERTY_DERIVED,
     .doc = "The same in degrees."},
    {COMPUTED("axis", TYPE_VECTOR, get_axis, set_axis), .initial.vector = {0, 1, 0}, .flags = PROPERTY_DERIVED,
     .doc = "Its own Y in its part's axes. As attachment0 it gives a constraint this axis."},
    {FIELD("cframe", TYPE_POSE, Attachment, pose), .set = set_cframe, .flags = PROPERTY_DERIVED,
     .doc = "Position and rotation together."},
    {COMPUTED("worldPosition", TYPE_VECTOR, get_world_position, NULL), .flags = PROPERTY_READING,
     .doc = "Where it is in world space."},
    {COMPUTED("worldAxis", TYPE_VECTOR, get_world_axis, NULL), .flags = PROPERTY_READING,
     .doc = "Its axis in world space."},
};

const Class attachment_class = {
    .name = "Attachment",
    .base = &instance_class,
    .size = sizeof(Attachment),
    PROPERTIES(properties),
    .activate = restart,
    .deactivate = restart,
    .flush = flush,
    .release = release,
    .doc = "A point and axes on the part that is its parent, for constraints to act at.",
};
