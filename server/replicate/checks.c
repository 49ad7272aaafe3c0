/* Checksums for viewers that ask for them, over one stretch of indices after another. They are taken from the world
 * and not from what was sent, so they also show an edit that was never passed on. */
#include "server/replicate/state.h"

#include "base/hash.h"
#include "proto/check.h"

/* Work counts instances. One tick's, over all viewers, is about one check's. */
enum { CHECK_WORK = 256, NUMBERS_PER_WORK = 100, MAX_POSES = 16, LEAST_CHECK_TICKS = TICKS_PER_SECOND / 4 };

static uint32_t hash_of(const Replicator *replicator, uint32_t index, uint64_t *work) {
    const World *world = replicator->world;
    const Instance *instance = world_at(world, index);
    const Entry *entry = &replicator->entries.items[index];
    Place place = entry->place;
    if (place.kind == PLACE_FIXED) place.pose = bodies_pose(world, instance);
    uint32_t sum = check_hash_instance(instance->id, entry->wire_class, instance->parent, instance->ordinal, &place);
    const WireClass *class = &replicator->classes.items[entry->wire_class];
    array_each(const Property *, row, &class->rows) {
        Value value = world_get(world, instance, *row);
        if (value.type == TYPE_NUMBERS) *work += value.numbers.count / NUMBERS_PER_WORK;
        if (!value_equal(value, class->defaults.items[row - class->rows.items]))
            sum += check_hash_value(index, (*row)->name, value);
    }
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++)
        sum += check_hash_value(index, instance->attributes->items[i].name, instance->attributes->items[i].value);
    ++*work;
    return sum;
}

/* The pose that the viewer last acknowledged, or the one that it should by now have come to rest in. */
static bool write_pose(const Viewer *viewer, Wire *w, uint32_t index) {
    const Replicator *replicator = viewer->replicator;
    const Place *place = &replicator->entries.items[index].place;
    if (place->kind != PLACE_BODY || place->slot >= viewer->seen.count) return false;
    Seen seen = viewer->seen.items[place->slot];
    uint32_t ages = seen_ages(seen, viewer->frame + 1), age = 0;
    if (!replicator->frames.items[place->slot].history) {
        if (bitset_has(&viewer->pending, place->slot) || !(seen.acked & 1)) return false;
    } else if (ages &&
               viewer->since.items[place->slot] >= viewer_tick(viewer, replicator->bodies.items[place->slot].born)) {
        age = bits_lowest(ages);
    } else {
        return false;
    }
    const Motion *motion = bodies_past(replicator, place->slot, age * replicator->def.snapshot_ticks);
    wire_put(w, index);
    wire_put(w, age);
    wire_put(w, check_hash_pose(motion_to_pose(motion, replicator->steps_per_unit)));
    return true;
}

void checks_send(Viewer *viewer) {
    const Replicator *replicator = viewer->replicator;
    uint64_t tick = replicator->world->tick, work = 0;
    if (!viewer->wants_checks || viewer->joining || tick < viewer->next_check) return;
    uint32_t count = replicator->entries.count, sum = 0;
    /* Viewers begin at different places, so that a crowd soon covers the world. */
    uint32_t first = viewer->next_check ? viewer->check_cursor : (uint32_t)(hash_mix(tick) % count);
    uint32_t end = first;
    for (; end < count && work < CHECK_WORK; end++)
        if (viewer_knows(viewer, end)) sum += hash_of(replicator, end, &work);

    Chunk *own = chunk_create(tick);
    Wire w = wire_writer(&own->bytes);
    uint32_t record = wire_open_block(&w, RECORD_CHECK);
    wire_put(&w, first);
    wire_put(&w, end < count ? end : WORLD_MAX_INSTANCES);
    wire_put(&w, sum);
    for (uint32_t i = 0, poses = 0; i < end - first && poses < MAX_POSES; i++) {
        uint32_t index = first + (uint32_t)((tick + i) % (end - first));
        poses += viewer_knows(viewer, index) && write_pose(viewer, &w, index);
    }
    wire_close_block(&w, record);
    backlog_push(viewer, own);
    chunk_release(own);
    viewer->check_cursor = end < count ? end : 0;
    viewer->next_check = tick + LEAST_CHECK_TICKS + work * replicator->viewers.count / CHECK_WORK;
    viewer->wants_checks = false;
}
