/* What a player does during one tick. The part that moves a character is in integers, so that a client predicts with
 * exactly what the server gets. */
#pragma once

#include "world/value.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { INPUT_UNIT = 16384, INPUT_MAX_ACTIONS = 16, INPUT_MAX_ACTION_BYTES = 31 };
enum { BUTTON_JUMP = 1 << 0, BUTTON_SPRINT = 1 << 1, BUTTON_SNEAK = 1 << 2, BUTTON_ALL = (1 << 3) - 1 };

/* All zero is neutral. Numbers are from -INPUT_UNIT to INPUT_UNIT. */
typedef struct MoverInput {
    int16_t move[2]; /* world X and Z */
    int16_t look[3];
    uint8_t buttons;
} MoverInput;

typedef struct Action {
    char name[INPUT_MAX_ACTION_BYTES + 1];
    int16_t value; /* never 0 */
} Action;

enum { CLAIM_STEPS = 16 }; /* of a claim's clock, in a tick */

/* Where a client that moves its own character says that it is. All zero is no claim. */
typedef struct Claim {
    InstanceId character;
    uint8_t jumps, launches; /* the character's counts, as far as the client has acted on them */
    uint16_t clock;          /* the client's; it wraps. A claim with the clock of the last is no news */
    int16_t facing[2];       /* X and Z, from -INPUT_UNIT to INPUT_UNIT */
    Vec3 position;           /* in the world as it was at `seen_tick` */
} Claim;

enum { LENS_STEPS = 100 }; /* in a degree */

/* All zero if the client has not told of it. */
typedef struct Lens {
    uint16_t field_of_view, width, height;
} Lens;

typedef struct PlayerInput {
    MoverInput mover;
    int16_t throttle, steer;
    bool has_camera;
    Vec3 camera;
    double seen_tick; /* the moment of the world that was on their screen; 0 for the present */
    Claim claim;
    Lens lens;
    uint32_t action_count;
    Action actions[INPUT_MAX_ACTIONS]; /* last, since they are most of its size and seldom in use */
} PlayerInput;

/* Leaves the unused actions of `to` as they were. */
static inline void input_copy(PlayerInput *to, const PlayerInput *from) {
    memcpy(to, from, offsetof(PlayerInput, actions));
    for (uint32_t i = 0; i < from->action_count; i++) to->actions[i] = from->actions[i];
}

/* NaN is 0. */
static inline int16_t input_quantise(float share) {
    return (int16_t)(isnan(share) ? 0 : roundf(clamp_f(share, -1, 1) * INPUT_UNIT));
}
static inline float input_share(int16_t quantised) { return (float)quantised / INPUT_UNIT; }

/* Both take any floats. A move is cut to length 1, and its Y is ignored. */
void input_set_move(MoverInput *input, Vec3 move);
void input_set_look(MoverInput *input, Vec3 look);
Vec3 input_move(const MoverInput *input);
/* A unit vector; -Z until one is set. */
Vec3 input_look(const MoverInput *input);

/* 1 to INPUT_MAX_ACTION_BYTES of printable ASCII. */
bool input_action_name_is_valid(const char *name);
int16_t input_action(const PlayerInput *input, const char *name);
/* 0 releases it. False for a bad name, or if INPUT_MAX_ACTIONS others are held. */
bool input_set_action(PlayerInput *input, const char *name, int16_t value);
/* Lets go of everything, and keeps the view. */
void input_release(PlayerInput *input);
/* Adds to `into` the jump and the actions that `from` holds and it lacks. */
void input_add_presses(PlayerInput *into, const PlayerInput *from);
