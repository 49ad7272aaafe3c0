/* How the pieces of a broken cluster move on. */
#pragma once

#include "world/weld_network.h"

/* Splits the clusters whose welds broke in the last step, and gives each piece what its nodes are owed. `pushed` says
 * that a script or a mover had a hand in it. */
void weld_pieces_release(World *world, const WeldNetwork *network, bool pushed);
