#include "server/game/rewind.h"

#include "base/prefetch.h"
#include "base/rotation.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/classes/containers.h"
#include "world/rig/rigs.h"

static Trail *trail_of(const Rewind *rewind, InstanceId id) {
    uint32_t place = id.index < rewind->places.count ? rewind->places.items[id.index] : 0;
    return place && place <= rewind->trails.count && instance_id_equal(rewind->trails.items[place - 1].id, id)
               ? &rewind->trails.items[place - 1]
               : NULL;
}

/* It has been at `pose` for as long as anyone can ask. */
static Trail *begin_trail(Rewind *rewind, const World *world, InstanceId id, Pose pose, uint8_t jumps) {
    if (!rewind->vacant.count) {
        array_push(&rewind->vacant, rewind->trails.count);
        array_resize(&rewind->trails, rewind->trails.count + 1);
    }
    uint32_t place = array_pop(&rewind->vacant);
    rewind->trails.items[place] = (Trail){id, 0, world->tick, {pose, jumps}};
    while (rewind->places.count <= id.index) array_push(&rewind->places, 0);
    rewind->places.items[id.index] = place + 1;
    return &rewind->trails.items[place];
}

/* Of a tick that has been recorded, or else of the last that has. */
static TrailPoint point_at(const Rewind *rewind, const Trail *trail, uint64_t tick) {
    if (tick > rewind->tick) tick = rewind->tick;
    return tick < trail->first_tick ? trail->before
                                    : rewind->points[tick % REWIND_TICKS].items[trail - rewind->trails.items];
}

/* Only limbs depend on which way it faces. */
static Pose pose_of(const Character *character) {
    return (Pose){character->state.position,
                  character->settings.rigged ? mover_orientation(&character->state) : QUAT_IDENTITY};
}

/* False once it is of no more use. */
static bool extend(const Trail *trail, const World *world, TrailPoint *point) {
    const Instance *instance = world_instance(world, trail->id);
    if (!instance || !instance->active) return false;
    if (instance->class == &character_class) {
        *point = (TrailPoint){pose_of((const Character *)instance), ((const Character *)instance)->jumps};
        return true;
    }
    const Part *part = (const Part *)instance;
    *point = (TrailPoint){world_flatten_pose(world, world_part_pose(world, part)), part->jumps};
    return world->tick - trail->moved_tick < REWIND_TICKS &&
           (world_part_root(world, part) == part || part_is_driven(part));
}

static void prefetch_parts(const Rewind *rewind, const World *world) {
    array_each(const Trail, trail, &rewind->trails) {
        const Part *part = world_part(world, trail->id);
        if (part && part->assembly) preload_bytes(part->assembly, 1);
    }
}

/* They move within their assemblies, so each has a trail of its own. What a character holds is not put back. */
static void follow_driven(Rewind *rewind, const World *world) {
    array_each(const InstanceId, id, &world->rigs->driven) {
        const Part *part = world_part(world, *id);
        if (!part || !part_is_driven(part) || world_part_root(world, part)->is_character) continue;
        Trail *trail = trail_of(rewind, *id);
        if (!trail)
            trail =
                begin_trail(rewind, world, *id, world_flatten_pose(world, world_part_pose(world, part)), part->jumps);
        trail->moved_tick = world->tick;
    }
}

void rewind_record(Rewind *rewind, const World *world) {
    prefetch_parts(rewind, world);
    PhysEvents events = phys_world_events(world->physics);
    for (uint32_t i = 0; i < events.move_count; i++) {
        InstanceId id = instance_id_unpack(events.moves[i].body);
        Trail *trail = trail_of(rewind, id);
        const Part *root = trail ? NULL : world_part(world, id);
        if (root && root->body.generation)
            trail = begin_trail(rewind, world, id, phys_body_previous_pose(world->physics, root->body), root->jumps);
        if (trail) trail->moved_tick = world->tick;
    }
    array_each(Character *, member, &world->crowd->members)
        if (!trail_of(rewind, (*member)->settings.instance.id))
            begin_trail(rewind, world, (*member)->settings.instance.id, pose_of(*member), (*member)->jumps);
    follow_driven(rewind, world);
    rewind->tick = world->tick;
    array_resize(&rewind->points[world->tick % REWIND_TICKS], rewind->trails.count);
    TrailPoint *points = rewind->points[world->tick % REWIND_TICKS].items;
    for (uint32_t place = 0; place < rewind->trails.count; place++) {
        Trail *trail = &rewind->trails.items[place];
        if (!trail->id.generation || extend(trail, world, &points[place])) continue;
        trail->id = NO_INSTANCE;
        array_push(&rewind->vacant, place);
    }
    /* Once all is still, a tick costs nothing again. */
    if (rewind->vacant.count == rewind->trails.count) rewind->vacant.count = rewind->trails.count = 0;
}

