/* Without loops of welds, statics gives each weld's load exactly: it is all that hangs beyond it. With loops, the load
 * is first shared out elastically, and statics routes what is left. If a weld is then past its limit, rounds of
 * sequential impulses with every weld capped show which give way, and what still holds together is solved again.
 * A weld that breaks passes on no more than its limit, which keeps the damage of a hard blow local. */
#include "world/assembly_state.h"
#include "world/classes/containers.h"
#include "world/weld_network.h"

/* A cluster gets fewer passes in a step the more welds it has, but at least two. */
enum { YIELDING_ROUNDS = 16, MOST_PASSES = 8, WELD_PASSES_PER_STEP = 4000 };

/* A capped weld that is still asked for this much more breaks. Of milder cases, the worst go first. */
#define CLEAR_OVERLOAD 0.25f
/* The rounds pass over a weld whose parts have less than this share of its limit left to place. */
#define SLIGHT_SHARE 0.02f
/* Massless parts get this share of their cluster's mean, to pass loads on. */
#define LEAST_MASS_SHARE 0.02f

static void reach(WeldNetwork *network, uint32_t index, uint32_t way_out) {
    WeldNode *node = &network->nodes.items[index];
    if (index == GROUND_NODE || node->reached) return;
    node->reached = true;
    node->way_out = way_out;
    node->place = network->order.count;
    array_push(&network->order, index);
}

/* Breadth first, from the nodes in `order`. */
static void spread(WeldNetwork *network) {
    network->strained.count = 0;
    for (uint32_t i = 0; i < network->order.count; i++) {
        uint32_t at = network->order.items[i];
        for (uint32_t index = weld_node_at(network, i)->first_edge; index != NO_INDEX;) {
            const WeldEdge *edge = &network->edges.items[index];
            uint32_t other = edge->nodes[edge->nodes[0] == at];
            if (!edge->broken) reach(network, other, index);
            if (!edge->broken && other < at) array_push(&network->strained, index);
            index = edge->next[edge->nodes[1] == at];
        }
    }
}

static void forget_reach(WeldNetwork *network, const WeldCluster *cluster) {
    for (uint32_t i = 0; i < cluster->node_count; i++) network->nodes.items[cluster->first_node + i].reached = false;
    network->order.count = 0;
}

static uint32_t node_of_largest_piece(WeldNetwork *network, const WeldCluster *cluster) {
    uint32_t best = cluster->first_node, most = 0;
    for (uint32_t start = best; start < cluster->first_node + cluster->node_count; start++) {
        network->order.count = 0;
        reach(network, start, NO_INDEX);
        spread(network);
        if (network->order.count <= most) continue;
        most = network->order.count;
        best = start;
    }
    forget_reach(network, cluster);
    return best;
}

/* Selects what the ground still holds, or the largest piece of a loose cluster. */
static void select_remainder(WeldNetwork *network, const WeldCluster *cluster) {
    forget_reach(network, cluster);
    if (!cluster->held)
        reach(network, cluster->broke ? node_of_largest_piece(network, cluster) : cluster->first_node, NO_INDEX);
    for (uint32_t i = cluster->first_edge; i < cluster->first_edge + cluster->edge_count; i++) {
        const WeldEdge *edge = &network->edges.items[i];
        if (!edge->broken && (edge->nodes[0] == GROUND_NODE || edge->nodes[1] == GROUND_NODE))
            reach(network, edge->nodes[edge->nodes[0] == GROUND_NODE], i);
    }
    spread(network);
    for (uint32_t i = 0; i < network->order.count; i++)
        weld_node_at(network, i)->load = weld_node_at(network, i)->unmet;
}

static void add_weight(const WeldNetwork *network, const World *world) {
    Vec3 fall = vec3_scale(world_flatten(world, world_workspace(world)->gravity), TICK_SECONDS);
    for (uint32_t i = 0; i < network->order.count; i++) {
        WeldNode *node = weld_node_at(network, i);
        node->load.linear =
            vec3_add_scaled(node->load.linear, fall, node->mass.mass * part_rare(node->part)->gravity_scale);
    }
}

