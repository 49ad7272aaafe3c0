#include "proto/motion.h"

#include <stdlib.h>
#include <string.h>

/* From here on a float holds no fractions, so the steps are the floats themselves. Every float fits in 31 bits. */
#define LINEAR_STEPS 0x1000000
#define LINEAR_STEPS_AS_FLOAT 0x4b800000u
#define LARGEST_FLOAT 0x7f7fffffu

typedef union FloatBits {
    float number;
    uint32_t bits;
} FloatBits;

static int32_t to_steps(float scaled) {
    FloatBits size = {fabsf(scaled)};
    if (size.bits > LARGEST_FLOAT) size.bits = LARGEST_FLOAT;
    int32_t steps = size.bits < LINEAR_STEPS_AS_FLOAT ? (int32_t)((double)size.number + 0.5)
                                                      : (int32_t)(size.bits - LINEAR_STEPS_AS_FLOAT) + LINEAR_STEPS;
    return scaled < 0 ? -steps : steps;
}

static float from_steps(int32_t steps) {
    uint32_t size = steps < 0 ? 0 - (uint32_t)steps : (uint32_t)steps;
    if (size <= LINEAR_STEPS) return (float)steps;
    FloatBits large = {.bits = size - LINEAR_STEPS + LINEAR_STEPS_AS_FLOAT};
    if (large.bits > LARGEST_FLOAT) large.bits = LARGEST_FLOAT;
    return steps < 0 ? -large.number : large.number;
}

/* What the three sent components leave of the squared length. */
static int64_t implied_square(const Motion *motion) {
    int64_t square = MOTION_UNIT_TURN * MOTION_UNIT_TURN;
    for (int i = 0; i < 4; i++)
        if (i != motion->implied) square -= (int64_t)motion->turn[i] * motion->turn[i];
    return square;
}

bool motion_complete_turn(Motion *motion) {
    int64_t square = implied_square(motion);
    motion->turn[motion->implied] = (int16_t)(square > 0 ? sqrt((double)square) + 0.5 : 0);
    return square > 0;
}

Motion motion_from_pose(Pose pose, float steps_per_unit) {
    Vec3 scaled = vec3_scale(pose.position, steps_per_unit);
    Motion motion = {.position = {to_steps(scaled.x), to_steps(scaled.y), to_steps(scaled.z)}};
    Quat unit = quat_unit(pose.orientation);
    const float q[4] = {unit.x, unit.y, unit.z, unit.w};
    for (uint8_t i = 1; i < 4; i++)
        if (fabsf(q[i]) > fabsf(q[motion.implied])) motion.implied = i;
    float scale = q[motion.implied] < 0 ? -MOTION_UNIT_TURN : MOTION_UNIT_TURN;
    for (int i = 0; i < 4; i++) motion.turn[i] = (int16_t)to_steps(q[i] * scale);
    motion_complete_turn(&motion);
    return motion;
}

Vec3 motion_position(const Motion *motion, float steps_per_unit) {
    Vec3 scaled = {from_steps(motion->position[0]), from_steps(motion->position[1]), from_steps(motion->position[2])};
    return vec3_scale(scaled, 1 / steps_per_unit);
}

Pose motion_to_pose(const Motion *motion, float steps_per_unit) {
    float q[4];
    for (int i = 0; i < 4; i++)
        q[i] =
            (i == motion->implied ? sqrtf((float)implied_square(motion)) : (float)motion->turn[i]) / MOTION_UNIT_TURN;
    return (Pose){motion_position(motion, steps_per_unit), {q[0], q[1], q[2], q[3]}};
}

bool motion_same_pose(const Motion *a, const Motion *b) {
    return memcmp(a->position, b->position, sizeof a->position) == 0 && memcmp(a->turn, b->turn, sizeof a->turn) == 0;
}

/* To the nearest; halves go away from zero. The divisor is positive. */
static inline int64_t divide(int64_t dividend, int64_t divisor) {
    int64_t sign = -(int64_t)(dividend < 0); /* a branch on it would often be mispredicted */
    return (dividend + (((divisor / 2) ^ sign) - sign)) / divisor;
}

void motion_refine_position(const Baselines *baselines, PositionPredictor predictor, int32_t position[3]) {
    int64_t age = baselines->newer_age, span = (int64_t)baselines->older_age - age;
    for (int i = 0; i < 3; i++) {
        int64_t steps = predictor == POSITION_LINEAR
                            ? divide(((int64_t)position[i] - baselines->older->position[i]) * age, span)
                            : divide(baselines->gravity[i] * age * (age + span), 2 * MOTION_GRAVITY_SCALE);
        position[i] = (int32_t)(uint32_t)(position[i] + steps);
    }
}

void motion_predict_position(const Baselines *baselines, PositionPredictor predictor, int32_t position[3]) {
    memcpy(position, baselines->newer->position, sizeof baselines->newer->position);
    if (predictor >= POSITION_LINEAR) motion_refine_position(baselines, POSITION_LINEAR, position);
    if (predictor == POSITION_BALLISTIC) motion_refine_position(baselines, POSITION_BALLISTIC, position);
}

/* At a steady spin, quaternions at equal intervals obey next = 2 (a · b) b - a. */
void motion_predict_turn(const Baselines *baselines, int16_t turn[4]) {
    enum { FINER = 16, UNIT_SQUARE = MOTION_UNIT_TURN * MOTION_UNIT_TURN };
    int64_t a[4], b[4], dot = 0, square = 0;
    for (int i = 0; i < 4; i++) dot += baselines->older->turn[i] * baselines->newer->turn[i];
    uint32_t span = baselines->older_age - baselines->newer_age;
    for (int i = 0; i < 4; i++) {
        a[i] = baselines->older->turn[i] * (dot < 0 ? -FINER : FINER);
        b[i] = baselines->newer->turn[i] * FINER;
        uint32_t left = baselines->newer_age;
        for (;; left -= span) {
            int64_t next = divide(2 * llabs(dot) * b[i], UNIT_SQUARE) - a[i];
            a[i] = b[i];
            b[i] = next;
            if (left <= span) break;
        }
        if (left < span) b[i] = a[i] + divide((b[i] - a[i]) * left, span);
        square += b[i] * b[i];
    }
    int64_t length = (int64_t)sqrt((double)square);
    for (int i = 0; i < 4; i++) turn[i] = (int16_t)(length ? divide(b[i] * MOTION_UNIT_TURN, length) : 0);
}

uint8_t motion_largest_component(const int16_t turn[4]) {
    uint8_t largest = 0;
    for (uint8_t i = 1; i < 4; i++)
        if (abs(turn[i]) > abs(turn[largest])) largest = i;
    return largest;
}
