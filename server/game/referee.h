/* Characters that their clients move: takes each claimed position that the rules allow, and pulls the others back. */
#pragma once

#include "server/game/characters.h"

/* In place of mover_step, and it leaves `characters->mover` as that does. False if the server moves it in this tick. */
bool referee_step(Characters *characters, World *world, Character *character, const Player *player);
