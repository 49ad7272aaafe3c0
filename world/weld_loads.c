/* Gathers what acted on watched clusters during a step. */
#include "world/weld_loads.h"
#include "world/weld_watch.h"

#include "world/assembly_state.h"
#include "world/weld_bearing.h"
#include "world/weld_pieces.h"

WeldLoads *weld_loads_create(void) { return memory_new(1, sizeof(WeldLoads)); }

void weld_loads_free(World *world) {
    WeldLoads *loads = world->weld_loads;
    if (!loads) return;
    array_free(&loads->reviews);
    array_free(&loads->bearing);
    array_free(&loads->blows);
    array_free(&loads->lasting);
    weld_carriers_free(&loads->carriers);
    weld_network_free(&loads->network);
    memory_free(loads);
}

static void include(World *world, InstanceId id) {
    Part *part = world_part(world, id);
    if (part) weld_network_add(&world->weld_loads->network, world, part);
}

static Wrench scaled(Vec3 linear, Vec3 angular, float factor) {
    return (Wrench){vec3_scale(linear, factor), vec3_scale(angular, factor)};
}

static void gather_contacts(World *world, WeldLoads *loads) {
    uint32_t pushes = loads->blows.count;
    PhysEvents events = phys_world_events(world->physics);
    for (const PhysLoad *load = events.loads; load && load < events.loads + events.load_count; load++) {
        InstanceId ids[2] = {instance_id_unpack(load->a), instance_id_unpack(load->b)};
        for (int side = 0; side < 2; side++) {
            const Part *part = world_part(world, ids[side]);
            if (!part || !part->reports_loads) continue;
            Wrench wrench = scaled(load->impulse, load->angular_impulse, side ? 1 : -1);
            array_push(&loads->blows, (Blow){ids[side], ids[!side], load->points[side], wrench,
                                             vec3_scale(load->normal, side ? 1 : -1)});
        }
    }
    weld_bearing_even_out(world, &loads->blows, pushes);
    array_each(Blow, blow, &loads->blows) include(world, blow->part);
    for (uint32_t i = 0; i < events.move_count; i++) include(world, instance_id_unpack(events.moves[i].body));
}

static bool rests_asleep(const World *world, const Blow *blow) {
    const Part *other = world_part(world, blow->other);
    return other && part_is_loose(other) && world_part_sleeping(world, other);
}

/* A sleeper reports no load but still weighs. Where any other load has ended, the cluster is worked out once more. */
static void keep_sleepers(World *world, WeldLoads *loads) {
    Map fresh = {0};
    array_each(Blow, blow, &loads->blows)
        if (rests_asleep(world, blow)) map_put(&fresh, blow->other.index, 0);
    uint32_t kept = 0;
    array_each(Blow, blow, &loads->lasting) {
        if (rests_asleep(world, blow) && map_get(&fresh, blow->other.index) == NO_INDEX)
            loads->lasting.items[kept++] = *blow;
        else
            include(world, blow->part);
    }
    loads->lasting.count = kept;
    map_free(&fresh);
}

static void gather_joints(World *world, WeldLoads *loads) {
    uint32_t kept = 0;
    array_each(InstanceId, id, &loads->bearing) {
        Constraint *constraint = (Constraint *)world_instance(world, *id);
        if (!constraint) continue;
        constraint->bearing = bears_on_welds(constraint);
        if (!constraint->bearing) continue;
        loads->bearing.items[kept++] = *id;
        Part *const *ends = constraint->ends;
        if (world_part_sleeping(world, ends[0]) && (!ends[1] || world_part_sleeping(world, ends[1]))) continue;
        for (int end = 0; end < 2 && ends[end]; end++) weld_network_add(&loads->network, world, ends[end]);
    }
    loads->bearing.count = kept;
}

static void load_joints(const World *world, WeldLoads *loads) {
    array_each(InstanceId, id, &loads->bearing) {
        const Jointed *jointed = (const Jointed *)world_instance(world, *id);
        const Constraint *constraint = &jointed->pivoted.constraint;
        bool mover = constraint_kind(constraint)->mover;
        const Part *a = constraint->ends[0], *b = constraint->ends[!mover];
        if (!a->visited && !b->visited) continue;
        PhysJointState state = jointed_state(world, &constraint->instance);
        Vec3 point = pose_apply(assembly_part_pose(world, b), jointed->frames[1].position);
        weld_network_load(&loads->network, b, point, scaled(state.force, state.torque, TICK_SECONDS));
        if (!mover) weld_network_load(&loads->network, a, point, scaled(state.force, state.torque, -TICK_SECONDS));
    }
}

static void load_blows(const World *world, WeldNetwork *network, const BlowArray *blows) {
    array_each(const Blow, blow, blows)
        weld_network_load(network, world_part(world, blow->part), blow->point, blow->wrench);
}

static void work_out(World *world, WeldLoads *loads) {
    array_each(InstanceId, id, &loads->reviews) include(world, *id);
    loads->reviews.count = 0;
    bool pushed = loads->blows.count > 0;
    gather_contacts(world, loads);
    keep_sleepers(world, loads);
    gather_joints(world, loads);
    weld_carriers_step(&loads->carriers, world, &loads->network);
    if (!loads->network.clusters.count) return;
    load_blows(world, &loads->network, &loads->blows);
    load_blows(world, &loads->network, &loads->lasting);
    load_joints(world, loads);
    weld_carriers_load(&loads->carriers, &loads->network);
    uint32_t broken = world->broken.count;
    weld_network_solve(&loads->network, world, true);
    weld_network_release_parts(&loads->network);
    if (world->broken.count > broken) weld_pieces_release(world, &loads->network, pushed);
    array_each(Blow, blow, &loads->blows) {
        const Part *part = world_part(world, blow->part);
        if (part && !part_is_loose(part)) array_push(&loads->lasting, *blow);
    }
    weld_network_clear(&loads->network);
}

void weld_loads_step(World *world) {
    WeldLoads *loads = world->weld_loads;
    if (loads->watched) {
        work_out(world, loads);
    } else {
        loads->reviews.count = loads->lasting.count = 0;
        weld_carriers_free(&loads->carriers);
    }
    loads->blows.count = 0;
    world_flush(world);
}

const Weld *weld_loads_read(const World *world, const Weld *weld) {
    /* Only scripts read a weld's load, and do so at the same point of every run. */
    World *edited = (World *)world;
    Weld *own = (Weld *)weld;
    Part *const *ends = weld->constraint.ends;
    bool first = !weld->read;
    own->read = true;
    if (!ends[0] || (ends[0]->anchored && ends[1]->anchored)) {
        own->force = own->torque = 0;
    } else if (first && !ends[ends[0]->anchored]->reports_loads) {
        Part *part = ends[ends[0]->anchored];
        assemblies_unsettle(edited, part);
        world_flush(edited);
        WeldNetwork *network = &edited->weld_loads->network;
        weld_network_add(network, edited, part);
        weld_network_solve(network, edited, false);
        weld_network_release_parts(network);
        weld_network_clear(network);
    }
    return weld;
}
