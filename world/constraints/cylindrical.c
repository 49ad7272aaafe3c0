#include "world/constraints/freedoms.h"

typedef struct Cylindrical {
    Jointed jointed;
    Freedom slide, turn;
    Vec3 spin_axis;
} Cylindrical;

/* Turns both frames, which have Z along the slide, to have X along it and Z on the axle. False if the two are one. */
static bool cross_axes(const World *world, const Cylindrical *own, PhysJointDef *def) {
    Vec3 axle = quat_unrotate(def->frame_a.orientation, vec3_unit(own->spin_axis));
    /* A flat world's frames come with X toward the viewer. */
    axle = world->def.flat ? vec3(axle.x < -0.5f ? -1 : 1, 0, 0) : vec3(axle.x, axle.y, 0);
    if (vec3_length(axle) < 0.01f) return false;
    Quat turn = frame_about(vec3_unit(axle), vec3(0, 0, 1));
    def->frame_a.orientation = quat_mul(def->frame_a.orientation, turn);
    def->frame_b.orientation = quat_mul(def->frame_b.orientation, turn);
    return true;
}

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    const Cylindrical *own = (const Cylindrical *)jointed;
    if (fresh) def->kind = cross_axes(world, own, def) ? PHYS_WHEEL : PHYS_CYLINDRICAL;
    Freedom slide = freedom_driven(world, jointed, own->slide), turn = freedom_driven(world, jointed, own->turn);
    def->slide = freedom_as_slide(&slide);
    def->turn = freedom_as_turn(&turn);
}

static const Property properties[] = {
    AXIS_PROPERTY("What it slides along, in part0's axes."),
    {FIELD("spinAxis", TYPE_VECTOR, Cylindrical, spin_axis), SET_UP,
     .doc = "What it spins about, in part0's axes: zeros for the axis itself, or a direction across it, as a sprung "
            "wheel's axle."},
    SLIDE_PROPERTIES(Cylindrical),
    TURN_PROPERTIES(Cylindrical, "angularLimitsEnabled", "angularMotorEnabled", "angularServoEnabled",
                    "angularServoSpeed"),
    SEAT_PROPERTY,
    GAIN_PROPERTIES(Cylindrical, slide, "throttleGain", "steerGain", SLIDE_GOAL),
    GAIN_PROPERTIES(Cylindrical, turn, "angularThrottleGain", "angularSteerGain", TURN_GOAL),
};

const ConstraintClass cylindrical_class = {
    {
        .name = "CylindricalConstraint",
        .base = &jointed_class,
        .size = sizeof(Cylindrical),
        PROPERTIES(properties),
        .doc = "Lets part1 slide and spin, each with its own limits, motor and servo.",
    },
    .excludes = true,
    .describe = describe,
};
