/* Holding, stowing, dropping and picking up tools. A Tool is equipped by where it is in the tree, so all that these do
 * beside moving one is to bring the rest into line with that. */
#pragma once

#include "server/game/characters.h"
#include "world/rig/tool.h"

/* Made when it is first asked for. NULL only if the world is full then. */
Instance *player_backpack(World *world, Player *player);
/* Joins each Tool that has come into a character to its hand, and frees those that have left. */
void tools_settle(Characters *characters, World *world);
/* Both do nothing if it holds none. One without a player has no backpack, and drops it. */
void tools_stow(Characters *characters, World *world, Character *character);
void tools_drop(Characters *characters, World *world, Character *character);
/* Once the characters have moved: players take the tools that they touch. */
void tools_pick_up(Characters *characters, World *world);
