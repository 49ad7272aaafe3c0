#include "server/replicate/viewer.h"

#include "server/replicate/spatial.h"
#include "world/assembly.h"
#include "world/character/proxy.h"
#include "world/classes/containers.h"

/* Snapshots without a change before a body is said to rest, which tells clients not to draw it drifting off later. */
enum { REST_SNAPSHOTS = 2 };

static uint32_t history_ticks(const Replicator *replicator) { return MOTION_HISTORY * replicator->def.snapshot_ticks; }

/* Each phase of snapshots has a ring of its own, so that the baselines of one tick lie together. */
static uint32_t history_place(const Replicator *replicator, uint64_t tick) {
    uint32_t phases = replicator->def.snapshot_ticks;
    return (uint32_t)(tick % phases * MOTION_HISTORY + tick / phases % MOTION_HISTORY);
}

static uint8_t jumps_of(const Instance *thing) {
    uint8_t jumps = thing->class == &character_class ? ((const Character *)thing)->jumps : ((const Part *)thing)->jumps;
    return (uint8_t)bits_low(jumps, MOTION_JUMP_BITS);
}

static void touch(Replicator *replicator, uint32_t slot) {
    Frames *frames = &replicator->bodies.frames.items[slot];
    frames->touched = replicator->world->tick;
    if (!frames->listed) array_push(&replicator->bodies.active, slot);
    frames->listed = true;
}

static void note_new_owner(Replicator *replicator, uint32_t slot) {
    for (uint32_t phase = 0; phase < replicator->def.snapshot_ticks; phase++)
        bitset_add(&replicator->bodies.taken[phase], slot);
}

static void set_rank_inputs(Replicator *replicator, uint32_t slot, Vec3 position, float interest) {
    RankInputs *inputs = &replicator->bodies.rank_inputs.items[slot / 4];
    inputs->x[slot % 4] = position.x, inputs->y[slot % 4] = position.y, inputs->z[slot % 4] = position.z;
    inputs->interest[slot % 4] = interest;
}

static Vec3 position_of(const Replicator *replicator, uint32_t slot) {
    const RankInputs *inputs = &replicator->bodies.rank_inputs.items[slot / 4];
    return vec3(inputs->x[slot % 4], inputs->y[slot % 4], inputs->z[slot % 4]);
}

static uint32_t take_slot(Replicator *replicator, const Instance *thing, Pose pose) {
    if (!replicator->bodies.vacant.count) {
        if (replicator->bodies.owners.count % 4 == 0) array_push(&replicator->bodies.rank_inputs, (RankInputs){0});
        array_push(&replicator->bodies.vacant, replicator->bodies.owners.count);
        array_push(&replicator->bodies.owners, (SlotOwner){0});
        array_push(&replicator->bodies.frames, (Frames){0});
    }
    uint32_t slot = array_pop(&replicator->bodies.vacant);
    replicator->bodies.owners.items[slot] = (SlotOwner){replicator->world->tick, thing->id.index};
    set_rank_inputs(replicator, slot, pose.position, 0);
    Frames *frames = &replicator->bodies.frames.items[slot];
    *frames = (Frames){motion_from_pose(pose, replicator->steps_per_unit), .listed = frames->listed};
    frames->current.jumps = jumps_of(thing);
    frames->current.resting = true;
    touch(replicator, slot);
    note_new_owner(replicator, slot);
    return slot;
}

void bodies_release(Replicator *replicator, Entry *entry) {
    if (entry->place.kind != PLACE_BODY) return;
    Frames *frames = &replicator->bodies.frames.items[entry->place.slot];
    free(frames->history);
    frames->history = NULL;
    replicator->bodies.owners.items[entry->place.slot].instance = NO_INDEX;
    array_push(&replicator->bodies.vacant, entry->place.slot);
    note_new_owner(replicator, entry->place.slot);
}

bool bodies_may_follow(const Replicator *replicator, const Entry *entry, InstanceId root) {
    if (!replicator_shows(replicator, root)) return false;
    uint32_t guard = replicator->entries.items[root.index].guard;
    return !guard || guard == entry->guard;
}

static InstanceId shown_id(const Replicator *replicator, const Part *root) {
    return world_shown_as(replicator->world, &root->instance)->id;
}

