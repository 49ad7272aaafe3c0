/* How the pieces of a broken cluster move on. */
#pragma once

#include "world/weld_network.h"

/* A contact's load on a watched part. */
typedef struct Blow {
    InstanceId part, other; /* `other` is nothing for a push from a script or a mover */
    Vec3 point;
    Wrench wrench; /* on `part`, about the point */
} Blow;

typedef Array(Blow) BlowArray;

/* Splits the clusters whose welds broke, and gives each piece the excess of its nodes. */
void weld_pieces_release(World *world, const WeldNetwork *network, const BlowArray *blows);
