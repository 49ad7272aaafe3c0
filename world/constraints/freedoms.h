/* Properties that several classes of constraint have, and what they mean to the solver. */
#pragma once

#include "world/character/character.h"
#include "world/constraint.h"

#define LARGEST_EFFORT 1e15
#define DEFAULT_EFFORT 100000
#define LARGEST_ANGLE 1e6

/* What limits and drives one free coordinate: an angle in degrees, or a length. */
typedef struct Freedom {
    bool limited, motor, servo;
    float lower, upper, speed, max_effort, target, servo_speed;
    float throttle_gain, steer_gain;
} Freedom;

/* With its goal moved by the throttle and steer of the joint's seat. */
Freedom freedom_driven(const World *world, const Jointed *jointed, Freedom freedom);
PhysFreedom freedom_as_slide(const Freedom *freedom);
PhysFreedom freedom_as_turn(const Freedom *freedom);
Value jointed_get_angle(const World *world, const Instance *instance);
Value jointed_get_swing(const World *world, const Instance *instance);
Value jointed_get_length(const World *world, const Instance *instance);

typedef enum RelativeTo { RELATIVE_TO_WORLD, RELATIVE_TO_ATTACHMENT0, RELATIVE_TO_ATTACHMENT1 } RelativeTo;
extern const char *const relative_to_names[];

/* The axes that `relativeTo` names, in world space. */
Quat mover_axes(const World *world, const Pivoted *mover, RelativeTo relative_to);
/* A pose in world space as a drive's frame A, which lies within part1 if there is one. */
Pose mover_goal_frame(const World *world, const Pivoted *mover, Pose pose);
/* A drive's frame B, at the centre of mass of part0's assembly. */
Pose mover_center_frame(const World *world, const Pivoted *mover);

// clang-format off
#define SET_UP .effects = EFFECT_SET_UP
#define TUNE .effects = EFFECT_TUNE
#define CAP .flags = (PROPERTY_POSITIVE | PROPERTY_CAP)
#define LENGTH(studs, meters) .initial.number = (studs), .metric.number = (meters)

#define EFFORT_PROPERTY(property_name, Struct, member, words) \
    {FIELD(property_name, TYPE_NUMBER, Struct, member), .initial.number = DEFAULT_EFFORT, RANGE(0, LARGEST_EFFORT), TUNE, \
     CAP, .doc = (words)}

#define LOAD_PROPERTIES(Struct, force_getter, torque_getter) \
    {FIELD("breakForce", TYPE_NUMBER, Struct, break_force), RANGE(0, LARGEST_EFFORT), CAP, SET_UP, \
     .doc = "It breaks if its force over a tick passes this; 0 is never."}, \
    {FIELD("breakTorque", TYPE_NUMBER, Struct, break_torque), RANGE(0, LARGEST_EFFORT), CAP, SET_UP, \
     .doc = "It breaks if its torque over a tick passes this; 0 is never."}, \
    {COMPUTED("force", TYPE_NUMBER, force_getter, NULL), .flags = PROPERTY_READING, \
     .doc = "The size of the force that it carried in the last tick that it was awake."}, \
    {COMPUTED("torque", TYPE_NUMBER, torque_getter, NULL), .flags = PROPERTY_READING, \
     .doc = "The size of the torque that it carried then."}

#define AXIS_PROPERTY(words) \
    {FIELD("axis", TYPE_VECTOR, Jointed, axis), .initial.vector = {0, 1, 0}, .flags = PROPERTY_REPLICATED, SET_UP, \
     .doc = (words)}

#define FRICTION_PROPERTY \
    {FIELD("frictionTorque", TYPE_NUMBER, Jointed, friction_torque), .initial.number = PHYS_LIMB_FRICTION, \
     RANGE(PHYS_LIMB_FRICTION, LARGEST_EFFORT), .flags = PROPERTY_CAP, TUNE, \
     .doc = "The torque that it takes to turn it. With -1: a little if it has limits and both parts are loose."}

#define SEAT_PROPERTY \
    {FIELD("seat", TYPE_REFERENCE, Jointed, seat), .target = &vehicle_seat_class, TUNE, \
     .doc = "The VehicleSeat whose throttle and steer move the goals of its motors and servos."}

// NOLINTBEGIN(bugprone-macro-parentheses): a member takes no parentheses
#define GAIN_PROPERTIES(Struct, freedom, throttle_name, steer_name, goal) \
    {FIELD(throttle_name, TYPE_NUMBER, Struct, freedom.throttle_gain), RANGE(-LARGEST_ANGLE, LARGEST_ANGLE), TUNE, \
     .doc = "What its seat's full throttle adds to " goal "."}, \
    {FIELD(steer_name, TYPE_NUMBER, Struct, freedom.steer_gain), RANGE(-LARGEST_ANGLE, LARGEST_ANGLE), TUNE, \
     .doc = "What its seat's full steer to the right adds to the same."}
// NOLINTEND(bugprone-macro-parentheses)
#define TURN_GOAL "the servo's targetAngle, or else the motor's angularVelocity"
#define SLIDE_GOAL "the servo's targetPosition, or else the motor's speed"

