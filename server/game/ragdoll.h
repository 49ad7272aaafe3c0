/* Turns a character's limbs into loose parts, and back. Its capsule follows the first of them meanwhile. */
#pragma once

#include "server/game/characters.h"

/* Returns its `ragdollBody`, or NULL with a reason. */
Instance *ragdoll_begin(World *world, Character *character, Error *err);
/* Does nothing unless it has one. */
void ragdoll_end(Characters *characters, World *world, Character *character);
/* In place of the mover's step. False unless it is a ragdoll, which it ceases to be once its first limb is gone. */
bool ragdoll_step(Characters *characters, World *world, Character *character);
