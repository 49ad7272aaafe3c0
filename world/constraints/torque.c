#include "world/constraints/freedoms.h"

typedef struct Torque {
    Pivoted pivoted;
    Vec3 torque;
    uint8_t relative_to;
} Torque;

static void step(World *world, Constraint *constraint) {
    const Torque *own = (const Torque *)constraint;
    if (vec3_is_zero(own->torque)) return;
    world_part_apply_torque(world, constraint->ends[0],
                            quat_rotate(mover_axes(world, &own->pivoted, own->relative_to), own->torque));
}

static const Property properties[] = {
    {FIELD("torque", TYPE_VECTOR, Torque, torque), .flags = PROPERTY_TURNS, .doc = "What it applies."},
    RELATIVE_TO_PROPERTY(Torque),
};

const ConstraintClass torque_class = {
    {
        .name = "Torque",
        .base = &pivoted_class,
        .size = sizeof(Torque),
        PROPERTIES(properties),
        .doc = "Turns part0 with a steady torque.",
    },
    .mover = true,
    .step = step,
};