/* A loose cluster gives way as a whole. What each part needs to follow that, or to stay in its orbit, is no load. */
static void subtract_rigid_motion(const WeldNetwork *network, Vec3 spin) {
    PhysMass total = {0};
    for (uint32_t i = 0; i < network->order.count; i++) total = mass_sum(total, weld_node_at(network, i)->mass);
    if (total.mass <= 0) return;
    Wrench sum = {0};
    for (uint32_t i = 0; i < network->order.count; i++)
        wrench_add(&sum, weld_node_at(network, i)->load, vec3_sub(weld_node_at(network, i)->mass.center, total.center),
                   1);
    Vec3 turn = vec3_scale(spin, TICK_SECONDS), gain = vec3_scale(sum.linear, 1 / total.mass);
    Vec3 spin_gain = mass_spin(&total, vec3_sub(sum.angular, vec3_cross(turn, mat3_apply(total.inertia, spin))));
    for (uint32_t i = 0; i < network->order.count; i++) {
        WeldNode *node = weld_node_at(network, i);
        Vec3 arm = vec3_sub(node->mass.center, total.center);
        Vec3 change = vec3_add(vec3_add(gain, vec3_cross(spin_gain, arm)), vec3_cross(turn, vec3_cross(spin, arm)));
        Mat3 inertia = node->mass.inertia;
        Vec3 angular = vec3_add(mat3_apply(inertia, spin_gain), vec3_cross(turn, mat3_apply(inertia, spin)));
        wrench_add(&node->load, (Wrench){vec3_scale(change, node->mass.mass), angular}, VEC3_ZERO, -1);
    }
}

/* The rounds treat each part as a ball, which changes how a load is shared but not its sum. */
static void weigh_nodes(const WeldNetwork *network) {
    float total = 0;
    for (uint32_t i = 0; i < network->order.count; i++) total += weld_node_at(network, i)->mass.mass;
    float least = max_f(LEAST_MASS_SHARE * total / (float)network->order.count, 1e-9f);
    for (uint32_t i = 0; i < network->order.count; i++) {
        WeldNode *node = weld_node_at(network, i);
        node->inverse_mass = 1 / max_f(node->mass.mass, least);
        node->inverse_inertia = 12 * node->inverse_mass / vec3_length_squared(node->part->size);
    }
}

static void route_excess(const WeldNetwork *network) {
    for (uint32_t i = network->order.count; i-- > 0;) {
        const WeldNode *node = weld_node_at(network, i);
        if (node->way_out == NO_INDEX) continue;
        WeldEdge *edge = &network->edges.items[node->way_out];
        bool second = edge->nodes[1] == network->order.items[i];
        Wrench more = {0};
        wrench_add(&more, node->excess, vec3_neg(edge->arms[second]), second ? -1 : 1);
        weld_carry(network->nodes.items, edge, more);
    }
}

static float overload_of(Vec3 impulse, float limit) {
    return limit > 0 ? vec3_length(impulse) / (limit * TICK_SECONDS) - 1 : -1;
}

/* What to add to `carried` to come as near to `wanted` as the limit allows. */
static Vec3 capped_change(WeldEdge *edge, Vec3 carried, Vec3 wanted, float limit) {
    float overload = overload_of(wanted, limit);
    edge->overload = max_f(edge->overload, overload);
    return vec3_sub(overload > 0 ? vec3_scale(wanted, 1 / (1 + overload)) : wanted, carried);
}

/* A weld that is giving way in one manner holds in the other no more than its size allows. */
static float force_limit(const WeldEdge *edge, bool failing) {
    return failing && edge->weld->break_force <= 0 ? edge->weld->break_torque / edge->lever : edge->weld->break_force;
}
static float torque_limit(const WeldEdge *edge, bool failing) {
    return failing && edge->weld->break_torque <= 0 ? edge->weld->break_force * edge->lever : edge->weld->break_torque;
}