static Pose pose_at(const Rewind *rewind, const Trail *trail, double tick) {
    uint64_t whole = (uint64_t)tick;
    TrailPoint from = point_at(rewind, trail, whole), to = point_at(rewind, trail, whole + 1);
    float share = (float)(tick - (double)whole);
    Pose a = from.pose, b = to.pose;
    if (share == 0 || from.jumps != to.jumps) return a;
    return (Pose){vec3_lerp(a.position, b.position, share), quat_equal(a.orientation, b.orientation)
                                                                ? a.orientation
                                                                : quat_slerp(a.orientation, b.orientation, share)};
}

bool rewind_part(const Rewind *rewind, const World *world, const Part *part, double tick, Pose *pose) {
    const Part *root = trail_of(rewind, part->instance.id) ? part : world_part_root(world, part);
    const Trail *trail = trail_of(rewind, root->instance.id);
    double now = (double)world->tick;
    if (!trail) return false;
    tick = fmax(tick, fmax(0, now - TICKS_PER_SECOND));
    Pose then = world_flatten_pose(world, world_part_pose(world, root));
    if (tick < now) {
        tick = fmin(tick, now - 1);
        if (point_at(rewind, trail, (uint64_t)tick).jumps != root->jumps) return false;
        then = pose_at(rewind, trail, tick);
    }
    *pose = root == part ? then : world_flatten_pose(world, pose_mul(then, world_part_offset(world, part)));
    return true;
}

static bool is_rewound(void *context, uint64_t user) {
    const Rewind *rewind = context;
    const Part *part = world_part(rewind->world, instance_id_unpack(user));
    return part &&
           (trail_of(rewind, part->instance.id) || trail_of(rewind, world_part_root(rewind->world, part)->instance.id));
}

static void place_assembly(Rewind *rewind, const World *world, const Part *root, Pose then) {
    Pose now = world_flatten_pose(world, world_part_pose(world, root));
    for (const Part *part = root; part; part = part_is_driven(root) ? NULL : world_part_next(root, part)) {
        if (part != root && part_is_driven(part) && trail_of(rewind, part->instance.id)) continue;
        PhysPlaced placed = phys_collider_placed(world->physics, part->collider);
        placed.pose = pose_mul(then, pose_within(now, world_flatten_pose(world, world_part_pose(world, part))));
        array_push(&rewind->past, placed);
    }
}

void rewind_query(Rewind *rewind, World *world, double tick, InstanceId viewer, QueryOptions *options) {
    double now = (double)world->tick;
    if (tick <= 0 || tick >= now) return;
    tick = fmax(tick, now - world_workspace(world)->max_rewind * TICKS_PER_SECOND);
    world_flush(world);
    crowd_refresh(world);
    rewind->world = world;
    rewind->past.count = 0;
    array_each(const PhysPlaced, placed, &world->crowd->shapes) {
        InstanceId id = instance_id_unpack(placed->user);
        const Trail *trail = instance_id_equal(id, viewer) ? NULL : trail_of(rewind, id);
        array_push(&rewind->past, *placed);
        if (trail) array_last(&rewind->past).pose = pose_at(rewind, trail, tick);
    }
    array_each(const Trail, trail, &rewind->trails) {
        const Part *root = world_part(world, trail->id);
        if (root && root->instance.active && (world_part_root(world, root) == root || part_is_driven(root)))
            place_assembly(rewind, world, root, pose_at(rewind, trail, tick));
    }
    options->tick = tick;
    options->stand_ins = (PhysStandIns){rewind->past.items, rewind->past.count, is_rewound, rewind};
}

void rewind_free(Rewind *rewind) {
    for (int i = 0; i < REWIND_TICKS; i++) array_free(&rewind->points[i]);
    array_free(&rewind->vacant);
    array_free(&rewind->trails);
    array_free(&rewind->places);
    array_free(&rewind->past);
}
