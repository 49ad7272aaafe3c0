#pragma once

#include "world/world.h"

/* After the characters have moved: gives the parts whose `networkOwnership` is auto to the players near them. */
void nearest_owner_step(World *world, const Instance *players);