#define LENGTH_READING(words) \
    {COMPUTED("currentLength", TYPE_NUMBER, jointed_get_length, NULL), .flags = PROPERTY_READING, .doc = (words)}

#define SWING_READING \
    {COMPUTED("currentAngle", TYPE_NUMBER, jointed_get_swing, NULL), .flags = PROPERTY_READING, \
     .doc = "Degrees that part1 has swung away from the axis."}

#define RELATIVE_TO_PROPERTY(Struct) \
    {FIELD("relativeTo", TYPE_STRING, Struct, relative_to), .choices = relative_to_names, TUNE, \
     .doc = "Whose axes its vectors are in. Without that attachment, those of part0 or part1."}

/* For a struct with `Freedom turn`. Four names are given, since a class that also slides has used the plain ones. */
#define TURN_PROPERTIES(Struct, limits_name, motor_name, servo_name, servo_speed_name) \
    {FIELD(limits_name, TYPE_BOOL, Struct, turn.limited), SET_UP, \
     .doc = "Keeps its angle between lowerAngle and upperAngle, which may span several turns."}, \
    {FIELD("lowerAngle", TYPE_NUMBER, Struct, turn.lower), .initial.number = -90, \
     RANGE(-LARGEST_ANGLE, LARGEST_ANGLE), SET_UP, .doc = "In degrees."}, \
    {FIELD("upperAngle", TYPE_NUMBER, Struct, turn.upper), .initial.number = 90, \
     RANGE(-LARGEST_ANGLE, LARGEST_ANGLE), SET_UP, .doc = "In degrees."}, \
    {FIELD(motor_name, TYPE_BOOL, Struct, turn.motor), TUNE, .doc = "Turns part1 at angularVelocity."}, \
    {FIELD("angularVelocity", TYPE_NUMBER, Struct, turn.speed), RANGE(-PHYS_MAX_SPIN, PHYS_MAX_SPIN), TUNE, \
     .doc = "The motor's goal, in radians a second."}, \
    EFFORT_PROPERTY("motorMaxTorque", Struct, turn.max_effort, "The most torque that the motor or the servo uses."), \
    {FIELD(servo_name, TYPE_BOOL, Struct, turn.servo), TUNE, \
     .doc = "Turns part1 to targetAngle and holds it there. It wins over the motor."}, \
    {FIELD("targetAngle", TYPE_NUMBER, Struct, turn.target), RANGE(-LARGEST_ANGLE, LARGEST_ANGLE), TUNE, \
     .doc = "The servo's goal, in degrees."}, \
    {FIELD(servo_speed_name, TYPE_NUMBER, Struct, turn.servo_speed), .initial.number = 10, RANGE(0, PHYS_MAX_SPIN), \
     TUNE, .doc = "The fastest that the servo turns, in radians a second."}, \
    {COMPUTED("currentAngle", TYPE_NUMBER, jointed_get_angle, NULL), .flags = PROPERTY_READING, \
     .doc = "Degrees that part1 has turned counter-clockwise since the set-up, counted on past a whole turn."}

/* For a struct with `Freedom slide`. */
#define SLIDE_PROPERTIES(Struct) \
    {FIELD("limitsEnabled", TYPE_BOOL, Struct, slide.limited), SET_UP, \
     .doc = "Keeps currentLength between lowerLimit and upperLimit."}, \
    {FIELD("lowerLimit", TYPE_NUMBER, Struct, slide.lower), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE), SET_UP, \
     .doc = "A distance along the axis."}, \
    {FIELD("upperLimit", TYPE_NUMBER, Struct, slide.upper), LENGTH(5, 1.5), .flags = PROPERTY_METRIC, \
     RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE), SET_UP, .doc = "A distance along the axis."}, \
    {FIELD("motorEnabled", TYPE_BOOL, Struct, slide.motor), TUNE, .doc = "Slides part1 at speed."}, \
    {FIELD("speed", TYPE_NUMBER, Struct, slide.speed), RANGE(-PHYS_MAX_SPEED, PHYS_MAX_SPEED), TUNE, \
     .doc = "The motor's goal, in units a second."}, \
    EFFORT_PROPERTY("motorMaxForce", Struct, slide.max_effort, "The most force that the motor or the servo uses."), \
    {FIELD("servoEnabled", TYPE_BOOL, Struct, slide.servo), TUNE, \
     .doc = "Slides part1 to targetPosition and holds it there. It wins over the motor."}, \
    {FIELD("targetPosition", TYPE_NUMBER, Struct, slide.target), RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE), \
     TUNE, .doc = "The servo's goal for currentLength."}, \
    {FIELD("servoSpeed", TYPE_NUMBER, Struct, slide.servo_speed), LENGTH(10, 3), .flags = PROPERTY_METRIC, \
     RANGE(0, PHYS_MAX_SPEED), TUNE, .doc = "The fastest that the servo slides, in units a second."}, \
    LENGTH_READING("How far pivot1 is from pivot0 along the axis.")
// clang-format on
