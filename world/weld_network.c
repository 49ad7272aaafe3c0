#include "world/weld_network.h"

#include "world/assembly_state.h"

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
    Part *const *ends = weld->constraint.ends;
    WeldEdge edge = {weld, .lever = 0.5f * min_f(vec3_length(ends[0]->size), vec3_length(ends[1]->size))};
    Vec3 point = weld_point(world, weld);
    for (int end = 0; end < 2; end++) {
        const Part *part = ends[end];
        WeldNode *node = &network->nodes.items[edge.nodes[end] = part->anchored ? GROUND_NODE : part->node];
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
        array_push(&network->nodes, (WeldNode){*found, mass, .first_edge = NO_INDEX});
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

void weld_network_load(WeldNetwork *network, const Part *part, Vec3 point, Wrench wrench) {
    if (!part || !part->visited) return;
    WeldNode *node = &network->nodes.items[part->node];
    wrench_add(&node->unmet, wrench, vec3_sub(point, node->mass.center), 1);
}

void weld_network_clear(WeldNetwork *network) {
    network->nodes.count = network->edges.count = network->clusters.count = 0;
}

void weld_network_free(WeldNetwork *network) {
    array_free(&network->nodes);
    array_free(&network->edges);
    array_free(&network->clusters);
    array_free(&network->order);
    arena_free(&network->scratch);
    array_free(&network->strained);
}
