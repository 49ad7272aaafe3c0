#include "world/classes/part.h"

#include "base/rotation.h"
#include "world/assembly.h"
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"

static PhysShape shape_of_rows(const Part *part) {
    Vec3 half = vec3_scale(part->size, 0.5f);
    float radius = min_f(half.x, half.z);
    switch ((PartShape)part->shape) {
    case SHAPE_SPHERE: return (PhysShape){PHYS_SPHERE, .half = vec3_splat(half.x)};
    case SHAPE_CYLINDER: return (PhysShape){PHYS_CYLINDER, .half = {radius, half.y, radius}};
    case SHAPE_CAPSULE: return (PhysShape){PHYS_CAPSULE, .half = {vec3_least(half), half.y, vec3_least(half)}};
    case SHAPE_CONE: return (PhysShape){PHYS_CONE, .half = {radius, half.y, radius}};
    case SHAPE_WEDGE: return (PhysShape){PHYS_WEDGE, .half = half};
    case SHAPE_BOX: break;
    }
    return (PhysShape){PHYS_BOX, .half = half};
}

PhysShape part_shape(const Part *part) {
    PhysShape shape = shape_of_rows(part);
    if (part->instance.class->shape) part->instance.class->shape(&part->instance, &shape);
    return shape;
}

float part_mass(const Part *part) {
    PhysShape shape = part_shape(part);
    float override = part_rare(part)->mass_override;
    return override > 0 ? override : part->density * phys_shape_mass(&shape).mass;
}

static Value get_cframe(const World *world, const Instance *part) {
    return value_pose(world_part_pose(world, (const Part *)part));
}
static Value get_position(const World *world, const Instance *part) {
    return value_vector(get_cframe(world, part).pose.position);
}
static Value get_orientation(const World *world, const Instance *part) {
    return value_quat(get_cframe(world, part).pose.orientation);
}
static Value get_rotation(const World *world, const Instance *part) {
    return value_vector(quat_to_degrees(get_orientation(world, part).quat));
}

static bool set_cframe(World *world, Instance *part, Value value, Error *err) {
    (void)err;
    world_part_move(world, (Part *)part, value.pose);
    return true;
}

static bool set_position(World *world, Instance *part, Value value, Error *err) {
    return set_cframe(world, part, value_pose((Pose){value.vector, get_orientation(world, part).quat}), err);
}

static bool set_orientation(World *world, Instance *part, Value value, Error *err) {
    return set_cframe(world, part, value_pose((Pose){get_position(world, part).vector, value.quat}), err);
}

static bool set_rotation(World *world, Instance *part, Value value, Error *err) {
    return set_orientation(world, part, value_quat(quat_from_degrees(value.vector)), err);
}

static Value get_velocity(const World *world, const Instance *part) {
    return value_vector(world_part_velocity(world, (const Part *)part).linear);
}
static Value get_spin(const World *world, const Instance *part) {
    return value_vector(world_part_velocity(world, (const Part *)part).angular);
}

static bool set_velocity(World *world, Instance *part, Value value, Error *err) {
    (void)err;
    world_part_set_velocity(world, (Part *)part, (PhysVelocity){value.vector, get_spin(world, part).vector});
    return true;
}

static bool set_spin(World *world, Instance *part, Value value, Error *err) {
    (void)err;
    world_part_set_velocity(world, (Part *)part, (PhysVelocity){get_velocity(world, part).vector, value.vector});
    return true;
}

static Value get_sleeping(const World *world, const Instance *part) {
    return value_bool(world_part_sleeping(world, (const Part *)part));
}

static const char *const shape_names[] = {"box", "sphere", "cylinder", "capsule", "cone", "wedge", NULL};
static const char *const combine_names[] = {"average", "min", "multiply", "max", NULL};

enum { SENT = PROPERTY_REPLICATED, LIVE = PROPERTY_LIVE, VIEW = PROPERTY_LIVE | PROPERTY_DERIVED };

