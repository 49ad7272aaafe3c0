/* The slots of the motion stream: which parts have one, their recent poses, and their coded deltas. */
#include "server/replicate/state.h"

#include "base/prefetch.h"
#include "world/character/character.h"
#include "world/classes/containers.h"

#include <string.h>

/* Snapshots without a change before a body is said to rest, which tells clients not to draw it drifting off later. */
enum { REST_SNAPSHOTS = 2 };
enum { WEIGHED_BODIES = 100, LEAST_GUESSES = 256, GUESSES_PER_DELTA = 4 };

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

Pose bodies_pose(const World *world, const Instance *thing) {
    return thing->class == &character_class ? character_pose(world, (const Character *)thing)
                                            : world_part_pose(world, (const Part *)thing);
}

Vec3 bodies_size(const Instance *thing) {
    if (thing->class != &character_class) return ((const Part *)thing)->size;
    return vec3_scale(mover_capsule(&((const Character *)thing)->settings.params).half, 2);
}

const Instance *bodies_next_member(const World *world, const Instance *thing, const Instance *current) {
    const Part *root = (const Part *)thing;
    if (thing->class == &character_class || !thing->active || world_part_root(world, root) != root) return NULL;
    return (const Instance *)world_part_next(root, (const Part *)current);
}

static void touch(Replicator *replicator, uint32_t slot) {
    Frames *frames = &replicator->frames.items[slot];
    frames->touched = replicator->world->tick;
    if (!frames->listed) array_push(&replicator->lively, slot);
    frames->listed = true;
}

static void note_new_owner(Replicator *replicator, uint32_t slot) {
    for (uint32_t phase = 0; phase < replicator->def.snapshot_ticks; phase++)
        bitset_add(&replicator->taken[phase], slot);
}

static void set_looks(Replicator *replicator, uint32_t slot, Vec3 position, float interest) {
    Looks *looks = &replicator->looks.items[slot / 4];
    looks->x[slot % 4] = position.x, looks->y[slot % 4] = position.y, looks->z[slot % 4] = position.z;
    looks->interest[slot % 4] = interest;
}

static Vec3 position_of(const Replicator *replicator, uint32_t slot) {
    const Looks *looks = &replicator->looks.items[slot / 4];
    return vec3(looks->x[slot % 4], looks->y[slot % 4], looks->z[slot % 4]);
}

static uint32_t take_slot(Replicator *replicator, const Instance *thing, Pose pose) {
    if (!replicator->vacant.count) {
        if (replicator->bodies.count % 4 == 0) array_push(&replicator->looks, (Looks){0});
        array_push(&replicator->vacant, replicator->bodies.count);
        array_push(&replicator->bodies, (Body){0});
        array_push(&replicator->frames, (Frames){0});
    }
    uint32_t slot = array_pop(&replicator->vacant);
    replicator->bodies.items[slot] = (Body){replicator->world->tick, thing->id.index};
    set_looks(replicator, slot, pose.position, 0);
    Frames *frames = &replicator->frames.items[slot];
    *frames = (Frames){motion_from_pose(pose, replicator->steps_per_unit), .listed = frames->listed};
    frames->current.jumps = jumps_of(thing);
    frames->current.resting = true;
    touch(replicator, slot);
    note_new_owner(replicator, slot);
    return slot;
}

void bodies_release(Replicator *replicator, Entry *entry) {
    if (entry->place.kind != PLACE_BODY) return;
    Frames *frames = &replicator->frames.items[entry->place.slot];
    free(frames->history);
    frames->history = NULL;
    replicator->bodies.items[entry->place.slot].instance = NO_INDEX;
    array_push(&replicator->vacant, entry->place.slot);
    note_new_owner(replicator, entry->place.slot);
}

static bool is_shown(const Replicator *replicator, InstanceId id) {
    return id.index < replicator->entries.count && replicator->entries.items[id.index].generation == id.generation;
}

bool bodies_may_follow(const Replicator *replicator, const Entry *entry, InstanceId root) {
    if (!is_shown(replicator, root)) return false;
    uint32_t guard = replicator->entries.items[root.index].guard;
    return !guard || guard == entry->guard;
}

static bool place_welded(Replicator *replicator, Entry *entry, const Part *part, const Part *root, uint32_t flags) {
    bool same_root = entry->place.kind == PLACE_WELDED && instance_id_equal(entry->place.root, root->instance.id);
    if (same_root && !(flags & EDIT_ASSEMBLY)) return false;
    const World *world = replicator->world;
    /* In a flat world each part keeps its own z, which only its pose has for certain. */
    Pose offset = world->def.flat ? pose_within(world_part_pose(world, root), world_part_pose(world, part))
                                  : world_part_offset(world, part);
    if (same_root && pose_equal(offset, entry->place.pose)) return false;
    bodies_release(replicator, entry);
    entry->place = (Place){PLACE_WELDED, offset, root->instance.id};
    return true;
}

