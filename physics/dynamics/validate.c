#include "physics/dynamics/validate.h"

#include "physics/broadphase/tree_nodes.h"

#include <assert.h>

/* Each node's box holds all below it, and each item's holds its collider's fat box. Returns the number of items. */
static uint32_t validate_node(const PhysWorld *physics, int tree, uint32_t index) {
    const TreeNodes *nodes = physics->broadphase.trees[tree].nodes;
    const TreeNode *node = &nodes->nodes[index];
    uint32_t items = 0;
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint32_t held = node->lanes[lane], place = 4 * index + lane;
        if (lane_is_node(held)) {
            assert(nodes->nodes[held].parent == place);
            assert(aabb_contains(node_box(node, lane), node_bounds(&nodes->nodes[held])));
            items += validate_node(physics, tree, held);
        } else if (lane_is_item(held)) {
            uint32_t collider = held & ~TREE_ITEM;
            assert(nodes->places.items[collider] == place && physics->colliders.items[collider].tree == tree);
            assert(aabb_contains(node_box(node, lane), physics->broadphase.fat_boxes.items[collider]));
            items++;
        }
    }
    return items;
}

static void validate_trees(const PhysWorld *physics) {
    for (int tree = 0; tree < TREE_COUNT; tree++) {
        const TreeNodes *nodes = physics->broadphase.trees[tree].nodes;
        if (!nodes || !nodes->node_count) continue;
        uint32_t items = validate_node(physics, tree, TREE_ROOT);
        assert(items + nodes->waiting.count >= nodes->item_count);
    }
}

/* A pair is on both of its colliders' lists and in the map, and is listed while either body is awake. */
static void validate_pairs(const PhysWorld *physics) {
    const PairIndex *index = &physics->pair_index;
    for (uint32_t i = 0; i < physics->colliders.count; i++) {
        if (!ids_in_use(&physics->collider_ids, i)) continue;
        const Collider *collider = &physics->colliders.items[i];
        uint32_t count = 0;
        each_edge(&index->edges, edge, collider->first_pair) {
            const Pair *pair = &physics->pairs.items[edge / 2];
            assert(pair->colliders[edge % 2] == i && !(pair->flags & PAIR_DEAD));
            assert(map_get(&index->by_colliders, map_key_unordered(pair->colliders[0], pair->colliders[1])) ==
                   edge / 2);
            assert(pair->bodies[0] == collider->body || pair->bodies[1] == collider->body);
            assert(!pair->contact_count || pair->first_contact < physics->contacts.count);
            assert((pair->flags & PAIR_LISTED) || !body_is_awake(physics, collider->body));
            count += pair->crowding >> edge % 2 & 1;
        }
        assert(count == collider->peers);
    }
}

static void validate_joined(const PhysWorld *physics, const StepPlan *plan, const uint32_t bodies[2]) {
    if (!body_is_loose(physics, bodies[0]) || !body_is_loose(physics, bodies[1])) return;
    assert(body_is_awake(physics, bodies[0]) && body_is_awake(physics, bodies[1]));
    assert(plan->island_of[place_of(physics, bodies[0])] == plan->island_of[place_of(physics, bodies[1])]);
}

/* Loose bodies that a contact or a two-sided joint connects are awake together, in one island. */
static void validate_islands(const PhysWorld *physics, const StepPlan *plan) {
    for (uint32_t place = 0; place < plan->body_count; place++)
        assert(place_of(physics, physics->awake.items[place]) == place);
    for (uint32_t i = 0; i < plan->link_count; i++) validate_joined(physics, plan, plan->links[i].bodies);
    array_each(const uint32_t, joint, &physics->active_joints) {
        const JointStatus *status = &physics->joint_statuses.items[*joint];
        if (!status->one_sided) validate_joined(physics, plan, status->bodies);
    }
}

void step_validate(const PhysWorld *physics, const StepPlan *plan) {
    validate_trees(physics);
    validate_pairs(physics);
    validate_islands(physics, plan);
}
