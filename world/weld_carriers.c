/* A part that moves for one step alone was put somewhere, as a script puts a building, and that loads no weld. So the
 * start of a motion is felt in its second step. */
#include "world/weld_carriers.h"

#include "world/assembly_state.h"

static bool is_moving(PhysVelocity v) { return !vec3_is_zero(v.linear) || !vec3_is_zero(v.angular); }

static bool include_members(WeldNetwork *network, World *world, const Part *root) {
    bool watched = false;
    for (Part *part = world_part_next(root, root); part; part = world_part_next(root, part)) {
        weld_network_add(network, world, part);
        watched |= part->reports_loads;
    }
    return watched;
}

static Motion motion_of(const World *world, const Part *root) {
    Pose pose = assembly_part_pose(world, root);
    if (world_part_sleeping(world, root)) return (Motion){pose};
    return (Motion){pose, phys_body_velocity(world->physics, root->body, pose.position)};
}

/* Returns whether it is still worth following. */
static bool advance(Carrier *carrier, const World *world, const Part *root) {
    Motion now = motion_of(world, root);
    bool moves = is_moving(now.velocity), jumped = carrier->jumps != root->jumps;
    carrier->jumps = root->jumps;
    if (!carrier->steps || (carrier->steps == 1 && !moves)) return false;
    /* A teleport leaves it with no velocity for a step, and is neither a stop nor a start. */
    if (jumped) now = carrier->now;
    carrier->before = carrier->now;
    carrier->now = now;
    /* With mean velocities v₁ and v₂, the change counts as (v₁ + v₂) / 2. That is right for a sudden start, where v₂ =
     * v₁, and for steady acceleration, where v₂ = 3·v₁. */
    if (carrier->steps == 1 && !jumped) {
        PhysVelocity first = carrier->before.velocity;
        carrier->before.velocity = (PhysVelocity){vec3_scale(vec3_sub(now.velocity.linear, first.linear), 0.5f),
                                                  vec3_scale(vec3_sub(now.velocity.angular, first.angular), 0.5f)};
    }
    if (!jumped) carrier->steps = moves ? 2 : 0;
    return true;
}

static void keep(Carriers *carriers, Carrier carrier) {
    map_put(&carriers->by_root, carrier.root.index, carriers->all.count);
    array_push(&carriers->all, carrier);
}

void weld_carriers_step(Carriers *carriers, World *world, WeldNetwork *network) {
    uint32_t count = carriers->all.count;
    carriers->all.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Carrier carrier = carriers->all.items[i];
        map_remove(&carriers->by_root, carrier.root.index);
        const Part *root = world_part(world, carrier.root);
        bool carries = root && root->anchored && root->assembly && root->assembly->root == root;
        /* Those that have stopped are worked out once more, at rest. */
        if (carries && include_members(network, world, root) && advance(&carrier, world, root)) keep(carriers, carrier);
    }
    PhysEvents events = phys_world_events(world->physics);
    for (uint32_t i = 0; i < events.move_count; i++) {
        const Part *root = world_part(world, instance_id_unpack(events.moves[i].body));
        if (!root || !root->anchored || map_get(&carriers->by_root, root->instance.id.index) != NO_INDEX) continue;
        Motion now = motion_of(world, root);
        if (is_moving(now.velocity) && include_members(network, world, root))
            keep(carriers, (Carrier){root->instance.id, now, now, root->jumps, 1});
    }
}

/* `arm` is in the carrier's own axes. */
static Vec3 velocity_at(const Motion *motion, Vec3 arm) {
    return phys_velocity_at(motion->velocity, quat_rotate(motion->pose.orientation, arm));
}

void weld_carriers_load(const Carriers *carriers, WeldNetwork *network) {
    if (!carriers->all.count) return;
    array_each(WeldNode, node, &network->nodes) {
        const Part *root = node->part && node->part->assembly ? node->part->assembly->root : NULL;
        uint32_t index = root ? map_get(&carriers->by_root, root->instance.id.index) : NO_INDEX;
        if (index == NO_INDEX) continue;
        const Motion *before = &carriers->all.items[index].before, *now = &carriers->all.items[index].now;
        Vec3 arm = pose_unapply(now->pose, node->mass.center);
        Wrench needed = {vec3_scale(vec3_sub(velocity_at(now, arm), velocity_at(before, arm)), node->mass.mass),
                         mat3_apply(node->mass.inertia, vec3_sub(now->velocity.angular, before->velocity.angular))};
        wrench_add(&node->unmet, needed, VEC3_ZERO, -1);
    }
}

void weld_carriers_free(Carriers *carriers) {
    array_free(&carriers->all);
    map_free(&carriers->by_root);
    *carriers = (Carriers){0};
}
