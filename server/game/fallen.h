#pragma once

#include "world/world.h"

/* Destroys the loose parts that the last step left below `fallenPartsDestroyHeight`. Sleepers cost nothing. */
void game_destroy_fallen(World *world);
