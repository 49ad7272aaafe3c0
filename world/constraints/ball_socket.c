#include "world/constraints/freedoms.h"

typedef struct BallSocket {
    Jointed jointed;
    Freedom twist;
    float cone;
    bool cone_limited;
} BallSocket;

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    (void)world, (void)fresh;
    const BallSocket *socket = (const BallSocket *)jointed;
    def->kind = PHYS_BALL;
    def->swing_limited = socket->cone_limited;
    def->max_swing = socket->cone * (float)RADIANS_PER_DEGREE;
    def->turn = freedom_as_turn(&socket->twist);
}

static const Property properties[] = {
    AXIS_PROPERTY("The middle of its cone, and what it twists about, in part0's axes."),
    {FIELD("limitsEnabled", TYPE_BOOL, BallSocket, cone_limited), SET_UP, .doc = "Keeps part1's swing within a cone."},
    {FIELD("upperAngle", TYPE_NUMBER, BallSocket, cone), .initial.number = 45, RANGE(0, 180), SET_UP,
     .doc = "Degrees from the axis to the cone."},
    {FIELD("twistLimitsEnabled", TYPE_BOOL, BallSocket, twist.limited), SET_UP,
     .doc = "Keeps its twist between twistLowerAngle and twistUpperAngle."},
    {FIELD("twistLowerAngle", TYPE_NUMBER, BallSocket, twist.lower), .initial.number = -45, RANGE(-180, 180), SET_UP,
     .doc = "In degrees."},
    {FIELD("twistUpperAngle", TYPE_NUMBER, BallSocket, twist.upper), .initial.number = 45, RANGE(-180, 180), SET_UP,
     .doc = "In degrees."},
    FRICTION_PROPERTY,
    SWING_READING,
};

const ConstraintClass ball_socket_class = {
    {
        .name = "BallSocketConstraint",
        .base = &jointed_class,
        .size = sizeof(BallSocket),
        PROPERTIES(properties),
        .doc = "Holds two pivots together, and lets part1 turn any way.",
    },
    .excludes = true,
    .describe = describe,
};
