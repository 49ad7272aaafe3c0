/* Edits. A moved box is refitted where it is. Three things keep the tree good: an item that has drifted from its
 * siblings is inserted again, a subtree whose nodes have spread is rebuilt once enough edits have paid for that, and
 * so is one that has grown too deep (the scapegoat rule of Galperin and Rivest, 1993). */
#include "physics/broadphase/tree_nodes.h"

#include "base/prefetch.h"

#define REINSERT_GROWTH 2.5f /* of a node's area */
#define REBUILD_GROWTH 1.3f  /* of its spread */
enum {
    MOVES_PER_INSERT = 2 * TREE_MOVES_PER_REBUILD,
    CACHED_NODES = 4096,
    BULK_LOAD = 4096, /* after this many insertions at once, the room that they took is given back */
};

void tree_insert(Tree *tree, uint32_t item, Aabb box) {
    if (!tree->nodes) {
        tree->nodes = memory_new(1, sizeof *tree->nodes);
        tree_take_node(tree->nodes);
    }
    TreeNodes *t = tree->nodes;
    if (item >= t->places.count) array_resize(&t->places, item + 1);
    t->places.items[item] = t->waiting.count | TREE_ITEM;
    array_push(&t->waiting, (TreeEntry){box, item});
    t->item_count++;
}

static void shrink_ancestors(TreeNodes *tree, uint32_t index) {
    while (index != TREE_ROOT) {
        uint32_t place = tree->nodes[index].parent;
        Aabb bounds = node_bounds(&tree->nodes[index]), old = node_box(&tree->nodes[place / 4], place % 4);
        if (vec3_equal(bounds.min, old.min) && vec3_equal(bounds.max, old.max)) return;
        index = place / 4;
        node_set_box(&tree->nodes[index], place % 4, bounds);
    }
}

static void unlink_place(TreeNodes *tree, uint32_t place) {
    uint32_t index = place / 4, used = 0, last = 0;
    TreeNode *node = &tree->nodes[index];
    tree_link(tree, place, TREE_EMPTY, BOUNDS_OF_NOTHING);
    node->dirty &= ~(1u << place % 4);
    for (uint32_t i = 0; i < 4; i++)
        if (node->lanes[i] != TREE_EMPTY) used++, last = i;
    if (used == 1 && index != TREE_ROOT) {
        uint32_t parent = node->parent;
        tree_link(tree, parent, node->lanes[last], node_box(node, last));
        tree_release_node(tree, index);
        index = parent / 4;
    }
    shrink_ancestors(tree, index);
}

void tree_remove(Tree *tree, uint32_t item) {
    TreeNodes *t = tree->nodes;
    uint32_t place = t->places.items[item];
    t->item_count--;
    if (place & TREE_ITEM) {
        t->places.items[array_last(&t->waiting).item] = place;
        array_swap_remove(&t->waiting, place - TREE_ITEM);
    } else {
        unlink_place(t, place);
    }
}

void tree_move(Tree *tree, uint32_t item, Aabb box) {
    TreeNodes *t = tree->nodes;
    uint32_t place = t->places.items[item];
    if (place & TREE_ITEM) {
        t->waiting.items[place - TREE_ITEM].box = box;
        return;
    }
    node_set_box(&t->nodes[place / 4], place % 4, box);
    for (;;) {
        TreeNode *node = &t->nodes[place / 4];
        bool known = node->dirty || place / 4 == TREE_ROOT;
        node->dirty |= 1u << place % 4;
        if (known) return;
        place = node->parent;
    }
}

/* When they will reach most nodes of a small tree, those come quicker in order than one by one. */
void tree_begin_moves(const Tree *tree, uint32_t count) {
    const TreeNodes *t = tree->nodes;
    if (t && t->node_count <= CACHED_NODES && 4 * count > t->node_count)
        preload_bytes(t->nodes, t->node_count * sizeof(TreeNode));
}

static inline void count_edits(TreeNode *node, uint32_t edits) {
    node->edits_to_rebuild = node->edits_to_rebuild > (int32_t)edits ? node->edits_to_rebuild - (int32_t)edits : 0;
}

static inline bool needs_rebuild(TreeNode *node) {
    if (node->edits_to_rebuild) return false;
    float spread = node_spread(node);
    node->best_spread = min_f(node->best_spread, spread);
    return spread > REBUILD_GROWTH * node->best_spread;
}

/* Brings the boxes of a node's dirty lanes up to date, and counts the items that moved below it. */
static uint32_t refit(TreeNodes *tree, uint32_t index, uint32_t depth) {
    uint32_t moves = 0, moved_items = 0;
    if (needs_rebuild(&tree->nodes[index])) tree_rebuild_below(tree, index, depth);
    for (uint32_t dirty = tree->nodes[index].dirty; dirty; dirty &= dirty - 1) {
        uint32_t i = lowest_bit(dirty), lane = tree->nodes[index].lanes[i];
        if (lane_is_node(lane))
            moves += refit(tree, lane, depth + 1);
        else
            moves++, moved_items |= 1u << i;
    }
    TreeNode *node = &tree->nodes[index];
    node->dirty = 0;
    count_edits(node, moves);
    if (index == TREE_ROOT) return moves;
    Aabb bounds = node_bounds(node);
    node_set_box(&tree->nodes[node->parent / 4], node->parent % 4, bounds);
    float area = box_area(bounds);
    if (moved_items && area > REINSERT_GROWTH * node->best_area) {
        for (; moved_items; moved_items &= moved_items - 1)
            array_push(&tree->reinserts, node->lanes[lowest_bit(moved_items)] - TREE_ITEM);
        node->best_area = area;
    }
    node->best_area = min_f(node->best_area, area);
    return moves;
}

