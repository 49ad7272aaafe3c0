/* Without loops of welds, statics gives each weld's load exactly: it is all that hangs beyond it. With loops, rounds
 * of sequential impulses first share the load out, and statics then routes what is left. If a weld is then past its
 * limit, further rounds with every weld capped show which give way. A capped weld passes on no more than its cap, which
 * keeps the damage of a hard blow local. */
#include "world/weld_network.h"

#include "world/assembly_state.h"
#include "world/classes/containers.h"

enum { GROUND = 0, SHARING_ROUNDS = 24, YIELDING_ROUNDS = 32 };

/* A capped weld that is still asked for this much more breaks. Of milder cases, the worst go first. */
#define CLEAR_OVERLOAD 0.25f
/* Massless parts get this share of their cluster's mean, to pass loads on. */
#define LEAST_MASS_SHARE 0.02f

/* The middle of where two parts' boxes meet, or of the gap between them. */
static Vec3 weld_point(const World *world, const Weld *weld) {
    Part *const *ends = weld->constraint.ends;
    bool second_larger = vec3_length_squared(ends[1]->size) > vec3_length_squared(ends[0]->size);
    const Part *large = ends[second_larger], *small = ends[!second_larger];
    Pose frame = assembly_part_pose(world, large);
    PhysShape box = {PHYS_BOX, part_shape(small).half};
    Aabb other = phys_shape_bounds(&box, pose_within(frame, assembly_part_pose(world, small)));
    Vec3 half = part_shape(large).half;
    Aabb shared = {vec3_max(other.min, vec3_neg(half)), vec3_min(other.max, half)};
    return world_flatten(world, pose_apply(frame, aabb_center(shared)));
}

static void add_edge(WeldNetwork *network, const World *world, Weld *weld) {
    WeldEdge edge = {weld};
    Vec3 point = weld_point(world, weld);
    for (int end = 0; end < 2; end++) {
        const Part *part = weld->constraint.ends[end];
        WeldNode *node = &network->nodes.items[edge.nodes[end] = part->anchored ? GROUND : part->node];
        if (part->anchored) continue;
        edge.arms[end] = vec3_sub(point, node->mass.center);
        edge.next[end] = node->first_edge;
        node->first_edge = network->edges.count;
    }
    array_push(&network->edges, edge);
    array_last(&network->clusters).read |= weld->read;
}

void weld_network_add(WeldNetwork *network, World *world, Part *part) {
    if (part->visited || part->anchored || !part->reports_loads) return;
    if (!network->nodes.count) array_push(&network->nodes, (WeldNode){0});
    Assemblies *all = world->assemblies;
    cluster_find(all, part);
    array_push(&network->clusters, (WeldCluster){network->nodes.count, all->found.count, network->edges.count,
                                                 .held = all->anchors.count > 0});
    array_each(Part *, found, &all->found) {
        (*found)->node = network->nodes.count;
        PhysMass mass = part_mass_at(world, *found, assembly_part_pose(world, *found));
        array_push(&network->nodes, (WeldNode){*found, mass, .first_edge = NO_INDEX, .way_out = NO_INDEX});
    }
    array_each(Part *, found, &all->found) {
        for (const ConstraintLink *link = (*found)->links; link; link = link->next) {
            const Part *other = link_welded_part(link);
            if (other && (other->anchored || other->node > (*found)->node))
                add_edge(network, world, (Weld *)link->constraint);
        }
    }
    array_last(&network->clusters).edge_count = network->edges.count - array_last(&network->clusters).first_edge;
}

void weld_network_release_parts(WeldNetwork *network) {
    array_each(WeldNode, node, &network->nodes)
        if (node->part) node->part->visited = false;
}

static void add_at(Wrench *sum, Wrench wrench, Vec3 arm, float sign) {
    sum->linear = vec3_add_scaled(sum->linear, wrench.linear, sign);
    sum->angular = vec3_add_scaled(sum->angular, vec3_add(wrench.angular, vec3_cross(arm, wrench.linear)), sign);
}

void weld_network_load(WeldNetwork *network, const Part *part, Vec3 point, Wrench wrench) {
    if (!part || !part->visited) return;
    WeldNode *node = &network->nodes.items[part->node];
    add_at(&node->load, wrench, vec3_sub(point, node->mass.center), 1);
}

/* One cluster of a network. */
typedef struct Frame {
    WeldNetwork *network;
    WeldNode *nodes, *nodes_end;
    WeldEdge *edges, *edges_end;
    bool held;
} Frame;

static void add_weight(const Frame *frame, const World *world) {
    Vec3 fall = vec3_scale(world_flatten(world, world_workspace(world)->gravity), TICK_SECONDS);
    for (WeldNode *node = frame->nodes; node < frame->nodes_end; node++) {
        float mass = node->mass.mass * part_rare(node->part)->gravity_scale;
        node->load.linear = vec3_add_scaled(node->load.linear, fall, mass);
    }
}

