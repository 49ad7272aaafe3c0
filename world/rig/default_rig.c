/* The plain figure that a character has without a template, and how it moves. It faces -Z, so a turn about X swings a
 * hanging limb forward and leans the torso back. */
#include "world/rig/skeleton.h"

#define AT(x, y)                                                                                                       \
    {                                                                                                                  \
        {x, y, 0}, { 0, 0, 0, 1 }                                                                                      \
    }

enum { SKIN = 0xf2c9a0, SHIRT = 0x3d8bff, TROUSERS = 0x2a3040 };

const Limb default_rig[DEFAULT_RIG_LIMBS] = {
    {"Torso", "Root", -1, SHAPE_BOX, {1.4f, 1.8f, 0.9f}, SHIRT, AT(0, 0), AT(0, 0.35f)},
    {"Head", "Neck", 0, SHAPE_SPHERE, {1.25f, 1.25f, 1.25f}, SKIN, AT(0, 0.9f), AT(0, 0.625f)},
    {"LeftArm", "LeftShoulder", 0, SHAPE_BOX, {0.5f, 1.8f, 0.5f}, SKIN, AT(-0.95f, 0.65f), AT(0, -0.65f)},
    {"RightArm", "RightShoulder", 0, SHAPE_BOX, {0.5f, 1.8f, 0.5f}, SKIN, AT(0.95f, 0.65f), AT(0, -0.65f)},
    {"LeftLeg", "LeftHip", 0, SHAPE_BOX, {0.7f, 1.95f, 0.7f}, TROUSERS, AT(-0.35f, -0.9f), AT(0, -0.975f)},
    {"RightLeg", "RightHip", 0, SHAPE_BOX, {0.7f, 1.95f, 0.7f}, TROUSERS, AT(0.35f, -0.9f), AT(0, -0.975f)},
};

#define LIST(...)                                                                                                      \
    { (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float) }
/* Held at so many degrees about X. */
#define HELD(joint, degrees)                                                                                           \
    {                                                                                                                  \
        joint, { LIST(0), LIST(degrees, 0, 0) }                                                                        \
    }
/* The same, and lowered. */
#define SUNK(degrees, depth)                                                                                           \
    {                                                                                                                  \
        "Root", { LIST(0), LIST(degrees, 0, 0), LIST(0, -(depth), 0) }                                                 \
    }
/* A cosine about a mean, in six straight pieces. */
#define SWING(joint, seconds, mean, swing)                                                                             \
    {                                                                                                                  \
        joint, {                                                                                                       \
            LIST(0, 0.125f * (seconds), 0.375f * (seconds), 0.5f * (seconds), 0.625f * (seconds), 0.875f * (seconds),  \
                 seconds),                                                                                             \
                LIST((mean) + (swing), 0, 0, (mean) + 0.7f * (swing), 0, 0, (mean)-0.7f * (swing), 0, 0,               \
                     (mean) - (swing), 0, 0, (mean)-0.7f * (swing), 0, 0, (mean) + 0.7f * (swing), 0, 0,               \
                     (mean) + (swing), 0, 0)                                                                           \
        }                                                                                                              \
    }
#define STRIDE(seconds, legs, leg_swing, arms, arm_swing)                                                              \
    SWING("LeftHip", seconds, legs, leg_swing), SWING("RightHip", seconds, legs, -(leg_swing)),                        \
        SWING("LeftShoulder", seconds, arms, -(arm_swing)), SWING("RightShoulder", seconds, arms, arm_swing)
#define STANCE(left_leg, right_leg, arms)                                                                              \
    HELD("LeftHip", left_leg), HELD("RightHip", right_leg), HELD("LeftShoulder", arms), HELD("RightShoulder", arms)

const Clip default_gaits[GAIT_COUNT] = {
    [GAIT_IDLE] = {3, {SWING("LeftShoulder", 3, 0, 3), SWING("RightShoulder", 3, 0, -3)}},
    [GAIT_WALK] = {0.6f, {STRIDE(0.6f, 0, 45, 0, 45)}},
    [GAIT_RUN] = {0.45f, {STRIDE(0.45f, 0, 60, 10, 65)}},
    [GAIT_JUMP] = {0, {STANCE(35, -25, 150)}},
    [GAIT_FALL] = {0, {STANCE(15, -15, 120)}},
    [GAIT_CLIMB] = {0.7f, {STRIDE(0.7f, 30, 25, 140, 25)}},
    [GAIT_SWIM] = {1, {STRIDE(1, 0, 25, 140, 40), HELD("Root", -40)}},
    [GAIT_SIT] = {0, {STANCE(85, 85, 60), SUNK(0, 1.6f)}},
    [GAIT_DEAD] = {0, {STANCE(0, 0, 170), SUNK(90, 2.05f)}},
};

const Clip default_hold = {0, {HELD("RightShoulder", 90)}};
