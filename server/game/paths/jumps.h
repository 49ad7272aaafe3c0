/* Jumping over gaps and onto ledges. A survey tries a jump with the same steering that a character then uses. */
#pragma once

#include "server/game/paths/survey.h"

/* All zero is at the take-off. */
typedef struct Leap {
    uint32_t ticks;
    bool launched;
} Leap;

/* How high it can jump; 0 if it cannot. */
float jump_height(const World *world, const MoverParams *params, uint16_t disabled);
/* The input for the next tick of a jump to `to`. */
MoverInput jump_steer(const World *world, const MoverParams *params, const MoverState *state, Vec3 to, Leap *leap);
static inline bool jump_has_landed(const Leap *leap, const MoverState *state) {
    return leap->launched && (state->grounded || state->state == STATE_SWIMMING);
}
/* A place worth trying to jump to, in a level unit direction: beyond a gap if it is at a `brink`, or else on top of
 * what is in its way. It costs a few rays. */
bool jump_find_landing(Surveyor *surveyor, const Stand *from, Vec3 way, bool brink, Vec3 *landing);
/* Whether it gets there from rest. Forgets the obstacles. */
bool jump_succeeds(Surveyor *surveyor, Vec3 from, Vec3 to);