static bool place_welded(Replicator *replicator, Entry *entry, const Part *part, const Part *root, uint32_t flags) {
    InstanceId shown = shown_id(replicator, root);
    bool same_root = entry->place.kind == PLACE_WELDED && instance_id_equal(entry->place.root, shown);
    if (same_root && !(flags & EDIT_ASSEMBLY)) return false;
    const World *world = replicator->world;
    /* In a flat world each part keeps its own z, which only its pose has for certain. */
    Pose offset = world->def.flat ? pose_within(world_part_pose(world, root), world_part_pose(world, part))
                                  : world_part_offset(world, part);
    InstanceId motor = part_rare(part)->motor;
    Pose mount = motor.generation ? part_rare(part)->mount : (Pose){0};
    bool same_offset = motor.generation ? pose_equal(mount, entry->place.mount) : pose_equal(offset, entry->place.pose);
    if (same_root && same_offset && instance_id_equal(motor, entry->place.motor)) return false;
    bodies_release(replicator, entry);
    entry->place = (Place){PLACE_WELDED, offset, shown, .motor = motor, .mount = mount};
    return true;
}

/* No event tells of its moves, so it is looked at in every tick. */
static bool place_character(Replicator *replicator, const Instance *character) {
    Place *place = &replicator->entries.items[character->id.index].place;
    if (place->kind == PLACE_BODY) return false;
    *place = (Place){PLACE_BODY, .slot = take_slot(replicator, character, spatial_pose(replicator->world, character))};
    replicator->bodies.frames.items[place->slot].polled = true;
    return true;
}

/* An anchored part has a slot only while it is being moved. Then it is given its exact pose again. */
bool bodies_place(Replicator *replicator, const Instance *thing, uint32_t edit_flags) {
    if (thing->class == &character_class) return place_character(replicator, thing);
    const Part *part = (const Part *)thing;
    Entry *entry = &replicator->entries.items[part->instance.id.index];
    Place *place = &entry->place;
    bool active = part->instance.active;
    const Part *root = active ? world_part_root(replicator->world, part) : part;
    if (root != part && bodies_may_follow(replicator, entry, shown_id(replicator, root)))
        return place_welded(replicator, entry, part, root, edit_flags);

    Pose pose = world_part_pose(replicator->world, part);
    bool loose = !part->anchored || root != part, had_slot = place->kind == PLACE_BODY;
    if (had_slot && (edit_flags & EDIT_MOVED || root != part)) touch(replicator, place->slot);
    bool stayed = place->kind == PLACE_FIXED && pose_equal(pose, place->pose);
    bool moving =
        had_slot ? replicator->bodies.frames.items[place->slot].listed : place->kind == PLACE_FIXED && !stayed;
    if (active && (loose || moving)) {
        if (!had_slot) *place = (Place){PLACE_BODY, .slot = take_slot(replicator, &part->instance, pose)};
        replicator->bodies.frames.items[place->slot].polled = root != part;
        return !had_slot;
    }
    if (stayed && place->jumps == jumps_of(&part->instance)) return false;
    bodies_release(replicator, entry);
    *place = (Place){PLACE_FIXED, pose, .jumps = jumps_of(&part->instance)};
    return true;
}

void bodies_note_moves(Replicator *replicator) {
    PhysEvents events = phys_world_events(replicator->world->physics);
    for (uint32_t i = 0; i < events.move_count; i++) {
        InstanceId id = instance_id_unpack(events.moves[i].body);
        if (!replicator_shows(replicator, id)) continue;
        const Place *place = &replicator->entries.items[id.index].place;
        if (place->kind == PLACE_BODY)
            touch(replicator, place->slot);
        else
            entries_note_edit(replicator, id.index, EDIT_MOVED);
    }
}

static void note_change(const Replicator *replicator, Frames *frames, Motion motion, Capture *capture) {
    if (!frames->history) {
        frames->history = memory_resize(NULL, history_ticks(replicator), sizeof(Motion));
        for (uint32_t i = 0; i < history_ticks(replicator); i++) frames->history[i] = frames->current;
    }
    frames->current = motion;
    frames->changed = replicator->world->tick;
    capture->changed = true;
}

static void sample(const Replicator *replicator, uint32_t slot, Capture *capture) {
    Frames *frames = &replicator->bodies.frames.items[slot];
    const Instance *thing = world_at(replicator->world, replicator->bodies.owners.items[slot].instance);
    Pose pose = spatial_pose(replicator->world, thing);
    /* Its size, and how far it goes in a quarter of a second. */
    float way = vec3_distance(pose.position, position_of(replicator, slot)) * TICKS_PER_SECOND / 4;
    *capture = (Capture){pose.position, vec3_greatest(spatial_size(thing)) + way, .sampled = true};
    Motion motion = motion_from_pose(pose, replicator->steps_per_unit);
    motion.jumps = jumps_of(thing);
    if (!motion_same_pose(&motion, &frames->current) || motion.jumps != frames->current.jumps)
        note_change(replicator, frames, motion, capture);
}

