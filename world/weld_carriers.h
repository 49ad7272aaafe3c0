/* The moved anchored parts that carry welded structures, and how their velocities change from step to step. */
#pragma once

#include "base/map.h"
#include "world/weld_network.h"

/* A velocity at `pose`, which is the pose of the part that carries. */
typedef struct Motion {
    Pose pose;
    PhysVelocity velocity;
} Motion;

typedef struct Carrier {
    InstanceId root;
    Motion before, now;
    uint8_t jumps;
    uint8_t steps; /* that it has moved for in a row, counted up to 2 */
} Carrier;

typedef struct Carriers {
    Array(Carrier) all;
    Map by_root;
} Carriers;

/* Follows the physics' step, and adds what is carried to the network. */
void weld_carriers_step(Carriers *carriers, World *world, WeldNetwork *network);
/* Loads each carried part with what it took to follow its carrier. */
void weld_carriers_load(const Carriers *carriers, WeldNetwork *network);
void weld_carriers_free(Carriers *carriers);
