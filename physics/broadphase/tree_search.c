#include "physics/broadphase/tree_nodes.h"

#include "base/prefetch.h"

#include <float.h>

enum { STACK_SIZE = 3 * TREE_MAX_DEPTH + 8, QUEUE_SIZE = 256, SMALL_SUBTREE = 5 };

typedef struct WideBox {
    Four min[3], max[3];
} WideBox;

/* Kept finite, so that it overlaps no empty lane. */
static inline WideBox widen(Aabb box) {
    return (WideBox){{four_splat(max_f(box.min.x, -FLT_MAX)), four_splat(box.min.y), four_splat(box.min.z)},
                     {four_splat(box.max.x), four_splat(box.max.y), four_splat(box.max.z)}};
}

static inline uint32_t overlapping_lanes(const TreeNode *node, const WideBox *box) {
    return four_bits((node->min[0] <= box->max[0]) & (box->min[0] <= node->max[0]) & (node->min[1] <= box->max[1]) &
                     (box->min[1] <= node->max[1]) & (node->min[2] <= box->max[2]) & (box->min[2] <= node->max[2]));
}

bool tree_collect(const Tree *tree, Aabb box, uint32_t most, IndexArray *found) {
    if (!tree->nodes) return true;
    const TreeNode *nodes = tree->nodes->nodes;
    WideBox wide = widen(box);
    uint32_t pending[QUEUE_SIZE + STACK_SIZE], first = 0, end = 1, count = found->count;
    pending[0] = TREE_ROOT;
    while (first < end) {
        /* Oldest first lets the processor work on several nodes at once; newest first bounds the room needed. */
        const TreeNode *node = &nodes[end < QUEUE_SIZE ? pending[first++] : pending[--end]];
        uint32_t hits = overlapping_lanes(node, &wide);
        if (count + 4 > found->capacity) array_reserve(found, count + 4);
        uint32_t *items = found->items;
        /* Every lane is written to both lists and kept in at most one: branches here would be mispredicted. */
        for (uint32_t i = 0; i < 4; i++) {
            uint32_t lane = node->lanes[i], hit = hits >> i & 1, is_item = lane >> 31;
            pending[end] = lane;
            items[count] = lane - TREE_ITEM;
            end += hit & ~is_item;
            count += hit & is_item;
        }
        if (count - found->count > most) return false;
    }
    found->count = count;
    return true;
}

void tree_visit(const Tree *tree, Aabb box, TreeVisit *visit, void *context) {
    if (!tree->nodes) return;
    WideBox wide = widen(box);
    uint32_t stack[STACK_SIZE], height = 1;
    stack[0] = TREE_ROOT;
    while (height) {
        const TreeNode *node = &tree->nodes->nodes[stack[--height]];
        for (uint32_t hits = overlapping_lanes(node, &wide); hits; hits &= hits - 1) {
            uint32_t lane = node->lanes[lowest_bit(hits)];
            if (lane_is_node(lane))
                stack[height++] = lane;
            else if (!visit(context, lane - TREE_ITEM))
                return;
        }
    }
}

typedef struct WideRay {
    Four near_origin[3], far_origin[3], inverse[3];
    bool backward[3];
} WideRay;

/* The box is grown by more than rounding can take, so that a ray along a face or through a corner is kept. */
static inline WideRay widen_ray(Vec3 origin, Vec3 motion, Vec3 half, float limit) {
    WideRay ray;
    for (int axis = 0; axis < 3; axis++) {
        float start = vec3_at(origin, axis), step = vec3_at(motion, axis), reach = vec3_at(half, axis);
        reach += 4 * FLT_EPSILON * (fabsf(start) + reach + fabsf(step) * min_f(limit, 1e6f)) + 1e-12f;
        ray.backward[axis] = step < 0;
        if (step < 0) reach = -reach;
        ray.near_origin[axis] = four_splat(start + reach);
        ray.far_origin[axis] = four_splat(start - reach);
        ray.inverse[axis] = four_splat(fabsf(step) > 1e-30f ? 1 / step : step < 0 ? -1e30f : 1e30f);
    }
    return ray;
}

static inline uint32_t crossed_lanes(const TreeNode *node, const WideRay *ray, float limit, Four *entries) {
    Four enter = four_splat(0), leave = four_splat(limit);
    for (int axis = 0; axis < 3; axis++) {
        const Four *near = ray->backward[axis] ? node->max : node->min,
                   *far = ray->backward[axis] ? node->min : node->max;
        enter = four_max(enter, (near[axis] - ray->near_origin[axis]) * ray->inverse[axis]);
        leave = four_min(leave, (far[axis] - ray->far_origin[axis]) * ray->inverse[axis]);
    }
    *entries = enter;
    return four_bits(enter <= leave);
}

/* Building puts a subtree's nodes in a row, so the step from one child to the next tells their size. A small one is
 * prefetched whole, which saves a second cache miss. */
static inline void prefetch_child(const TreeNode *nodes, const TreeNode *parent, uint32_t lane) {
    if (!lane_is_node(lane)) return;
    uint32_t size = parent->lanes[1] - parent->lanes[0];
    prefetch(nodes[lane].min);
    prefetch(nodes[lane].lanes);
    if (size > 1 && size <= SMALL_SUBTREE) prefetch_bytes(nodes + lane + 1, (SMALL_SUBTREE - 1) * sizeof *nodes);
}

float tree_cast(const Tree *tree, Vec3 origin, Vec3 motion, Vec3 half, float limit, TreeCastVisit *visit,
                void *context) {
    if (!tree->nodes) return limit;
    const TreeNode *nodes = tree->nodes->nodes;
    WideRay ray = widen_ray(origin, motion, half, limit);
    struct Pending {
        uint32_t lane;
        float entry;
    } stack[STACK_SIZE];
    uint32_t height = 1;
    stack[0] = (struct Pending){TREE_ROOT, 0};
    while (height) {
        struct Pending next = stack[--height];
        if (next.entry > limit) continue;
        Four entries;
        const TreeNode *node = nodes;
        uint32_t lane = next.lane, hits = 0, base = height;
        /* Most nodes lead to just one lane, which needs no sorting. */
        while (lane_is_node(lane)) {
            node = &nodes[lane];
            hits = crossed_lanes(node, &ray, limit, &entries);
            if (!hits || (hits & (hits - 1))) break;
            lane = node->lanes[lowest_bit(hits)];
            prefetch_child(nodes, node, lane);
        }
        if (!lane_is_node(lane)) {
            limit = visit(context, lane - TREE_ITEM, limit);
            continue;
        }
        for (; hits; hits &= hits - 1) {
            uint32_t i = lowest_bit(hits), at = height++;
            prefetch_child(nodes, node, node->lanes[i]);
            for (; at > base && stack[at - 1].entry < entries[i]; at--) stack[at] = stack[at - 1];
            stack[at] = (struct Pending){node->lanes[i], entries[i]};
        }
    }
    return limit;
}