/* It writes only the slot's own frames, so any thread may run it. */
static Capture capture_slot(const Replicator *replicator, uint32_t slot) {
    uint64_t tick = replicator->world->tick;
    Frames *frames = &replicator->bodies.frames.items[slot];
    Capture capture = {0};
    if (replicator->bodies.owners.items[slot].instance == NO_INDEX) return capture;
    if (frames->polled) frames->touched = tick;
    if (frames->touched == tick) sample(replicator, slot, &capture);
    if (!frames->current.resting && tick - frames->changed >= REST_SNAPSHOTS * replicator->def.snapshot_ticks) {
        Motion rested = frames->current;
        rested.resting = true;
        note_change(replicator, frames, rested, &capture);
    }
    if (frames->history) frames->history[replicator->bodies.ring_place] = frames->current;
    uint64_t latest = frames->touched > frames->changed ? frames->touched : frames->changed;
    capture.stays_active = tick - latest < history_ticks(replicator);
    return capture;
}

static void capture_some(void *context, uint32_t begin, uint32_t end, uint32_t thread) {
    (void)thread;
    const Replicator *replicator = context;
    for (uint32_t i = begin; i < end; i++)
        replicator->bodies.captures.items[i] = capture_slot(replicator, replicator->bodies.active.items[i]);
}

static void file_capture(Replicator *replicator, uint32_t slot, const Capture *capture) {
    uint32_t instance = replicator->bodies.owners.items[slot].instance;
    if (capture->sampled) {
        set_rank_inputs(replicator, slot, capture->position, capture->interest);
        interest_move(replicator, instance, capture->position);
    }
    for (uint32_t phase = 0; capture->changed && phase < replicator->def.snapshot_ticks; phase++)
        bitset_add(&replicator->bodies.changed[phase], slot);
    if (capture->stays_active) return;
    Frames *frames = &replicator->bodies.frames.items[slot];
    free(frames->history);
    frames->history = NULL;
    frames->listed = false;
    if (instance != NO_INDEX) entries_note_edit(replicator, instance, 0);
}

static void quantise_gravity(Replicator *replicator) {
    float seconds = (float)replicator->def.snapshot_ticks * TICK_SECONDS;
    float scale = seconds * seconds * replicator->steps_per_unit * MOTION_GRAVITY_SCALE;
    Vec3 gravity = vec3_scale(world_workspace(replicator->world)->gravity, scale);
    for (int i = 0; i < 3; i++)
        replicator->bodies.gravity[i] =
            (int32_t)roundf(clamp_f(vec3_at(gravity, i), -MOTION_MAX_GRAVITY, MOTION_MAX_GRAVITY));
}

void bodies_capture(Replicator *replicator) {
    enum { SLOTS_PER_JOB = 512 };
    Bodies *bodies = &replicator->bodies;
    bodies->ring_place = history_place(replicator, replicator->world->tick);
    array_resize(&bodies->captures, bodies->active.count);
    jobs_run(replicator->def.jobs, capture_some, replicator, bodies->active.count, SLOTS_PER_JOB);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < bodies->active.count; i++) {
        file_capture(replicator, bodies->active.items[i], &bodies->captures.items[i]);
        if (bodies->captures.items[i].stays_active) bodies->active.items[kept++] = bodies->active.items[i];
    }
    bodies->active.count = kept;
    quantise_gravity(replicator);
}

const Motion *bodies_past(const Replicator *replicator, uint32_t slot, uint32_t ticks) {
    const Frames *frames = &replicator->bodies.frames.items[slot];
    if (!frames->history) return &frames->current;
    return &frames->history[history_place(replicator, replicator->world->tick + history_ticks(replicator) - ticks)];
}

void bodies_free(Bodies *bodies) {
    array_each(Frames, frames, &bodies->frames) free(frames->history);
    for (size_t i = 0; i < COUNT_OF(bodies->changed); i++) array_free(&bodies->changed[i]);
    for (size_t i = 0; i < COUNT_OF(bodies->taken); i++) array_free(&bodies->taken[i]);
    array_free(&bodies->owners);
    array_free(&bodies->frames);
    array_free(&bodies->rank_inputs);
    array_free(&bodies->vacant);
    array_free(&bodies->active);
    array_free(&bodies->captures);
}
