/* What a rigged character is seen to do, which chooses its default track. */
#pragma once

#include "world/character/mover.h"

typedef enum Gait {
    GAIT_IDLE,
    GAIT_WALK,
    GAIT_RUN,
    GAIT_JUMP,
    GAIT_FALL,
    GAIT_CLIMB,
    GAIT_SWIM,
    GAIT_SIT,
    GAIT_DEAD,
    GAIT_COUNT
} Gait;

enum { GAIT_HISTORY = 6 };

/* Enough of the past to fade, and to pose it as a player saw it. All zero is idle. */
typedef struct GaitLog {
    uint32_t since[GAIT_HISTORY]; /* ticks, which wrap; the newest first */
    uint8_t gaits[GAIT_HISTORY];
    uint16_t phase; /* ticks by which its loops are ahead, so that a crowd does not march in step */
} GaitLog;

/* Both ends know the server's index of a character. */
static inline uint16_t gait_phase_of(uint32_t index) { return (uint16_t)(index * 23); }

static inline Gait gait_of(const MoverParams *params, const MoverState *state) {
    switch ((CharacterState)state->state) {
    case STATE_RUNNING: return vec3_length(level(state->velocity)) > 1.1f * params->walk_speed ? GAIT_RUN : GAIT_WALK;
    case STATE_JUMPING: return GAIT_JUMP;
    case STATE_FALLING: return GAIT_FALL;
    case STATE_CLIMBING: return GAIT_CLIMB;
    case STATE_SWIMMING:
    case STATE_FLYING: return GAIT_SWIM;
    case STATE_SEATED: return GAIT_SIT;
    case STATE_DEAD: return GAIT_DEAD;
    default: return GAIT_IDLE;
    }
}

/* True if it is news. */
static inline bool gait_note(GaitLog *log, Gait gait, uint64_t tick) {
    if (log->gaits[0] == gait) return false;
    memmove(log->since + 1, log->since, sizeof log->since - sizeof *log->since);
    memmove(log->gaits + 1, log->gaits, sizeof log->gaits - sizeof *log->gaits);
    log->since[0] = (uint32_t)tick;
    log->gaits[0] = (uint8_t)gait;
    return true;
}
