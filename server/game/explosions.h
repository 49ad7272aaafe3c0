/* Sets off the world's Explosions. */
#pragma once

#include "server/game/characters.h"

/* Before the step, with the world flushed. It is flushed afterwards too. */
void explosions_step(Characters *characters, World *world, GameEvents *events);