/* A loose cluster gives way as a whole. What each part needs to follow that, or to stay in its orbit, is no load. */
static void subtract_rigid_motion(const Frame *frame, const World *world) {
    PhysMass total = {0};
    for (WeldNode *node = frame->nodes; node < frame->nodes_end; node++) total = mass_sum(total, node->mass);
    Wrench sum = {0};
    for (WeldNode *node = frame->nodes; node < frame->nodes_end; node++)
        add_at(&sum, node->load, vec3_sub(node->mass.center, total.center), 1);
    Vec3 spin = world_part_velocity(world, frame->nodes->part).angular, turn = vec3_scale(spin, TICK_SECONDS);
    Vec3 gain = vec3_scale(sum.linear, 1 / total.mass);
    Vec3 spin_gain = mass_spin(&total, vec3_sub(sum.angular, vec3_cross(turn, mat3_apply(total.inertia, spin))));
    for (WeldNode *node = frame->nodes; node < frame->nodes_end; node++) {
        Vec3 arm = vec3_sub(node->mass.center, total.center);
        Vec3 change = vec3_add(vec3_add(gain, vec3_cross(spin_gain, arm)), vec3_cross(turn, vec3_cross(spin, arm)));
        Mat3 inertia = node->mass.inertia;
        Vec3 angular = vec3_add(mat3_apply(inertia, spin_gain), vec3_cross(turn, mat3_apply(inertia, spin)));
        add_at(&node->load, (Wrench){vec3_scale(change, node->mass.mass), angular}, VEC3_ZERO, -1);
    }
}

/* The rounds treat each part as a ball, which changes how a load is shared but not its sum. */
static void weigh_nodes(const Frame *frame) {
    float total = 0;
    for (WeldNode *node = frame->nodes; node < frame->nodes_end; node++) total += node->mass.mass;
    float least = max_f(LEAST_MASS_SHARE * total / (float)(frame->nodes_end - frame->nodes), 1e-9f);
    for (WeldNode *node = frame->nodes; node < frame->nodes_end; node++) {
        node->inverse_mass = 1 / max_f(node->mass.mass, least);
        node->inverse_inertia = 12 * node->inverse_mass / vec3_length_squared(node->part->size);
    }
}

static void carry(WeldNode *nodes, WeldEdge *edge, Wrench more) {
    add_at(&edge->carried, more, VEC3_ZERO, 1);
    add_at(&nodes[edge->nodes[0]].excess, more, edge->arms[0], -1);
    add_at(&nodes[edge->nodes[1]].excess, more, edge->arms[1], 1);
}

/* Breadth first from the ground. */
static void find_ways_out(const Frame *frame) {
    WeldNetwork *network = frame->network;
    WeldNode *nodes = network->nodes.items;
    uint32_t start = frame->held ? GROUND : (uint32_t)(frame->nodes - nodes);
    network->order.count = 0;
    if (!frame->held) array_push(&network->order, start);
    for (const WeldEdge *edge = frame->edges; edge < frame->edges_end; edge++) {
        uint32_t held = edge->nodes[edge->nodes[0] == GROUND];
        if ((edge->nodes[0] != GROUND && edge->nodes[1] != GROUND) || nodes[held].way_out != NO_INDEX) continue;
        nodes[held].way_out = (uint32_t)(edge - network->edges.items);
        array_push(&network->order, held);
    }
    for (uint32_t i = 0; i < network->order.count; i++) {
        uint32_t at = network->order.items[i];
        for (uint32_t index = nodes[at].first_edge; index != NO_INDEX;) {
            const WeldEdge *edge = &network->edges.items[index];
            uint32_t other = edge->nodes[edge->nodes[0] == at];
            if (other != start && nodes[other].way_out == NO_INDEX) {
                nodes[other].way_out = index;
                array_push(&network->order, other);
            }
            index = edge->next[edge->nodes[1] == at];
        }
    }
}

