/* The records of the motion stream. A record is a head, which differs from client to client, and a delta, which
 * depends only on the body and the ages of its baselines. Both can be read without knowing the body. */
#pragma once

#include "proto/motion.h"
#include "proto/prefix.h"
#include "proto/wire.h"

enum {
    DELTA_RESIDUALS = 6,
    DELTA_CONTEXTS = 17,
    DELTA_TABLES = 1 + DELTA_RESIDUALS * DELTA_CONTEXTS,
    DELTA_MAX_BYTES = 32,
    DELTA_HEAD_MAX_BYTES = 7,
    DELTA_MAX_SLOTS = 1 << 21,
};

typedef enum DeltaKind {
    DELTA_RELATIVE,
    DELTA_ABSOLUTE,
    DELTA_FRESH, /* absolute, and of a body whose tree record the client may still lack */
} DeltaKind;

typedef enum TurnGuess { TURN_HELD, TURN_SPINNING, TURN_UNCHANGED, TURN_GUESSES } TurnGuess;

typedef struct Delta {
    DeltaKind kind;
    PositionGuess position_guess;
    TurnGuess turn_guess;
    bool detailed; /* the next three are given, instead of following from the guess */
    uint8_t implied, jumps;
    bool resting;
    int32_t residuals[DELTA_RESIDUALS]; /* x, z, y, and the three sent components of the turn */
} Delta;

typedef struct DeltaHead {
    uint32_t slot;
    uint32_t ages; /* the newer baseline's + MOTION_HISTORY × the older one's */
} DeltaHead;

/* What precedes the first head of a packet. */
#define DELTA_HEAD_START ((DeltaHead){UINT32_MAX, 0})

/* The server chooses them and tells each client, so that they can be tuned without a new protocol version. */
typedef struct DeltaCodes {
    PrefixCode tables[DELTA_TABLES];
} DeltaCodes;

typedef struct DeltaCounts {
    uint64_t tables[DELTA_TABLES][PREFIX_SYMBOLS];
} DeltaCounts;

Delta delta_absolute(const Motion *motion, DeltaKind kind);
/* Picks the guesses that leave least to send. There is a newer baseline. */
Delta delta_relative(const Motion *motion, const Baselines *baselines);
/* False if it needs a baseline that is not there, or gives no rotation. */
bool delta_apply(const Delta *delta, const Baselines *baselines, Motion *motion);

void delta_write(BitWriter *w, const DeltaCodes *codes, const Delta *delta);
void delta_read(BitReader *r, const DeltaCodes *codes, Delta *delta);
/* Tallies the symbols that delta_write would send, for fitting codes. */
void delta_count(DeltaCounts *counts, const Delta *delta);
void wire_delta_codes(Wire *w, DeltaCodes *codes);

/* Slots rise within a packet. */
static inline void delta_head_write(BitWriter *w, DeltaHead previous, DeltaHead head) {
    uint32_t step = head.slot - previous.slot, tail = bits_length(step | 1) - 1;
    bool same_ages = head.ages == previous.ages;
    if (step == 1 && same_ages) {
        bits_put(w, 1, 1);
        return;
    }
    bits_put(w, (bits_low(step, tail) << 1 | 1) << (tail + 1), 2 * tail + 2);
    bits_put(w, same_ages ? 0 : head.ages << 1 | 1, same_ages ? 1 : 9);
}

DeltaHead delta_head_read(BitReader *r, DeltaHead previous);