/* No event tells of its moves, so it is looked at in every tick. */
static bool place_character(Replicator *replicator, const Instance *character) {
    Place *place = &replicator->entries.items[character->id.index].place;
    if (place->kind == PLACE_BODY) return false;
    *place = (Place){PLACE_BODY, .slot = take_slot(replicator, character, bodies_pose(replicator->world, character))};
    replicator->frames.items[place->slot].stray = true;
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
    if (root != part && bodies_may_follow(replicator, entry, root->instance.id))
        return place_welded(replicator, entry, part, root, edit_flags);

    Pose pose = world_part_pose(replicator->world, part);
    bool loose = !part->anchored || root != part, had_slot = place->kind == PLACE_BODY;
    if (had_slot && (edit_flags & EDIT_MOVED || root != part)) touch(replicator, place->slot);
    bool stayed = place->kind == PLACE_FIXED && pose_equal(pose, place->pose);
    bool moving = had_slot ? replicator->frames.items[place->slot].listed : place->kind == PLACE_FIXED && !stayed;
    if (active && (loose || moving)) {
        if (!had_slot) *place = (Place){PLACE_BODY, .slot = take_slot(replicator, &part->instance, pose)};
        replicator->frames.items[place->slot].stray = root != part;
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
        if (!id.generation || !is_shown(replicator, id)) continue;
        const Place *place = &replicator->entries.items[id.index].place;
        if (place->kind == PLACE_BODY)
            touch(replicator, place->slot);
        else
            edits_note(replicator, id.index, EDIT_MOVED);
    }
}

static void note_change(Replicator *replicator, uint32_t slot, Motion motion) {
    Frames *frames = &replicator->frames.items[slot];
    if (!frames->history) {
        frames->history = memory_resize(NULL, history_ticks(replicator), sizeof(Motion));
        for (uint32_t i = 0; i < history_ticks(replicator); i++) frames->history[i] = frames->current;
    }
    frames->current = motion;
    frames->changed = replicator->world->tick;
    for (uint32_t phase = 0; phase < replicator->def.snapshot_ticks; phase++)
        bitset_add(&replicator->changed[phase], slot);
}

static void sample(Replicator *replicator, uint32_t slot) {
    const Body *body = &replicator->bodies.items[slot];
    const Motion *current = &replicator->frames.items[slot].current;
    const Instance *thing = world_at(replicator->world, body->instance);
    Pose pose = bodies_pose(replicator->world, thing);
    /* Its size, and how far it goes in a quarter of a second. */
    float way = vec3_distance(pose.position, position_of(replicator, slot)) * TICKS_PER_SECOND / 4;
    set_looks(replicator, slot, pose.position, vec3_greatest(bodies_size(thing)) + way);
    interest_move(replicator, body->instance, pose.position);
    Motion motion = motion_from_pose(pose, replicator->steps_per_unit);
    motion.jumps = jumps_of(thing);
    if (!motion_same_pose(&motion, current) || motion.jumps != current->jumps) note_change(replicator, slot, motion);
}

/* False once the body needs no more attention until it is touched again. */
static bool capture(Replicator *replicator, uint32_t slot, uint32_t ring_place) {
    uint64_t tick = replicator->world->tick;
    uint32_t instance = replicator->bodies.items[slot].instance;
    Frames *frames = &replicator->frames.items[slot];
    if (instance == NO_INDEX) return false;
    if (frames->stray) frames->touched = tick;
    if (frames->touched == tick) sample(replicator, slot);
    if (!frames->current.resting && tick - frames->changed >= REST_SNAPSHOTS * replicator->def.snapshot_ticks) {
        Motion rested = frames->current;
        rested.resting = true;
        note_change(replicator, slot, rested);
    }
    if (frames->history) frames->history[ring_place] = frames->current;
    uint64_t latest = frames->touched > frames->changed ? frames->touched : frames->changed;
    if (tick - latest < history_ticks(replicator)) return true;
    free(frames->history);
    frames->history = NULL;
    edits_note(replicator, instance, 0);
    return false;
}

static void quantise_gravity(Replicator *replicator) {
    float seconds = (float)replicator->def.snapshot_ticks * TICK_SECONDS;
    float scale = seconds * seconds * replicator->steps_per_unit * MOTION_GRAVITY_SCALE;
    Vec3 gravity = vec3_scale(world_workspace(replicator->world)->gravity, scale);
    for (int i = 0; i < 3; i++)
        replicator->gravity[i] = (int32_t)roundf(clamp_f(vec3_at(gravity, i), -MOTION_MAX_GRAVITY, MOTION_MAX_GRAVITY));
}

/* A delta whose guess another has taken is merely coded twice. */
static void forget_deltas(Replicator *replicator) {
    uint32_t count = LEAST_GUESSES;
    while (count < GUESSES_PER_DELTA * (replicator->coded.count + replicator->lively.count)) count *= 2;
    array_resize(&replicator->guesses, count);
    memset(replicator->guesses.items, 0, count * sizeof(uint32_t));
    replicator->coded.count = 0;
    array_push(&replicator->coded, (Coded){NO_INDEX}); /* what the unused guesses name */
}

