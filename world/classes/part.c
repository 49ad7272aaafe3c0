#include "world/classes/part.h"

#include "base/rotation.h"
#include "world/assembly_state.h"
#include "world/character/proxy.h"
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"
#include "world/constraint.h"

enum { MAX_ALWAYS_PREDICTED = 1024 };

static Value get_mass(const World *world, const Instance *part) {
    (void)world;
    return value_number(part_mass((const Part *)part));
}
static Value get_assembly_mass(const World *world, const Instance *part) {
    return value_number(world_part_assembly_mass(world, (const Part *)part));
}
static Value get_assembly_center(const World *world, const Instance *part) {
    return value_vector(world_part_assembly_center(world, (const Part *)part));
}
static Value get_assembly_root(const World *world, const Instance *part) {
    return value_reference(world_shown_as(world, &world_part_root(world, (const Part *)part)->instance)->id);
}

static bool has_mass_override(const Instance *part) { return part_rare((const Part *)part)->mass_override > 0; }

static bool set_mass(World *world, Instance *part, Value value, Error *err) {
    (void)world, (void)err;
    ((PartRare *)world_own_rare(part))->mass_override = (float)value.number;
    return true;
}

static bool set_density(World *world, Instance *part, Value value, Error *err) {
    ((Part *)part)->density = (float)value.number;
    if (!has_mass_override(part)) return true;
    world_mark(world, part, EFFECT_COLLIDER);
    return set_mass(world, part, value_number(0), err);
}

/* Half of a velocity is written beside the other half as it is once pending welds have acted. */
static const Instance *joined(World *world, const Instance *part) {
    if ((world->marked & EFFECT_JOINING) && part->active && !world->loading) world_flush(world);
    return part;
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
    world_part_set_velocity(world, (Part *)part,
                            (PhysVelocity){value.vector, get_spin(world, joined(world, part)).vector});
    return true;
}

static bool set_spin(World *world, Instance *part, Value value, Error *err) {
    (void)err;
    world_part_set_velocity(world, (Part *)part,
                            (PhysVelocity){get_velocity(world, joined(world, part)).vector, value.vector});
    return true;
}

static Value get_sleeping(const World *world, const Instance *part) {
    return value_bool(world_part_sleeping(world, (const Part *)part));
}

static bool set_ownership(World *world, Instance *part, Value value, Error *err) {
    (void)err;
    uint8_t ownership =
        (uint8_t)property_choice_index(class_find_property(&part_class, "networkOwnership", NULL), value.string);
    if (ownership == OWNERSHIP_AUTO && world->assemblies) world->assemblies->has_auto_owned = true;
    if (ownership == OWNERSHIP_DRIVER && !part->owns_rare) return true;
    PartRare *rare = world_own_rare(part);
    rare->ownership = ownership;
    rare->network_owner = NO_INSTANCE;
    return true;
}

static bool set_prediction(World *world, Instance *part, Value value, Error *err) {
    uint8_t mode =
        (uint8_t)property_choice_index(class_find_property(&part_class, "predictionMode", NULL), value.string);
    if (mode == part_rare((Part *)part)->prediction) return true;
    if (world->assemblies) {
        Assemblies *all = world->assemblies;
        uint32_t kept = 0;
        array_each(const InstanceId, id, &all->always_predicted)
            if (world_instance(world, *id) && !instance_id_equal(*id, part->id))
                all->always_predicted.items[kept++] = *id;
        all->always_predicted.count = kept;
        if (mode == PREDICTION_ON && kept == MAX_ALWAYS_PREDICTED)
            return fail(err, "at most %d parts can have it on; one part of a mechanism is enough",
                        MAX_ALWAYS_PREDICTED);
        if (mode == PREDICTION_ON) array_push(&all->always_predicted, part->id);
    }
    ((PartRare *)world_own_rare(part))->prediction = mode;
    return true;
}

static const char *const prediction_names[] = {"auto", "on", "off", NULL};
const char *const ownership_names[] = {"driver", "auto", "server", NULL};
static const char *const shape_names[] = {"box", "sphere", "cylinder", "capsule", "cone", "wedge", NULL};
static const char *const combine_names[] = {"average", "min", "multiply", "max", NULL};

enum { SENT = PROPERTY_REPLICATED, LIVE = PROPERTY_LIVE, VIEW = PROPERTY_LIVE | PROPERTY_DERIVED };