static bool is_calm(const WeldNode *node, const WeldEdge *edge) {
    float slight = SLIGHT_SHARE * TICK_SECONDS * force_limit(edge, true);
    return !node->part || (vec3_length_squared(node->excess.linear) < slight * slight &&
                           vec3_length_squared(node->excess.angular) < slight * slight * edge->lever * edge->lever);
}

static void relax_edge(WeldNode *nodes, WeldEdge *edge) {
    const WeldNode *a = &nodes[edge->nodes[0]], *b = &nodes[edge->nodes[1]];
    bool failing = edge->overload > CLEAR_OVERLOAD;
    edge->overload = 0;
    if (is_calm(a, edge) && is_calm(b, edge)) return;
    Vec3 twist =
        vec3_sub(vec3_scale(b->excess.angular, b->inverse_inertia), vec3_scale(a->excess.angular, a->inverse_inertia));
    Vec3 wanted = vec3_add_scaled(edge->carried.angular, twist, -1 / (a->inverse_inertia + b->inverse_inertia));
    Vec3 angular = capped_change(edge, edge->carried.angular, wanted, torque_limit(edge, failing));
    weld_carry(nodes, edge, (Wrench){VEC3_ZERO, angular});

    Vec3 slip = VEC3_ZERO;
    float give = 0;
    for (int end = 0; end < 2; end++) {
        const WeldNode *node = end ? b : a;
        Vec3 swing = vec3_scale(vec3_cross(node->excess.angular, edge->arms[end]), node->inverse_inertia);
        slip = vec3_add_scaled(slip, vec3_add_scaled(swing, node->excess.linear, node->inverse_mass), end ? 1 : -1);
        give += node->inverse_mass + node->inverse_inertia * vec3_length_squared(edge->arms[end]);
    }
    wanted = vec3_add_scaled(edge->carried.linear, slip, -1 / give);
    Vec3 linear = capped_change(edge, edge->carried.linear, wanted, force_limit(edge, failing));
    weld_carry(nodes, edge, (Wrench){linear, VEC3_ZERO});
}

/* Back and forth, so that neither end of the cluster is favoured. */
static void relax(const WeldNetwork *network) {
    uint32_t count = network->strained.count;
    for (int round = 0; round < YIELDING_ROUNDS; round++)
        for (uint32_t i = 0; i < count; i++)
            relax_edge(network->nodes.items, weld_edge_at(network, round % 2 ? count - 1 - i : i));
}

static float worst_overload(const WeldNetwork *network) {
    float worst = 0;
    for (uint32_t i = 0; i < network->strained.count; i++) worst = max_f(worst, weld_edge_at(network, i)->overload);
    return worst;
}

static float measure_overloads(const WeldNetwork *network) {
    for (uint32_t i = 0; i < network->strained.count; i++) {
        WeldEdge *edge = weld_edge_at(network, i);
        edge->overload = max_f(overload_of(edge->carried.linear, edge->weld->break_force),
                               overload_of(edge->carried.angular, edge->weld->break_torque));
    }
    return worst_overload(network);
}

typedef enum Sharing { SHARE_NOT, SHARE_QUICKLY, SHARE_THOROUGHLY } Sharing;

/* Finds loads that balance, and returns the worst overload. */
static float balance(WeldNetwork *network, Sharing sharing) {
    network->nodes.items[GROUND_NODE].excess = (Wrench){0};
    for (uint32_t i = 0; i < network->order.count; i++)
        weld_node_at(network, i)->excess = weld_node_at(network, i)->load;
    for (uint32_t i = 0; i < network->strained.count; i++) weld_edge_at(network, i)->carried = (Wrench){0};
    if (sharing) weld_network_share(network, sharing == SHARE_THOROUGHLY);
    network->holds_shared = sharing && measure_overloads(network) <= 0;
    route_excess(network);
    return measure_overloads(network);
}

