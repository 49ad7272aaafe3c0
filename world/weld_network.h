/* Clusters as networks of point masses and welds. Loads are impulses over one step. */
#pragma once

#include "world/constraint.h"

/* An impulse, and an angular impulse about some point. */
typedef struct Wrench {
    Vec3 linear, angular;
} Wrench;

typedef struct WeldNode {
    Part *part; /* NULL for the ground, which is node 0 and stands for every anchored part */
    PhysMass mass;
    float inverse_mass, inverse_inertia;
    Wrench load;         /* about its centre: what its welds must take for it to move with the others */
    Wrench excess;       /* what they have not taken */
    uint32_t first_edge; /* of a list through `next` */
    uint32_t way_out;    /* its edge on a shortest path to the ground, or to a loose cluster's first node */
} WeldNode;

typedef struct WeldEdge {
    Weld *weld;
    uint32_t nodes[2], next[2];
    Vec3 arms[2];   /* from each node's centre to the weld */
    Wrench carried; /* to node 1, about the weld */
    float overload; /* by what share it was last asked for more than its limit */
} WeldEdge;

typedef struct WeldCluster {
    uint32_t first_node, node_count, first_edge, edge_count;
    bool held, read, broke;
} WeldCluster;

typedef struct WeldNetwork {
    Array(WeldNode) nodes;
    Array(WeldEdge) edges;
    Array(WeldCluster) clusters;
    IndexArray order;
} WeldNetwork;

/* Adds the part's cluster unless it is there. Its parts are `visited`, and have their `node`, until the next call. */
void weld_network_add(WeldNetwork *network, World *world, Part *part);
void weld_network_release_parts(WeldNetwork *network);
void weld_network_load(WeldNetwork *network, const Part *part, Vec3 point, Wrench wrench);
/* Sets every weld's `force` and `torque`. If it may, it breaks those that cannot hold, and leaves each node of their
 * clusters its `excess`. */
void weld_network_solve(WeldNetwork *network, World *world, bool may_break);
void weld_network_clear(WeldNetwork *network);
void weld_network_free(WeldNetwork *network);