/* Poses and velocities reach clients by the motion stream, not as properties. */
static const Property part_properties[] = {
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
    {FIELD("anchored", TYPE_BOOL, Part, anchored), .initial.boolean = true, .flags = SENT,
     .effects = EFFECT_ASSEMBLY | EFFECT_COLLIDER, .doc = "Fixed in place unless a script moves it."},
    {FIELD("kinematic", TYPE_BOOL, Part, kinematic), .flags = SENT, .effects = EFFECT_BODY,
     .doc = "Anchored and moved, it drags what rests on it, and does not only push."},
    {FIELD("canCollide", TYPE_BOOL, Part, can_collide), .initial.boolean = true, .flags = SENT,
     .effects = EFFECT_COLLIDER, .doc = "Off, things pass through it, and still touch it."},
    {FIELD("canTouch", TYPE_BOOL, Part, can_touch), .initial.boolean = true, .effects = EFFECT_COLLIDER,
     .doc = "Whether it has touches."},
    {FIELD("canQuery", TYPE_BOOL, Part, can_query), .initial.boolean = true, .flags = SENT, .effects = EFFECT_COLLIDER,
     .doc = "Whether casts and overlap queries find it."},
    {RARE_FIELD("climbable", TYPE_BOOL, PartRare, climbable), .flags = SENT,
     .doc = "Characters that walk into it climb it."},
    {RARE_FIELD("water", TYPE_BOOL, PartRare, water), .flags = SENT, .effects = EFFECT_COLLIDER,
     .doc = "Loose parts float in it, characters swim in it, and casts hit it unless they `ignoreWater`. Its `density` "
            "is the liquid's, and its `surfaceVelocity` a current."},
    {FIELD("density", TYPE_NUMBER, Part, density), .initial.number = 1, RANGE(0.01, 100), .metric_high = 100000,
     .set = set_density, .flags = SENT, .effects = EFFECT_COLLIDER,
     .doc = "Mass for each unit of the shape's true volume; up to 100000 in meters. Setting it ends a set mass."},
    {COMPUTED("mass", TYPE_NUMBER, get_mass, set_mass), .is_set = has_mass_override, RANGE(1e-6, 1e12),
     .flags = LIVE | PROPERTY_POSITIVE, .effects = EFFECT_COLLIDER,
     .doc = "Density times volume. Setting it overrides that until density is set."},
    {FIELD("massless", TYPE_BOOL, Part, massless), .effects = EFFECT_ASSEMBLY,
     .doc = "It adds no mass to its assembly, unless every part of that is massless."},
    {FIELD("friction", TYPE_NUMBER, Part, friction), .initial.number = 0.3, RANGE(0, 2), .flags = SENT,
     .effects = EFFECT_COLLIDER, .doc = "The sideways force that it resists for each unit of load."},
    {FIELD("restitution", TYPE_NUMBER, Part, restitution), RANGE(0, 1), .flags = SENT, .effects = EFFECT_COLLIDER,
     .doc = "The share of its speed that a bounce gives back."},
    {RARE_FIELD("frictionCombine", TYPE_STRING, PartRare, friction_combine), .choices = combine_names, .flags = SENT,
     .effects = EFFECT_COLLIDER, .doc = "How two parts' frictions combine; of their two rules the later wins."},
    {RARE_FIELD("restitutionCombine", TYPE_STRING, PartRare, restitution_combine), .choices = combine_names,
     .flags = SENT, .effects = EFFECT_COLLIDER, .doc = "The same for restitution."},
    {RARE_FIELD("frictionWeight", TYPE_NUMBER, PartRare, friction_weight), .initial.number = 1, RANGE(0, 100),
     .flags = SENT, .effects = EFFECT_COLLIDER, .doc = "How much its friction counts in the `average` of two parts'."},
    {RARE_FIELD("restitutionWeight", TYPE_NUMBER, PartRare, restitution_weight), .initial.number = 1, RANGE(0, 100),
     .flags = SENT, .effects = EFFECT_COLLIDER, .doc = "The same for restitution."},
    {RARE_FIELD("rollingFriction", TYPE_NUMBER, PartRare, rolling_friction), RANGE(0, 2), .flags = SENT,
     .effects = EFFECT_COLLIDER,
     .doc = "Torque against rolling, for each unit of load and of radius. Of two parts' the larger counts."},
    {RARE_FIELD("surfaceVelocity", TYPE_VECTOR, PartRare, surface_velocity), RANGE(-PHYS_MAX_SPEED, PHYS_MAX_SPEED),
     .flags = SENT, .effects = EFFECT_COLLIDER,
     .doc = "Its surface runs like a conveyor's, at this velocity in its own axes."},
    {RARE_FIELD("linearDamping", TYPE_NUMBER, PartRare, linear_damping), RANGE(0, 1), .effects = EFFECT_BODY,
     .doc = "The share of its velocity lost each second."},
    {RARE_FIELD("angularDamping", TYPE_NUMBER, PartRare, angular_damping), RANGE(0, 1), .effects = EFFECT_BODY,
     .doc = "The share of its spin lost each second."},
    {RARE_FIELD("linearFactor", TYPE_VECTOR, PartRare, linear_factor), .initial.vector = {1, 1, 1}, RANGE(0, 1),
     .effects = EFFECT_BODY, .doc = "Scales its response to forces along each world axis; 0 locks that axis."},
    {RARE_FIELD("angularFactor", TYPE_VECTOR, PartRare, angular_factor), .initial.vector = {1, 1, 1}, RANGE(0, 1),
     .effects = EFFECT_BODY, .doc = "The same for turning about each world axis."},
    {RARE_FIELD("gravityScale", TYPE_NUMBER, PartRare, gravity_scale), .initial.number = 1, RANGE(-1000, 1000),
     .effects = EFFECT_BODY, .doc = "Multiplies gravity."},
    {FIELD("canSleep", TYPE_BOOL, Part, can_sleep), .initial.boolean = true, .effects = EFFECT_BODY,
     .doc = "Off, it is simulated even at rest."},
    {COMPUTED("velocity", TYPE_VECTOR, get_velocity, set_velocity), RANGE(-PHYS_MAX_SPEED, PHYS_MAX_SPEED),
     .flags = LIVE | PROPERTY_TURNS, .doc = "Of its centre, in units a second."},
    {COMPUTED("angularVelocity", TYPE_VECTOR, get_spin, set_spin), RANGE(-PHYS_MAX_SPIN, PHYS_MAX_SPIN),
     .flags = LIVE | PROPERTY_TURNS, .doc = "Radians a second about the world's axes."},
    {COMPUTED("sleeping", TYPE_BOOL, get_sleeping, NULL), .flags = VIEW | PROPERTY_READ_ONLY,
     .doc = "At rest, and costing nothing until something disturbs it."},
    {COMPUTED("assemblyMass", TYPE_NUMBER, get_assembly_mass, NULL), .flags = PROPERTY_READING,
     .doc = "The mass of it and of all that is welded to it."},
    {COMPUTED("assemblyCenterOfMass", TYPE_VECTOR, get_assembly_center, NULL), .flags = PROPERTY_READING,
     .doc = "In world space. The part's own centre unless its assembly is loose."},
    {COMPUTED("assemblyRoot", TYPE_REFERENCE, get_assembly_root, NULL), .target = &part_class,
     .flags = PROPERTY_READING | PROPERTY_OR_CHARACTER,
     .doc =
         "The anchored part or character that it follows, or else the oldest of its assembly, whose damping, factors, "
         "gravityScale and canSleep apply."},
    {RARE_FIELD("networkOwnership", TYPE_STRING, PartRare, ownership), .choices = ownership_names,
     .initial.string = "driver", .set = set_ownership,
     .doc = "Whose client predicts it and all that is joined to it: a VehicleSeat's `driver`; with `auto`, failing "
            "that, the nearest player; with `server`, nobody. A write ends what `setNetworkOwner` chose."},
    {RARE_FIELD("predictionMode", TYPE_STRING, PartRare, prediction), .choices = prediction_names,
     .initial.string = "auto", .set = set_prediction,
     .doc = "With `on`, every predicting client simulates it and all that is joined to it. With `off` none does, not "
            "even its owner's."},
    {RARE_FIELD("collisionLayers", TYPE_INTEGER, PartRare, collision_layers), .initial.integer = UINT32_MAX,
     .flags = SENT, .effects = EFFECT_COLLIDER,
     .doc = "32 bits. Two parts meet only if each one's layers share a bit with the other's mask."},
    {RARE_FIELD("collisionMask", TYPE_INTEGER, PartRare, collision_mask), .initial.integer = UINT32_MAX, .flags = SENT,
     .effects = EFFECT_COLLIDER, .doc = "The layers that it meets."},
    {FIELD("collisionGroup", TYPE_STRING, Part, collision_group), .initial.string = "default", .flags = SENT,
     .effects = EFFECT_COLLIDER, .doc = "The name of a CollisionGroup; an unknown one counts as default."},
    {FIELD("color", TYPE_COLOR, Part, color), .initial.color = 0xa3a2a5, .flags = SENT, .doc = "For clients to draw."},
    {FIELD("material", TYPE_STRING, Part, material), .initial.string = "plastic", .flags = SENT,
     .doc = "A name for clients to draw; it has no physical effect."},
    {FIELD("transparency", TYPE_NUMBER, Part, transparency), RANGE(0, 1), .flags = SENT, .doc = "For clients to draw."},
};

static void release(World *world, Instance *part) {
    (void)world;
    links_release(&((Part *)part)->links);
}

static bool advise(const World *world, const Instance *part, Error *warning) {
    return world_group_known(world, ((const Part *)part)->collision_group, warning) ||
           fail_in(warning, "it counts as default: ");
}

const Class part_class = {
    .name = "Part",
    .base = &instance_class,
    .size = sizeof(Part),
    .rare_size = sizeof(PartRare),
    PROPERTIES(part_properties),
    .activate = assembly_activate_part,
    .deactivate = assembly_deactivate_part,
    .flush = assembly_flush_part,
    .release = release,
    .advise = advise,
    .doc = "A solid shape.",
};
