/* The records of the motion stream. A run of them has a head, which differs from client to client, and a delta for
 * each, which depends only on the body and its baselines. Both can be read without knowing the body. */
#pragma once

#include "proto/motion.h"
#include "proto/prefix.h"
#include "proto/wire.h"

enum {
    DELTA_RESIDUALS = 6,
    DELTA_SCALES = 13, /* of the residuals so far */
    DELTA_TABLES = 1 + DELTA_RESIDUALS + POSITION_PREDICTORS * 3 + 10 * DELTA_SCALES,
    DELTA_MAX_BYTES = 32,
    DELTA_HEAD_MAX_BYTES = 12,
    DELTA_MAX_CODE_SETS = 16,
    DELTA_MAX_SLOTS = 1 << 21,
};

typedef enum DeltaKind {
    DELTA_RELATIVE,
    DELTA_ABSOLUTE,
    DELTA_PLACED, /* relative to the pose in the body's tree record */
} DeltaKind;

typedef enum TurnPredictor { TURN_HELD, TURN_SPINNING, TURN_UNCHANGED, TURN_PREDICTORS } TurnPredictor;

typedef struct Delta {
    DeltaKind kind;
    bool fresh; /* the client may still lack the body's tree record; never with DELTA_RELATIVE */
    PositionPredictor position_predictor;
    TurnPredictor turn_predictor;
    bool detailed; /* the next three are given, instead of following from the prediction */
    uint8_t implied, jumps;
    bool resting;
    int32_t residuals[DELTA_RESIDUALS]; /* x, z, y, and the three sent components of the turn */
} Delta;

/* Of records in consecutive slots with the same baselines. Ages are the newer's + MOTION_HISTORY × the older's. */
typedef struct DeltaHead {
    uint32_t slot, count;
    uint32_t ages, former_ages; /* the second are those before the last change */
} DeltaHead;

/* What precedes the first head of a packet. */
#define DELTA_HEAD_START ((DeltaHead){UINT32_MAX, 0, 0, 0})

/* The server chooses them and tells each client, so that they can be tuned without a new protocol version. */
typedef struct DeltaCodes {
    PrefixCode tables[DELTA_TABLES];
} DeltaCodes;

typedef struct DeltaCounts {
    uint64_t tables[DELTA_TABLES][PREFIX_SYMBOLS];
} DeltaCounts;

Delta delta_absolute(const Motion *motion);
/* To apply it, give `placed` as the newer baseline. */
Delta delta_placed(const Motion *motion, const Motion *placed);
/* Picks the predictors that leave least to send. There is a newer baseline. */
Delta delta_relative(const Motion *motion, const Baselines *baselines);
static inline bool delta_needs_older(const Delta *delta) {
    return delta->position_predictor != POSITION_HELD || delta->turn_predictor == TURN_SPINNING;
}
/* False if it needs a baseline that is not there, or gives no rotation. */
bool delta_apply(const Delta *delta, const Baselines *baselines, Motion *motion);

void delta_write(BitWriter *w, const DeltaCodes *codes, const Delta *delta);
void delta_read(BitReader *r, const DeltaCodes *codes, Delta *delta);
/* Tallies the symbols that delta_write would send, for fitting codes. */
void delta_count(DeltaCounts *counts, const Delta *delta);
/* Adds the bits that its symbols take in each of these sets. */
void delta_weigh(const Delta *delta, const DeltaCodes *sets, uint32_t count, uint32_t *bits);
void wire_delta_codes(Wire *w, DeltaCodes *codes);

/* n zeros, a one, and the n bits of the number below its leading one. */
static inline uint64_t delta_gamma(uint32_t number, uint32_t *length) {
    uint32_t tail = bits_length(number | 1) - 1;
    *length = 2 * tail + 1;
    return (bits_low(number, tail) << 1 | 1) << tail;
}

/* The head of the run after `previous`. Slots rise within a packet, and runs are as long as they can be. */
static inline DeltaHead delta_head_write(BitWriter *w, DeltaHead previous, uint32_t slot, uint32_t count,
                                         uint32_t ages) {
    bool same = ages == previous.ages, former = ages == previous.former_ages;
    bool neighbours = ages / MOTION_HISTORY == ages % MOTION_HISTORY + 1;
    uint32_t length = bits_choose(same, 1, bits_choose(former, 2, 11 - 4u * neighbours));
    uint32_t word = bits_choose(same, 0, bits_choose(former, 1, ages << 3 | (7 - 4u * neighbours)));
    uint32_t step_length, count_length;
    uint64_t step = delta_gamma(slot - (previous.slot + previous.count) + (!same & (previous.count > 0)), &step_length);
    uint64_t first = bits_low(word, length) | step << length, rest = delta_gamma(count, &count_length);
    length += step_length;
    if (length + count_length <= BITS_AT_ONCE) {
        bits_put(w, first | rest << length, length + count_length);
    } else {
        bits_put(w, first, length);
        bits_put(w, rest, count_length);
    }
    return (DeltaHead){slot, count, ages, bits_choose(same, previous.former_ages, previous.ages)};
}

DeltaHead delta_head_read(BitReader *r, DeltaHead previous);
