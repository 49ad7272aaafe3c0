/* How the pieces of a broken cluster move on. */
#pragma once

#include "world/weld_network.h"

/* Splits the clusters whose welds broke in the last step, and gives each piece what its nodes are owed. */
void weld_pieces_release(World *world, const WeldNetwork *network);