/* An empty lane, or else the one through which the box adds the least area to the tree. */
static uint32_t cheapest_lane(const TreeNode *node, Aabb box) {
    Four size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = four_max(node->max[axis], four_splat(vec3_at(box.max, axis))) -
                     four_min(node->min[axis], four_splat(vec3_at(box.min, axis)));
    Four joined = size[0] * size[1] + size[1] * size[2] + size[2] * size[0], areas = node_areas(node);
    uint32_t best = 0;
    float least = INFINITY, own = box_area(box);
    for (uint32_t i = 0; i < 4; i++) {
        if (node->lanes[i] == TREE_EMPTY) return i;
        /* Of nodes that already hold the box, the smallest is the likeliest to have neighbours for it. */
        float cost = lane_is_node(node->lanes[i]) ? joined[i] - areas[i] + own + areas[i] / 1024 : joined[i];
        if (cost < least) least = cost, best = i;
    }
    return best;
}

static uint32_t count_items(const TreeNodes *tree, uint32_t lane) {
    if (!lane_is_node(lane)) return lane != TREE_EMPTY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < 4; i++) count += count_items(tree, tree->nodes[lane].lanes[i]);
    return count;
}

/* Rebuilds the lowest ancestor of a node at TREE_MAX_DEPTH that is far taller than its items need. */
static void flatten_above(TreeNodes *tree, uint32_t index) {
    uint32_t height = 0;
    while (index != TREE_ROOT && (height < 4 || count_items(tree, index) >= UINT64_C(1) << height)) {
        index = tree->nodes[index].parent / 4;
        height++;
    }
    tree_rebuild_below(tree, index, TREE_MAX_DEPTH - height);
}

static void link_entry(TreeNodes *tree, TreeEntry entry) {
    for (uint32_t index = TREE_ROOT, depth = 0;; depth++) {
        if (needs_rebuild(&tree->nodes[index])) tree_rebuild_below(tree, index, depth);
        TreeNode *node = &tree->nodes[index];
        count_edits(node, MOVES_PER_INSERT);
        uint32_t i = cheapest_lane(node, entry.box), lane = node->lanes[i];
        Aabb old = node_box(node, i), joined = aabb_union(old, entry.box);
        if (lane_is_node(lane)) {
            node_set_box(node, i, joined);
            index = lane;
            continue;
        }
        if (lane == TREE_EMPTY) {
            tree_link(tree, index * 4 + i, entry.item | TREE_ITEM, entry.box);
        } else {
            uint32_t pair = tree_take_node(tree);
            tree_link(tree, index * 4 + i, pair, joined);
            tree_link(tree, pair * 4, lane, old);
            tree_link(tree, pair * 4 + 1, entry.item | TREE_ITEM, entry.box);
            tree->nodes[pair].best_area = box_area(joined);
            tree->nodes[pair].edits_to_rebuild = 4 * MOVES_PER_INSERT;
            if (depth + 1 == TREE_MAX_DEPTH) {
                flatten_above(tree, pair);
                return;
            }
        }
        tree->nodes[index].best_area = box_area(node_bounds(&tree->nodes[index]));
        return;
    }
}

void tree_settle(Tree *tree) {
    TreeNodes *t = tree->nodes;
    if (!t) return;
    if (t->nodes[TREE_ROOT].dirty) refit(t, TREE_ROOT, 0);
    uint32_t inserted = t->waiting.count;
    if (!inserted && !t->reinserts.count) return;
    if (inserted + t->reinserts.count > t->item_count / 4) {
        tree_rebuild_all(t);
    } else {
        array_each(uint32_t, item, &t->reinserts) {
            uint32_t place = t->places.items[*item];
            array_push(&t->waiting, (TreeEntry){node_box(&t->nodes[place / 4], place % 4), *item});
            unlink_place(t, place);
        }
        array_each(TreeEntry, entry, &t->waiting) link_entry(t, *entry);
    }
    t->waiting.count = t->reinserts.count = 0;
    if (inserted >= BULK_LOAD) {
        array_free(&t->waiting);
        array_free(&t->building);
    }
}

size_t tree_memory(const Tree *tree) {
    const TreeNodes *t = tree->nodes;
    if (!t) return 0;
    return sizeof *t + (t->node_capacity + 1) * sizeof(TreeNode) +
           (t->places.capacity + t->reinserts.capacity) * sizeof(uint32_t) +
           (t->waiting.capacity + t->building.capacity) * sizeof(TreeEntry);
}

void tree_free(Tree *tree) {
    TreeNodes *t = tree->nodes;
    if (!t) return;
    memory_free(t->block);
    array_free(&t->places);
    array_free(&t->waiting);
    array_free(&t->building);
    array_free(&t->reinserts);
    memory_free(t);
    tree->nodes = NULL;
}
