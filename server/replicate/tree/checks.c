#include "server/replicate/spatial.h"
#include "server/replicate/viewer.h"

#include "base/hash.h"
#include "proto/check.h"
#include "world/classes/player.h"

/* Work counts instances. One tick's, over all viewers, is about one check's. */
enum { CHECK_WORK = 256, NUMBERS_PER_WORK = 100, MAX_POSES = 16, LEAST_CHECK_TICKS = TICKS_PER_SECOND / 4 };

static uint32_t hash_of(const Replicator *replicator, uint32_t index, uint64_t *work) {
    const World *world = replicator->world;
    const Instance *instance = world_at(world, index);
    const Entry *entry = &replicator->entries.items[index];
    Place place = entry->place;
    if (place.kind == PLACE_FIXED) place.pose = spatial_pose(world, instance);
    uint32_t sum = check_hash_instance(instance->id, entry->wire_class, instance->parent, instance->ordinal, &place);
    const WireClass *class = &replicator->classes.items[entry->wire_class];
    array_each(const Property *, property, &class->properties) {
        Value value = world_get(world, instance, *property);
        if (value.type == TYPE_NUMBERS) *work += value.numbers.count / NUMBERS_PER_WORK;
        if (!value_equal(value, class->defaults.items[property - class->properties.items]))
            sum += check_hash_value(index, (*property)->name, value);
    }
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++)
        if (attribute_is_shared(world, instance, instance->attributes->items[i].name))
            sum += check_hash_value(index, instance->attributes->items[i].name, instance->attributes->items[i].value);
    ++*work;
    return sum;
}

/* The pose that the viewer last acknowledged, or the one that it should by now have come to rest in. */
static bool write_pose(const Viewer *viewer, Wire *w, uint32_t index) {
    const Replicator *replicator = viewer->replicator;
    const Place *place = &replicator->entries.items[index].place;
    if (place->kind != PLACE_BODY || place->slot >= viewer->seen.slots.count) return false;
    Seen seen = viewer->seen.slots.items[place->slot];
    uint32_t ages = seen_ages(seen, viewer->seen.frame + 1), age = 0;
    if (!replicator->bodies.frames.items[place->slot].history) {
        if (bitset_has(&viewer->seen.pending, place->slot) || !(seen.acked & 1)) return false;
    } else if (ages && viewer->seen.since.items[place->slot] >=
                           viewer_tick(viewer, replicator->bodies.owners.items[place->slot].born)) {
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
    if (!viewer->checks.wanted || viewer->joining || tick < viewer->checks.next_tick) return;
    uint32_t count = replicator->entries.count, sum = 0;
    /* Viewers begin at different places, so that a crowd soon covers the world. */
    uint32_t first = viewer->checks.next_tick ? viewer->checks.cursor : (uint32_t)(hash_mix(tick) % count);
    /* The stretch holds no instance with deferred values. */
    while (first + 1 < count && bitset_has(&viewer->deferred.stale, first)) first++;
    uint32_t end = first;
    for (; end < count && work < CHECK_WORK && !bitset_has(&viewer->deferred.stale, end); end++)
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
    viewer->checks.cursor = end < count && end > first ? end : 0;
    viewer->checks.next_tick =
        tick + LEAST_CHECK_TICKS +
        (uint64_t)((float)(work * replicator->viewers.count) / (CHECK_WORK * replicator->detail));
    viewer->checks.wanted = false;
}
