/* The animations' share of a tick. Nothing is posed here. */
#pragma once

#include "server/game/characters.h"

/* Once the characters have moved: notes their gaits, queues the tracks' events, and stops those that have ended. */
void animating_step(Characters *characters, World *world);