static void route_excess(const Frame *frame) {
    WeldNetwork *network = frame->network;
    for (uint32_t i = network->order.count; i-- > 0;) {
        const WeldNode *node = &network->nodes.items[network->order.items[i]];
        if (node->way_out == NO_INDEX) continue;
        WeldEdge *edge = &network->edges.items[node->way_out];
        bool second = edge->nodes[1] == network->order.items[i];
        Wrench more = {0};
        add_at(&more, node->excess, vec3_neg(edge->arms[second]), second ? -1 : 1);
        carry(network->nodes.items, edge, more);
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

static void relax_edge(WeldNode *nodes, WeldEdge *edge, bool capped) {
    const WeldNode *a = &nodes[edge->nodes[0]], *b = &nodes[edge->nodes[1]];
    edge->overload = 0;
    Vec3 twist =
        vec3_sub(vec3_scale(b->excess.angular, b->inverse_inertia), vec3_scale(a->excess.angular, a->inverse_inertia));
    Vec3 wanted = vec3_add_scaled(edge->carried.angular, twist, -1 / (a->inverse_inertia + b->inverse_inertia));
    Vec3 angular = capped_change(edge, edge->carried.angular, wanted, capped ? edge->weld->break_torque : 0);
    carry(nodes, edge, (Wrench){VEC3_ZERO, angular});

    Vec3 slip = VEC3_ZERO;
    float give = 0;
    for (int end = 0; end < 2; end++) {
        const WeldNode *node = end ? b : a;
        Vec3 swing = vec3_scale(vec3_cross(node->excess.angular, edge->arms[end]), node->inverse_inertia);
        slip = vec3_add_scaled(slip, vec3_add_scaled(swing, node->excess.linear, node->inverse_mass), end ? 1 : -1);
        give += node->inverse_mass + node->inverse_inertia * vec3_length_squared(edge->arms[end]);
    }
    wanted = vec3_add_scaled(edge->carried.linear, slip, -1 / give);
    Vec3 linear = capped_change(edge, edge->carried.linear, wanted, capped ? edge->weld->break_force : 0);
    carry(nodes, edge, (Wrench){linear, VEC3_ZERO});
}

/* Back and forth, so that neither end of the cluster is favoured. */
static void relax(const Frame *frame, int rounds, bool capped) {
    ptrdiff_t count = frame->edges_end - frame->edges;
    for (int round = 0; round < rounds; round++)
        for (ptrdiff_t i = 0; i < count; i++)
            relax_edge(frame->network->nodes.items, &frame->edges[round % 2 ? count - 1 - i : i], capped);
}

/* Finds loads that balance, and returns whether one of them is past its weld's limit. */
static bool balance(const Frame *frame, int rounds) {
    frame->network->nodes.items[GROUND].excess = (Wrench){0};
    for (WeldNode *node = frame->nodes; node < frame->nodes_end; node++) node->excess = node->load;
    for (WeldEdge *edge = frame->edges; edge < frame->edges_end; edge++) edge->carried = (Wrench){0};
    relax(frame, rounds, false);
    route_excess(frame);
    for (const WeldEdge *edge = frame->edges; edge < frame->edges_end; edge++)
        if (overload_of(edge->carried.linear, edge->weld->break_force) > 0 ||
            overload_of(edge->carried.angular, edge->weld->break_torque) > 0)
            return true;
    return false;
}

static void cut_to_limits(const Frame *frame) {
    for (WeldEdge *edge = frame->edges; edge < frame->edges_end; edge++) {
        Wrench all = edge->carried;
        carry(frame->network->nodes.items, edge,
              (Wrench){capped_change(edge, all.linear, all.linear, edge->weld->break_force),
                       capped_change(edge, all.angular, all.angular, edge->weld->break_torque)});
    }
}

static bool break_weakest(const Frame *frame, World *world) {
    cut_to_limits(frame);
    relax(frame, YIELDING_ROUNDS, true);
    float worst = 0;
    for (const WeldEdge *edge = frame->edges; edge < frame->edges_end; edge++) worst = max_f(worst, edge->overload);
    for (const WeldEdge *edge = frame->edges; edge < frame->edges_end; edge++)
        if (edge->overload > min_f(CLEAR_OVERLOAD, worst / 2)) constraint_break(world, &edge->weld->constraint);
    return worst > 0;
}

void weld_network_solve(WeldNetwork *network, World *world, bool may_break) {
    array_each(WeldCluster, cluster, &network->clusters) {
        if (!cluster->edge_count) continue;
        WeldNode *nodes = &network->nodes.items[cluster->first_node];
        WeldEdge *edges = &network->edges.items[cluster->first_edge];
        Frame frame = {network, nodes, nodes + cluster->node_count, edges, edges + cluster->edge_count, cluster->held};
        (cluster->held ? add_weight : subtract_rigid_motion)(&frame, world);
        weigh_nodes(&frame);
        find_ways_out(&frame);
        bool loops = cluster->edge_count >= cluster->node_count + cluster->held;
        /* Any balance within the limits shows that the cluster holds, so the cheapest is tried first. */
        bool overloaded = (loops && cluster->read) || balance(&frame, 0);
        if (overloaded && loops) overloaded = balance(&frame, SHARING_ROUNDS);
        cluster->broke = overloaded && may_break && break_weakest(&frame, world);
        for (const WeldEdge *edge = frame.edges; edge < frame.edges_end; edge++) {
            edge->weld->force = vec3_length(edge->carried.linear) / TICK_SECONDS;
            edge->weld->torque = vec3_length(edge->carried.angular) / TICK_SECONDS;
        }
    }
}

void weld_network_clear(WeldNetwork *network) {
    network->nodes.count = network->edges.count = network->clusters.count = 0;
}

void weld_network_free(WeldNetwork *network) {
    array_free(&network->nodes);
    array_free(&network->edges);
    array_free(&network->clusters);
    array_free(&network->order);
}
