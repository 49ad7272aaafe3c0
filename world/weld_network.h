/* Clusters as networks of point masses and welds. Loads are impulses over one step. */
#pragma once

#include "base/arena.h"
#include "world/constraint.h"

/* An impulse, and an angular impulse about some point. */
typedef struct Wrench {
    Vec3 linear, angular;
} Wrench;

/* Adds a multiple of a wrench that acts `arm` away from the point that `sum` is about. */
static inline void wrench_add(Wrench *sum, Wrench wrench, Vec3 arm, float factor) {
    sum->linear = vec3_add_scaled(sum->linear, wrench.linear, factor);
    sum->angular = vec3_add_scaled(sum->angular, vec3_add(wrench.angular, vec3_cross(arm, wrench.linear)), factor);
}

enum { GROUND_NODE = 0 };

typedef struct WeldNode {
    Part *part; /* NULL for the ground, which is node 0 and stands for every anchored part */
    PhysMass mass;
    float inverse_mass, inverse_inertia;
    /* These three are about its centre. */
    Wrench unmet;        /* what its unbroken welds must take for it to move as the solver moved it */
    Wrench load;         /* the same, once what is left of a loose cluster has given way as a whole */
    Wrench excess;       /* what of that they do not yet carry */
    uint32_t place;      /* in `order` */
    bool reached;        /* it is in `order` */
    uint32_t first_edge; /* of a list through `next` */
    uint32_t way_out;    /* its edge on a shortest path to the ground, or to a loose cluster's first node */
} WeldNode;

typedef struct WeldEdge {
    Weld *weld;
    uint32_t nodes[2], next[2];
    Vec3 arms[2];   /* from each node's centre to the weld */
    Wrench carried; /* to node 1, about the weld */
    float overload; /* by what share it was last asked for more than its limit */
    float lever;    /* half the diagonal of its smaller part */
    bool broken;
} WeldEdge;

typedef struct WeldCluster {
    uint32_t first_node, node_count, first_edge, edge_count;
    bool held, read, broke;
} WeldCluster;

typedef struct WeldNetwork {
    Array(WeldNode) nodes;
    Array(WeldEdge) edges;
    Array(WeldCluster) clusters;
    Arena scratch;
    IndexArray order, strained; /* the nodes and edges being solved: those of what is left of a cluster */
    bool holds_shared;          /* no weld was overloaded by what the last balance shared out */
} WeldNetwork;

static inline WeldNode *weld_node_at(const WeldNetwork *network, uint32_t place) {
    return &network->nodes.items[network->order.items[place]];
}
static inline WeldEdge *weld_edge_at(const WeldNetwork *network, uint32_t place) {
    return &network->edges.items[network->strained.items[place]];
}

static inline void weld_carry(WeldNode *nodes, WeldEdge *edge, Wrench more) {
    wrench_add(&edge->carried, more, VEC3_ZERO, 1);
    wrench_add(&nodes[edge->nodes[0]].excess, more, edge->arms[0], -1);
    wrench_add(&nodes[edge->nodes[1]].excess, more, edge->arms[1], 1);
}

/* Adds the part's cluster unless it is there. Its parts are `visited`, and have their `node`, until the next call. */
void weld_network_add(WeldNetwork *network, World *world, Part *part);
void weld_network_release_parts(WeldNetwork *network);
void weld_network_load(WeldNetwork *network, const Part *part, Vec3 point, Wrench wrench);
/* Sets every weld's `force` and `torque`. If it may, it breaks those that cannot hold; a piece that comes
 * off is then owed the `unmet` of its nodes. */
void weld_network_solve(WeldNetwork *network, World *world, bool may_break);
/* Has the welds in `strained` carry most of the nodes' `excess`, shared out as an elastic frame would. */
void weld_network_share(WeldNetwork *network, bool thorough);
void weld_network_clear(WeldNetwork *network);
void weld_network_free(WeldNetwork *network);
