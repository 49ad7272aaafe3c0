/* A body's pose in integers, and what both ends predict it to be from poses that they share. */
#pragma once

#include "base/vec.h"

#include <stdint.h>

enum {
    MOTION_UNIT_TURN = 700, /* the length of a quaternion; rounding turns it by under 0.29° */
    MOTION_HISTORY = 16,    /* snapshots that a client keeps of each body; a baseline is younger */
    MOTION_JUMP_BITS = 4,
    MOTION_GRAVITY_SCALE = 16,
    MOTION_MAX_GRAVITY = 1 << 28,
};

typedef struct Motion {
    int32_t position[3];
    int16_t turn[4]; /* x, y, z, w */
    uint8_t implied; /* the largest of `turn`, which is positive and follows from the others */
    uint8_t jumps;   /* counts teleports, and wraps */
    bool resting;    /* it has stopped here */
} Motion;

/* Two poses that the client has acknowledged, and how many snapshots old they are. An age of 0 stands for none. */
typedef struct Baselines {
    const Motion *newer, *older;
    uint32_t newer_age, older_age;
    const int32_t *gravity; /* three components, in steps per snapshot², times MOTION_GRAVITY_SCALE */
} Baselines;

typedef enum PositionPredictor {
    POSITION_HELD,
    POSITION_LINEAR,
    POSITION_BALLISTIC,
    POSITION_PREDICTORS
} PositionPredictor;

/* Steps in a unit of length: powers of two, so that scaling is exact. 1/512 m is a little under 1/128 stud. */
static inline float motion_steps_per_unit(bool metric) { return metric ? 512 : 128; }

Motion motion_from_pose(Pose pose, float steps_per_unit);
Vec3 motion_position(const Motion *motion, float steps_per_unit);
Pose motion_to_pose(const Motion *motion, float steps_per_unit);
bool motion_same_pose(const Motion *a, const Motion *b);
/* Works out the implied component. False if the others are too large for that. */
bool motion_complete_turn(Motion *motion);

/* All but POSITION_HELD need both baselines. */
void motion_predict_position(const Baselines *baselines, PositionPredictor predictor, int32_t position[3]);
/* Turns the prediction of the predictor before this one into this one's. */
void motion_refine_position(const Baselines *baselines, PositionPredictor predictor, int32_t position[3]);
/* Goes on spinning as it did between the two baselines. */
void motion_predict_turn(const Baselines *baselines, int16_t turn[4]);
uint8_t motion_largest_component(const int16_t turn[4]);
