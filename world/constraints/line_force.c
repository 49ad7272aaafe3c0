#include "world/constraints/freedoms.h"

typedef struct LineForce {
    Pivoted pivoted;
    float magnitude, max_force;
    bool inverse_square, at_center, reacts;
} LineForce;

static void step(World *world, Constraint *constraint) {
    const LineForce *own = (const LineForce *)constraint;
    if (!constraint->ends[1] || own->magnitude == 0) return;
    Vec3 from = pivoted_world_frame(world, &own->pivoted, 0).position;
    Vec3 to = pivoted_world_frame(world, &own->pivoted, 1).position, way = vec3_sub(to, from);
    /* As it will be halfway through the step, or an orbit would gain energy. */
    Vec3 drift = vec3_sub(world_part_velocity(world, constraint->ends[1]).linear,
                          world_part_velocity(world, constraint->ends[0]).linear);
    way = vec3_add(way, vec3_limit_length(vec3_scale(drift, TICK_SECONDS / 2), vec3_length(way) / 2));
    float size = own->inverse_square ? own->magnitude / max_f(vec3_length_squared(way), 1e-12f) : own->magnitude;
    Vec3 force = vec3_scale(vec3_unit(way), clamp_f(size, -own->max_force, own->max_force));
    world_part_apply_force(world, constraint->ends[0], force, own->at_center ? NULL : &from);
    if (own->reacts) world_part_apply_force(world, constraint->ends[1], vec3_neg(force), own->at_center ? NULL : &to);
}

static const Property properties[] = {
    {FIELD("magnitude", TYPE_NUMBER, LineForce, magnitude), .initial.number = 1000,
     .doc = "The size of its pull; below 0 it pushes."},
    {FIELD("inverseSquareLaw", TYPE_BOOL, LineForce, inverse_square),
     .doc = "Divides the force by the square of the distance."},
    EFFORT_PROPERTY("maxForce", LineForce, max_force, "The most force that it uses."),
    {FIELD("applyAtCenterOfMass", TYPE_BOOL, LineForce, at_center), TUNE,
     .doc = "Acts at the centre of mass of part0's assembly, not at pivot0, and so turns nothing."},
    {FIELD("reactionForceEnabled", TYPE_BOOL, LineForce, reacts), TUNE,
     .doc = "Whether part1 feels the opposite force."},
};

const ConstraintClass line_force_class = {
    {
        .name = "LineForce",
        .base = &pivoted_class,
        .size = sizeof(LineForce),
        PROPERTIES(properties),
        .doc = "Pulls pivot0 toward pivot1.",
    },
    .mover = true,
    .step = step,
};
