#include "world/rig/motor.h"

#include "world/constraints/freedoms.h"
#include "world/rig/rigs.h"
#include "world/weld_loads.h"

static Value get_force(const World *world, const Instance *motor) {
    return value_number(weld_loads_read(world, (const Weld *)motor)->force);
}
static Value get_torque(const World *world, const Instance *motor) {
    return value_number(weld_loads_read(world, (const Weld *)motor)->torque);
}

#define OFFSET(name, member)                                                                                           \
    FIELD(name, TYPE_POSE, Motor, member), .initial.pose.orientation.w = 1, RANGE(-PART_MAX_SIZE, PART_MAX_SIZE),      \
                                           .flags = PROPERTY_REPLICATED, .effects = EFFECT_TUNE

static const Property properties[] = {
    {OFFSET("c0", c0), .doc = "The joint's place within part0."},
    {OFFSET("c1", c1), .doc = "The joint's place within part1."},
    {OFFSET("transform", transform), .doc = "How far the joint is turned and shifted. Animations add to it."},
    {FIELD("limb", TYPE_STRING, Motor, limb), .initial.string = "", .flags = PROPERTY_REPLICATED,
     .effects = EFFECT_SET_UP,
     .doc = "With a Character as part0: the limb that `c0` is within. Without one it is within the capsule."},
    LOAD_PROPERTIES(Weld, get_force, get_torque),
};

/* What hangs on a limb goes over to the loose one while its character is a ragdoll. */
static InstanceId first_end(const World *world, const Constraint *constraint) {
    const char *name = ((const Motor *)constraint)->limb;
    const Character *character = world_character(world, constraint->part0);
    const Instance *body = character ? world_instance(world, character->ragdoll) : NULL;
    const Instance *limb = body ? world_find_child(world, body, name, strlen(name)) : NULL;
    return limb && world_part(world, limb->id) ? limb->id : constraint->part0;
}

static void activate(World *world, Instance *instance) {
    Motor *motor = (Motor *)instance;
    if (!motor->listed) rigs_list(world, &world->rigs->motors, instance->id);
    motor->listed = world->rigs->has_had_motors = true;
}

static void flush(World *world, Instance *instance, uint32_t effects) {
    (void)effects;
    array_push(&world->rigs->changed, instance->id);
}

const ConstraintClass motor_class = {
    {
        .name = "Motor6D",
        .base = &constraint_class,
        .size = sizeof(Motor),
        PROPERTIES(properties),
        .activate = activate,
        .flush = flush,
        .doc = "Makes two parts one rigid body, with part1 where its offsets and animations put it.",
    },
    .takes_characters = true,
    .welds = true,
    .swings = true,
    .first_end = first_end,
};