void bodies_capture(Replicator *replicator) {
    uint32_t kept = 0, ring_place = history_place(replicator, replicator->world->tick);
    array_each(const uint32_t, slot, &replicator->lively) {
        if (capture(replicator, *slot, ring_place))
            replicator->lively.items[kept++] = *slot;
        else
            replicator->frames.items[*slot].listed = false;
    }
    replicator->lively.count = kept;
    replicator->code_set = NO_INDEX;
    replicator->ring_place = ring_place;
    forget_deltas(replicator);
    quantise_gravity(replicator);
}

const Motion *bodies_past(const Replicator *replicator, uint32_t slot, uint32_t ticks) {
    const Frames *frames = &replicator->frames.items[slot];
    if (!frames->history) return &frames->current;
    return &frames->history[history_place(replicator, replicator->world->tick + history_ticks(replicator) - ticks)];
}

/* The same for whole snapshots, without a division. */
static const Motion *baseline(const Replicator *replicator, uint32_t slot, uint32_t age) {
    const Frames *frames = &replicator->frames.items[slot];
    uint32_t now = replicator->ring_place;
    return frames->history ? &frames->history[now - now % MOTION_HISTORY + (now - age) % MOTION_HISTORY]
                           : &frames->current;
}

static Delta delta_of(const Replicator *replicator, uint32_t slot, uint32_t ages) {
    const Motion *current = &replicator->frames.items[slot].current;
    if (ages & AGES_NONE) return delta_absolute(current);
    if (ages & AGES_PLACED) {
        /* The client has it as a pose, which may round back to another implied component. */
        const Motion *told = bodies_past(replicator, slot, ages % AGES_NONE);
        Motion placed = motion_from_pose(motion_to_pose(told, replicator->steps_per_unit), replicator->steps_per_unit);
        placed.jumps = told->jumps;
        return delta_placed(current, &placed);
    }
    uint32_t newer = ages % MOTION_HISTORY, older = ages / MOTION_HISTORY;
    Baselines baselines = {baseline(replicator, slot, newer), baseline(replicator, slot, older), newer, older,
                           replicator->gravity};
    return delta_relative(current, &baselines);
}

void bodies_choose_codes(Replicator *replicator) {
    uint32_t bits[CODE_SETS] = {0}, count = replicator->candidates.count;
    for (uint32_t i = 0; i < count; i += 1 + count / WEIGHED_BODIES) {
        Delta delta = delta_of(replicator, replicator->candidates.items[i].slot, replicator->candidates.items[i].ages);
        delta_weigh(&delta, replicator->codes, CODE_SETS, bits);
    }
    replicator->code_set = 0;
    for (uint32_t set = 1; set < CODE_SETS; set++)
        if (bits[set] < bits[replicator->code_set]) replicator->code_set = set;
}

static uint32_t *guess_of(const Replicator *replicator, uint32_t slot, uint32_t ages) {
    return guesses_of(replicator, slot) + (ages * 0x9e3779b9u >> 16) * GUESSES_PER_SLOT / 0x10000;
}

static void expect_baselines(const Replicator *replicator, const Candidate *candidate) {
    uint32_t newer = candidate->ages % MOTION_HISTORY;
    uint32_t older = candidate->ages / MOTION_HISTORY % MOTION_HISTORY;
    prefetch_bytes(baseline(replicator, candidate->slot, newer), sizeof(Motion));
    prefetch_bytes(baseline(replicator, candidate->slot, older), sizeof(Motion));
}

/* In passes without branches, so that the loads of each wait side by side. */
void bodies_find_codes(const Replicator *replicator, Candidate *const *candidates, uint32_t count) {
    const Candidate *missing[CODES_AT_ONCE];
    uint32_t missing_count = 0;
    for (uint32_t i = 0; i < count; i++)
        candidates[i]->coded = *guess_of(replicator, candidates[i]->slot, candidates[i]->ages);
    for (uint32_t i = 0; i < count; i++) {
        Candidate *candidate = candidates[i];
        const Coded *coded = &replicator->coded.items[candidate->coded];
        bool found = (coded->slot == candidate->slot) & (coded->ages == candidate->ages);
        candidate->coded = bits_choose(found, candidate->coded, NO_INDEX);
        missing[missing_count] = candidate;
        missing_count += !found;
        prefetch(coded->bytes + 2 * BITS_AT_ONCE / 8);
    }
    for (uint32_t i = 0; i < missing_count; i++) expect_baselines(replicator, missing[i]);
}

uint32_t bodies_code(Replicator *replicator, uint32_t slot, uint32_t ages) {
    uint32_t place = replicator->coded.count;
    *guess_of(replicator, slot, ages) = place;
    array_push(&replicator->coded, (Coded){slot, (uint16_t)ages});
    Coded *coded = &array_last(&replicator->coded);
    Delta delta = delta_of(replicator, slot, ages);
    delta.fresh = ages & AGES_FRESH;
    if (delta.kind == DELTA_RELATIVE) coded->ages_used = delta_needs_older(&delta) ? UINT8_MAX : MOTION_HISTORY - 1;
    BitWriter w = {coded->bytes};
    delta_write(&w, &replicator->codes[replicator->code_set], &delta);
    coded->bit_count = (uint16_t)w.count;
    if (replicator->def.symbols) delta_count(replicator->def.symbols, &delta);
    return place;
}
