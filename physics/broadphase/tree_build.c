/* Top-down building. A range is cut at the middle of its centres, after boxes that span most of it are set apart. */
#include "physics/broadphase/tree_nodes.h"

#include <string.h>

enum { CACHE_LINE = 64, SMALL_RANGE = 16 };

typedef struct Range {
    TreeEntry *entries;
    uint32_t count;
} Range;

static void reserve_nodes(TreeNodes *tree, uint32_t needed) {
    if (needed <= tree->node_capacity) return;
    tree->node_capacity = needed + needed / 8 + 4;
    size_t old_offset = tree->block ? (size_t)((char *)tree->nodes - (char *)tree->block) : 0;
    char *block = tree->block = memory_resize(tree->block, tree->node_capacity + 1, sizeof(TreeNode));
    size_t offset = -(uintptr_t)block % CACHE_LINE;
    if (offset != old_offset) memmove(block + offset, block + old_offset, tree->node_count * sizeof(TreeNode));
    tree->nodes = (TreeNode *)(block + offset);
}

static void clear_node(TreeNode *node, uint32_t parent) {
    Four high = four_splat(INFINITY);
    *node =
        (TreeNode){{high, high, high}, {-high, -high, -high}, {TREE_EMPTY, TREE_EMPTY, TREE_EMPTY, TREE_EMPTY}, parent};
}

uint32_t tree_take_node(TreeNodes *tree) {
    uint32_t index = tree->vacant;
    if (index != TREE_ROOT) {
        tree->vacant = tree->nodes[index].parent;
    } else {
        reserve_nodes(tree, tree->node_count + 1);
        index = tree->node_count++;
    }
    clear_node(&tree->nodes[index], 0);
    return index;
}

void tree_release_node(TreeNodes *tree, uint32_t index) {
    tree->nodes[index].parent = tree->vacant;
    tree->vacant = index;
}

/* Twice the centre in the first three numbers, and the size in those of `size`. */
static inline Four entry_center(const TreeEntry *entry, Four *size) {
    Four low, high;
    memcpy(&low, entry, sizeof low);
    high = (Four){entry->box.max.x, entry->box.max.y, entry->box.max.z, entry->box.max.x};
    *size = high - low;
    return low + high;
}

static inline float entry_key(const TreeEntry *entry, int axis) {
    float corners[6];
    memcpy(corners, &entry->box, sizeof corners);
    return corners[axis] + corners[axis + 3];
}

/* Swaps without a branch, since which way an entry goes cannot be predicted. */
static inline void move_forward_if(Range range, uint32_t index, uint32_t *front, bool wanted) {
    TreeEntry entry = range.entries[index];
    range.entries[index] = range.entries[*front];
    range.entries[*front] = entry;
    *front += wanted;
}

/* Moves the boxes that are longer than `length` to the front, and counts them. */
static uint32_t set_apart_long(Range range, float length) {
    uint32_t front = 0;
    for (uint32_t i = 0; i < range.count; i++) {
        Aabb box = range.entries[i].box;
        move_forward_if(range, i, &front, vec3_greatest(vec3_sub(box.max, box.min)) > length);
    }
    return front;
}

/* Reorders a range of two or more, and returns the size of its first part. */
static uint32_t cut(Range range, uint32_t depth) {
    if (depth >= TREE_FREE_DEPTH) return range.count / 2;
    Four low = four_splat(INFINITY), high = -low, largest = four_splat(0), size;
    for (uint32_t i = 0; i < range.count; i++) {
        Four center = entry_center(&range.entries[i], &size);
        low = four_min(low, center), high = four_max(high, center), largest = four_max(largest, size);
    }
    Four span = high - low;
    int axis = span[0] >= span[1] && span[0] >= span[2] ? 0 : span[2] >= span[1] ? 2 : 1;
    float long_box = 0.4f * span[axis]; /* the span is doubled */
    if (range.count > SMALL_RANGE && four_greatest(largest) > long_box) {
        uint32_t count = set_apart_long(range, long_box);
        if (count && count <= range.count / 8) return count;
    }
    float middle = low[axis] + span[axis] / 2;
    uint32_t front = 0;
    for (uint32_t i = 0; i < range.count; i++)
        move_forward_if(range, i, &front, entry_key(&range.entries[i], axis) < middle);
    return front && front < range.count ? front : range.count / 2;
}

/* Shares a range out over at most four lanes, making as few nodes as it can. */
static uint32_t share_out(Range whole, uint32_t depth, Range parts[4]) {
    uint32_t count = 1;
    parts[0] = whole;
    while (count < 4) {
        uint32_t largest = 0;
        for (uint32_t i = 1; i < count; i++)
            if (parts[i].count > parts[largest].count) largest = i;
        Range range = parts[largest];
        if (range.count <= 4) break;
        parts[largest].count = cut(range, depth);
        parts[count++] = (Range){range.entries + parts[largest].count, range.count - parts[largest].count};
    }
    for (uint32_t i = 0; i < count; i++)
        if (count + parts[i].count <= 5)
            while (parts[i].count > 1) parts[count++] = (Range){parts[i].entries + --parts[i].count, 1};
    return count;
}

static Aabb build(TreeNodes *tree, uint32_t index, Range range, uint32_t depth) {
    Range parts[4];
    uint32_t count = range.count ? share_out(range, depth, parts) : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (parts[i].count == 1) {
            tree_link(tree, index * 4 + i, parts[i].entries->item | TREE_ITEM, parts[i].entries->box);
        } else {
            uint32_t child = tree_take_node(tree);
            tree_link(tree, index * 4 + i, child, build(tree, child, parts[i], depth + 1));
        }
    }
    TreeNode *node = &tree->nodes[index];
    Aabb bounds = node_bounds(node);
    node->edits_to_rebuild = (int32_t)range.count * TREE_MOVES_PER_REBUILD;
    node->best_area = box_area(bounds);
    node->best_spread = node_spread(node);
    return bounds;
}

/* Nodes are released last first, so that building takes them again in the order that they had in memory. */
static void take_apart(TreeNodes *tree, uint32_t index) {
    const TreeNode *node = &tree->nodes[index];
    for (uint32_t i = 4; i--;) {
        uint32_t lane = node->lanes[i];
        if (lane_is_node(lane)) {
            take_apart(tree, lane);
            tree_release_node(tree, lane);
        } else if (lane != TREE_EMPTY) {
            array_push(&tree->building, (TreeEntry){node_box(node, i), lane - TREE_ITEM});
        }
    }
}

void tree_rebuild_below(TreeNodes *tree, uint32_t index, uint32_t depth) {
    take_apart(tree, index);
    if (index == TREE_ROOT) tree->node_count = 1, tree->vacant = TREE_ROOT;
    clear_node(&tree->nodes[index], tree->nodes[index].parent);
    build(tree, index, (Range){tree->building.items, tree->building.count}, depth);
    tree->building.count = 0;
}

void tree_rebuild_all(TreeNodes *tree) {
    array_reserve(&tree->building, tree->item_count);
    array_each(TreeEntry, entry, &tree->waiting) array_push(&tree->building, *entry);
    tree->waiting.count = 0;
    tree_rebuild_below(tree, TREE_ROOT, 0);
}