/* Any balance within the limits shows that it holds, so the cheapest is tried first. An overload that comes only from
 * what was left unshared is no reason to break anything. */
static float find_loads(WeldNetwork *network, const WeldCluster *cluster) {
    bool loops = network->strained.count >= network->order.count + cluster->held, shared = loops && cluster->read;
    float overload = balance(network, shared ? SHARE_QUICKLY : SHARE_NOT);
    if (overload > 0 && loops && !shared) overload = balance(network, SHARE_QUICKLY);
    return overload > 0 && network->holds_shared ? balance(network, SHARE_THOROUGHLY) : overload;
}

/* Scales every weld's load alike until none is past its limit, which leaves the rest where it was applied. */
static void ease(const WeldNetwork *network, float overload) {
    for (uint32_t i = 0; i < network->strained.count; i++) {
        Wrench less = {0};
        wrench_add(&less, weld_edge_at(network, i)->carried, VEC3_ZERO, 1 / (1 + overload) - 1);
        weld_carry(network->nodes.items, weld_edge_at(network, i), less);
    }
}

/* What it carried becomes a load like any other. */
static void break_edge(const WeldNetwork *network, World *world, WeldEdge *edge) {
    Wrench *carried = &edge->carried;
    carried->linear = vec3_limit_length(carried->linear, force_limit(edge, true) * TICK_SECONDS);
    carried->angular = vec3_limit_length(carried->angular, torque_limit(edge, true) * TICK_SECONDS);
    for (int end = 0; end < 2; end++)
        wrench_add(&network->nodes.items[edge->nodes[end]].unmet, *carried, edge->arms[end], end ? 1 : -1);
    edge->broken = true;
    constraint_break(world, &edge->weld->constraint);
}

static bool break_weakest(WeldNetwork *network, World *world, const WeldCluster *cluster, float overload) {
    ease(network, overload);
    for (uint32_t i = 0; i < network->strained.count; i++) weld_edge_at(network, i)->overload = 0;
    relax(network);
    float worst = worst_overload(network), enough = min_f(CLEAR_OVERLOAD, worst / 2);
    if (worst <= 0) {
        /* The rounds have not carried the load as far as a weak weld, so the balance decides. */
        worst = find_loads(network, cluster);
        enough = 0.99f * worst;
        ease(network, worst);
    }
    for (uint32_t i = 0; i < network->strained.count; i++)
        if (weld_edge_at(network, i)->overload > enough) break_edge(network, world, weld_edge_at(network, i));
    return worst > 0;
}

static void solve_cluster(WeldNetwork *network, World *world, WeldCluster *cluster, bool may_break) {
    select_remainder(network, cluster);
    weigh_nodes(network);
    if (cluster->held)
        add_weight(network, world);
    else
        subtract_rigid_motion(network, world_part_velocity(world, weld_node_at(network, 0)->part).angular);
    for (uint32_t i = 0; i < network->order.count; i++)
        weld_node_at(network, i)->unmet = weld_node_at(network, i)->load;
    for (uint32_t pass = 0; pass < 2 || (pass < MOST_PASSES && pass * cluster->edge_count < WELD_PASSES_PER_STEP);
         pass++) {
        float overload = find_loads(network, cluster);
        if (overload <= 0 || !may_break || !break_weakest(network, world, cluster, overload)) return;
        cluster->broke = true;
        select_remainder(network, cluster);
        if (!cluster->held) subtract_rigid_motion(network, VEC3_ZERO);
    }
}

void weld_network_solve(WeldNetwork *network, World *world, bool may_break) {
    array_each(WeldCluster, cluster, &network->clusters)
        if (cluster->edge_count) solve_cluster(network, world, cluster, may_break);
    array_each(const WeldEdge, edge, &network->edges) {
        edge->weld->force = vec3_length(edge->carried.linear) / TICK_SECONDS;
        edge->weld->torque = vec3_length(edge->carried.angular) / TICK_SECONDS;
    }
}
