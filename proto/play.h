/* A player's inputs on their way up, and their character's exact state on its way down. See docs/internals/protocol.md.
 */
#pragma once

#include "proto/wire.h"
#include "world/character/mover.h"

enum {
    PLAY_MAX_INPUTS = 10, /* in one section */
    PLAY_SEEN_STEPS = 16, /* of `seen_tick`, in a tick */
    PLAY_MAX_SPARE = 255,
};

/* Inputs are numbered from 1, one for each of the client's ticks. */
typedef struct InputRun {
    uint64_t newest;
    uint32_t count;
    PlayerInput inputs[PLAY_MAX_INPUTS]; /* the oldest first */
    bool predicts;                       /* the client wants to hear of what the player owns */
} InputRun;

/* The root of what the character is on, or was last on, while that moves. */
typedef struct MovingBase {
    InstanceId root;
    Pose pose;
    PhysVelocity velocity;
} MovingBase;

typedef struct OwnState {
    uint64_t tick, used;  /* the number of the last input that it has taken */
    uint32_t spare;       /* the fewest inputs that were left waiting in the last second */
    InstanceId character; /* without one, nothing follows */
    uint32_t jumps;
    bool steered; /* by a script, with this move */
    int16_t move[2];
    MoverState state; /* but for `ground_pose`; and for `anchor`, without a base */
    MovingBase base;
    bool client_moved; /* the client moves it; only then do the next two count */
    uint8_t launches;
    Vec3 launch;
    float load;       /* the mass of what is welded to it */
    uint64_t user_id; /* the player's; sent also without a character */
} OwnState;

/* A reader starts from all zero. */
void wire_input_run(Wire *w, InputRun *run);
void wire_own_state(Wire *w, OwnState *own);
/* The load, and the state's shove and landing. They have a block of their own, which is left out if there are none. */
void wire_own_forces(Wire *w, OwnState *own);
