#include "server/game/rewind.h"

#include "base/prefetch.h"
#include "base/rotation.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/classes/containers.h"
#include "world/rig/rigs.h"

static Trail *trail_of(const Rewind *rewind, InstanceId id) {
    uint32_t place = id.index < rewind->places.count ? rewind->places.items[id.index] : 0;
    return place && instance_id_equal(rewind->trails.items[place - 1]->id, id) ? rewind->trails.items[place - 1] : NULL;
}

/* It has been at `pose` for as long as anyone can ask. */
static Trail *begin_trail(Rewind *rewind, InstanceId id, Pose pose, uint8_t jumps) {
    Trail *trail = memory_new(1, sizeof *trail);
    trail->id = id;
    for (int i = 0; i < REWIND_TICKS; i++) trail->poses[i] = pose, trail->jumps[i] = jumps;
    array_push(&rewind->trails, trail);
    while (rewind->places.count <= id.index) array_push(&rewind->places, 0);
    rewind->places.items[id.index] = rewind->trails.count;
    return trail;
}

/* Only limbs depend on which way it faces. */
static Pose pose_of(const Character *character) {
    return (Pose){character->state.position,
                  character->settings.rigged ? mover_orientation(&character->state) : QUAT_IDENTITY};
}

/* False once it is of no more use. */
static bool extend(Trail *trail, const World *world) {
    const Instance *instance = world_instance(world, trail->id);
    uint32_t now = world->tick % REWIND_TICKS;
    if (!instance || !instance->active) return false;
    if (instance->class == &character_class) {
        trail->poses[now] = pose_of((const Character *)instance);
        trail->jumps[now] = ((const Character *)instance)->jumps;
        return true;
    }
    const Part *part = (const Part *)instance;
    trail->poses[now] = world_flatten_pose(world, world_part_pose(world, part));
    trail->jumps[now] = part->jumps;
    return world->tick - trail->moved_tick < REWIND_TICKS &&
           (world_part_root(world, part) == part || part_is_driven(part));
}

static void prefetch_trails(const Rewind *rewind, const World *world) {
    array_each(Trail *, trail, &rewind->trails) {
        preload_bytes(&(*trail)->id, 1);
        preload_bytes(&(*trail)->poses[world->tick % REWIND_TICKS], sizeof(Pose));
        preload_bytes(&(*trail)->jumps[world->tick % REWIND_TICKS], 1);
    }
    array_each(Trail *, trail, &rewind->trails) {
        const Part *part = world_part(world, (*trail)->id);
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
            trail = begin_trail(rewind, *id, world_flatten_pose(world, world_part_pose(world, part)), part->jumps);
        trail->moved_tick = world->tick;
    }
}

void rewind_record(Rewind *rewind, const World *world) {
    prefetch_trails(rewind, world);
    PhysEvents events = phys_world_events(world->physics);
    for (uint32_t i = 0; i < events.move_count; i++) {
        InstanceId id = instance_id_unpack(events.moves[i].body);
        Trail *trail = trail_of(rewind, id);
        const Part *root = trail ? NULL : world_part(world, id);
        if (root && root->body.generation)
            trail = begin_trail(rewind, id, phys_body_previous_pose(world->physics, root->body), root->jumps);
        if (trail) trail->moved_tick = world->tick;
    }
    array_each(Character *, member, &world->crowd->members)
        if (!trail_of(rewind, (*member)->settings.instance.id))
            begin_trail(rewind, (*member)->settings.instance.id, pose_of(*member), (*member)->jumps);
    follow_driven(rewind, world);
    uint32_t kept = 0;
    array_each(Trail *, trail, &rewind->trails) {
        uint32_t *place = &rewind->places.items[(*trail)->id.index];
        if (extend(*trail, world)) {
            rewind->trails.items[kept++] = *trail;
            *place = kept;
            continue;
        }
        /* A successor with the same index comes later in the list, and takes the place back. */
        *place = 0;
        free(*trail);
    }
    rewind->trails.count = kept;
}

static Pose pose_at(const Trail *trail, double tick) {
    uint64_t whole = (uint64_t)tick;
    uint32_t from = whole % REWIND_TICKS, to = (whole + 1) % REWIND_TICKS;
    float share = (float)(tick - (double)whole);
    Pose a = trail->poses[from], b = trail->poses[to];
    if (share == 0 || trail->jumps[from] != trail->jumps[to]) return a;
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
        if (trail->jumps[(uint64_t)tick % REWIND_TICKS] != root->jumps) return false;
        then = pose_at(trail, tick);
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
        if (trail) array_last(&rewind->past).pose = pose_at(trail, tick);
    }
    array_each(Trail *, trail, &rewind->trails) {
        const Part *root = world_part(world, (*trail)->id);
        if (root && root->instance.active && (world_part_root(world, root) == root || part_is_driven(root)))
            place_assembly(rewind, world, root, pose_at(*trail, tick));
    }
    options->tick = tick;
    options->stand_ins = (PhysStandIns){rewind->past.items, rewind->past.count, is_rewound, rewind};
}

void rewind_free(Rewind *rewind) {
    array_each(Trail *, trail, &rewind->trails) free(*trail);
    array_free(&rewind->trails);
    array_free(&rewind->places);
    array_free(&rewind->past);
}
