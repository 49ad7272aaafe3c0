/* The inside of a Tree: nodes of four lanes, each lane empty or holding the box of an item or of another node. */
#pragma once

#include "base/four.h"
#include "physics/broadphase/bounds.h"
#include "physics/broadphase/tree.h"

static inline uint32_t lowest_bit(uint32_t bits) { return (uint32_t)__builtin_ctz(bits); }

enum {
    TREE_ROOT = 0,
    TREE_FREE_DEPTH = 24, /* below it, building halves by count, which ends within 14 more levels */
    TREE_MAX_DEPTH = 40,
    TREE_MOVES_PER_REBUILD = 4, /* moves per item that pay for building a subtree again */
};

/* What a lane holds: a node's index, an item with TREE_ITEM set, or TREE_EMPTY. */
#define TREE_ITEM 0x80000000u
#define TREE_EMPTY UINT32_MAX

/* A place is a node's index × 4 + a lane. Every node but the root uses two lanes or more. */
typedef struct TreeNode {
    Four min[3], max[3]; /* an empty lane runs from +∞ to -∞ */
    uint32_t lanes[4];
    uint32_t parent : 28;     /* a place; in a vacant node, the next vacant one */
    uint32_t dirty : 4;       /* lanes in or below which something has moved */
    int32_t edits_to_rebuild; /* the edits below it that are still to come before a rebuild is paid for */
    /* The least that these have been since they were last chosen: its own area, and the sum of its child nodes'. */
    float best_area, best_spread;
} TreeNode;

typedef struct TreeEntry {
    Aabb box;
    uint32_t item;
} TreeEntry;

typedef struct TreeNodes {
    TreeNode *nodes; /* within `block`, aligned to a cache line */
    void *block;
    uint32_t node_count, node_capacity;
    uint32_t vacant; /* TREE_ROOT if there is none */
    uint32_t item_count;
    IndexArray places; /* by item; with TREE_ITEM set, an index into `waiting` */
    Array(TreeEntry) waiting;
    Array(TreeEntry) building;
    IndexArray reinserts; /* items that have drifted from their siblings */
} TreeNodes;

static inline bool lane_is_node(uint32_t lane) { return lane < TREE_ITEM; }
static inline bool lane_is_item(uint32_t lane) { return lane >= TREE_ITEM && lane != TREE_EMPTY; }

static inline float box_area(Aabb box) {
    Vec3 size = vec3_sub(box.max, box.min);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static inline Aabb node_box(const TreeNode *node, uint32_t lane) {
    return (Aabb){{node->min[0][lane], node->min[1][lane], node->min[2][lane]},
                  {node->max[0][lane], node->max[1][lane], node->max[2][lane]}};
}

static inline void node_set_box(TreeNode *node, uint32_t lane, Aabb box) {
    node->min[0][lane] = box.min.x, node->min[1][lane] = box.min.y, node->min[2][lane] = box.min.z;
    node->max[0][lane] = box.max.x, node->max[1][lane] = box.max.y, node->max[2][lane] = box.max.z;
}

static inline Aabb node_bounds(const TreeNode *node) {
    return (Aabb){{four_least(node->min[0]), four_least(node->min[1]), four_least(node->min[2])},
                  {four_greatest(node->max[0]), four_greatest(node->max[1]), four_greatest(node->max[2])}};
}

static inline Four node_areas(const TreeNode *node) {
    Four x = node->max[0] - node->min[0], y = node->max[1] - node->min[1], z = node->max[2] - node->min[2];
    return x * y + y * z + z * x;
}

static inline float node_spread(const TreeNode *node) {
    FourFlags lanes = {(int32_t)node->lanes[0], (int32_t)node->lanes[1], (int32_t)node->lanes[2],
                       (int32_t)node->lanes[3]};
    Four areas = (Four)((FourFlags)node_areas(node) & (lanes >= 0));
    return areas[0] + areas[1] + areas[2] + areas[3];
}

/* Puts a node or an item in a place, and tells it so. */
static inline void tree_link(TreeNodes *tree, uint32_t place, uint32_t lane, Aabb box) {
    TreeNode *node = &tree->nodes[place / 4];
    node->lanes[place % 4] = lane;
    node_set_box(node, place % 4, box);
    if (lane_is_node(lane))
        tree->nodes[lane].parent = place;
    else if (lane != TREE_EMPTY)
        tree->places.items[lane - TREE_ITEM] = place;
}

/* tree_build.c. Taking a node may move all of them. */
uint32_t tree_take_node(TreeNodes *tree);
void tree_release_node(TreeNodes *tree, uint32_t index);
/* Builds anew all that is below a node, which keeps its index. */
void tree_rebuild_below(TreeNodes *tree, uint32_t index, uint32_t depth);
/* Builds anew from the items in the tree and those that are waiting. */
void tree_rebuild_all(TreeNodes *tree);
