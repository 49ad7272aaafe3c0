#include "world/constraints/freedoms.h"

typedef struct VectorForce {
    Pivoted pivoted;
    Vec3 force;
    uint8_t relative_to;
    bool at_center;
} VectorForce;

static void step(World *world, Constraint *constraint) {
    const VectorForce *own = (const VectorForce *)constraint;
    if (vec3_is_zero(own->force)) return;
    Vec3 force = quat_rotate(mover_axes(world, &own->pivoted, own->relative_to), own->force);
    Vec3 at = pivoted_world_frame(world, &own->pivoted, 0).position;
    world_part_apply_force(world, constraint->ends[0], force, own->at_center ? NULL : &at);
}

static const Property properties[] = {
    {FIELD("force", TYPE_VECTOR, VectorForce, force), .flags = PROPERTY_TURNS, .doc = "What it applies."},
    RELATIVE_TO_PROPERTY(VectorForce),
    {FIELD("applyAtCenterOfMass", TYPE_BOOL, VectorForce, at_center), TUNE,
     .doc = "Acts at the centre of mass of part0's assembly, not at pivot0, and so turns nothing."},
};

const ConstraintClass vector_force_class = {
    {
        .name = "VectorForce",
        .base = &pivoted_class,
        .size = sizeof(VectorForce),
        PROPERTIES(properties),
        .doc = "Pushes part0 with a steady force.",
    },
    .mover = true,
    .step = step,
};