/* Poses and velocities reach clients by the motion stream, not as properties. */
static const Property part_rows[] = {
    {FIELD("shape", TYPE_STRING, Part, shape), .choices = shape_names, .flags = SENT, .effects = EFFECT_COLLIDER,
     .doc = "What fills its size."},
    {FIELD("size", TYPE_VECTOR, Part, size), .initial.vector = {4, 1, 2}, .metric.vector = {1, 0.25f, 0.5f},
     RANGE(PART_MIN_SIZE, PART_MAX_SIZE), .flags = SENT | PROPERTY_METRIC | PROPERTY_POSITIVE,
     .effects = EFFECT_COLLIDER, .doc = "Full extents."},
    {COMPUTED("position", TYPE_VECTOR, get_position, set_position), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),
     .flags = LIVE | PROPERTY_POINT, .doc = "The centre of its size box, in world space."},
    {COMPUTED("orientation", TYPE_QUAT, get_orientation, set_orientation), .offset = offsetof(Part, pose.orientation),
     .flags = LIVE | PROPERTY_TURNS, .doc = "Its rotation as a quaternion [x, y, z, w]."},
    {COMPUTED("rotation", TYPE_VECTOR, get_rotation, set_rotation), .flags = VIEW,
     .doc = "Degrees about X, Y and Z; the matrix is Ry·Rx·Rz."},
    {COMPUTED("cframe", TYPE_POSE, get_cframe, set_cframe), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE),
     .flags = VIEW, .doc = "Position and rotation together."},
    {FIELD("anchored", TYPE_BOOL, Part, anchored), .initial.boolean = true, .flags = SENT, .effects = EFFECT_ASSEMBLY,
     .doc = "Fixed in place unless a script moves it."},
    {FIELD("canCollide", TYPE_BOOL, Part, can_collide), .initial.boolean = true, .flags = SENT,
     .effects = EFFECT_COLLIDER, .doc = "Off, things pass through it, and still touch it."},
    {FIELD("canTouch", TYPE_BOOL, Part, can_touch), .initial.boolean = true, .effects = EFFECT_COLLIDER,
     .doc = "Whether it has touches."},
    {FIELD("canQuery", TYPE_BOOL, Part, can_query), .initial.boolean = true, .flags = SENT, .effects = EFFECT_COLLIDER,
     .doc = "Whether casts and overlap queries find it."},
    {FIELD("density", TYPE_NUMBER, Part, density), .initial.number = 1, RANGE(0.01, 100), .effects = EFFECT_COLLIDER,
     .doc = "Mass for each unit of the shape's true volume."},
    {FIELD("friction", TYPE_NUMBER, Part, friction), .initial.number = 0.3, RANGE(0, 2), .effects = EFFECT_COLLIDER,
     .doc = "The sideways force that it resists for each unit of load."},
    {FIELD("restitution", TYPE_NUMBER, Part, restitution), RANGE(0, 1), .effects = EFFECT_COLLIDER,
     .doc = "The share of its speed that a bounce gives back."},
    {FIELD("frictionCombine", TYPE_STRING, Part, friction_combine), .choices = combine_names,
     .effects = EFFECT_COLLIDER, .doc = "How two parts' frictions combine; of their two rules the later wins."},
    {FIELD("restitutionCombine", TYPE_STRING, Part, restitution_combine), .choices = combine_names,
     .effects = EFFECT_COLLIDER, .doc = "The same for restitution."},
    {FIELD("linearDamping", TYPE_NUMBER, PartRare, linear_damping), RANGE(0, 1), .flags = PROPERTY_RARE,
     .effects = EFFECT_BODY, .doc = "The share of its velocity lost each second."},
    {FIELD("angularDamping", TYPE_NUMBER, PartRare, angular_damping), RANGE(0, 1), .flags = PROPERTY_RARE,
     .effects = EFFECT_BODY, .doc = "The share of its spin lost each second."},
    {FIELD("gravityScale", TYPE_NUMBER, PartRare, gravity_scale), .initial.number = 1, RANGE(-1000, 1000),
     .flags = PROPERTY_RARE, .effects = EFFECT_BODY, .doc = "Multiplies gravity."},
    {FIELD("canSleep", TYPE_BOOL, Part, can_sleep), .initial.boolean = true, .effects = EFFECT_BODY,
     .doc = "Off, it is simulated even at rest."},
    {COMPUTED("velocity", TYPE_VECTOR, get_velocity, set_velocity), RANGE(-PHYS_MAX_SPEED, PHYS_MAX_SPEED),
     .flags = LIVE | PROPERTY_TURNS, .doc = "Of its centre, in units a second."},
    {COMPUTED("angularVelocity", TYPE_VECTOR, get_spin, set_spin), RANGE(-PHYS_MAX_SPIN, PHYS_MAX_SPIN),
     .flags = LIVE | PROPERTY_TURNS, .doc = "Radians a second about the world's axes."},
    {COMPUTED("sleeping", TYPE_BOOL, get_sleeping, NULL), .flags = VIEW | PROPERTY_READ_ONLY,
     .doc = "At rest, and costing nothing until something disturbs it."},
    {FIELD("collisionGroup", TYPE_STRING, Part, collision_group), .initial.string = "default", .flags = SENT,
     .effects = EFFECT_COLLIDER, .doc = "The name of a CollisionGroup; an unknown one counts as default."},
    {FIELD("color", TYPE_COLOR, Part, color), .initial.color = 0xa3a2a5, .flags = SENT, .doc = "For clients to draw."},
    {FIELD("material", TYPE_STRING, Part, material), .initial.string = "plastic", .flags = SENT,
     .doc = "A name for clients to draw; it has no physical effect."},
    {FIELD("transparency", TYPE_NUMBER, Part, transparency), RANGE(0, 1), .flags = SENT, .doc = "For clients to draw."},
};

static bool advise(const World *world, const Instance *part, Error *warning) {
    return world_group_known(world, ((const Part *)part)->collision_group, warning) ||
           fail_in(warning, "it counts as default: ");
}

const Class part_class = {
    .name = "Part",
    .base = &instance_class,
    .size = sizeof(Part),
    .rare_size = sizeof(PartRare),
    ROWS(part_rows),
    .activate = assembly_activate_part,
    .deactivate = assembly_deactivate_part,
    .flush = assembly_flush_part,
    .advise = advise,
    .doc = "A solid shape.",
};
