/* Tells observers of edits, and queues edited instances for the flush. */
#include "world/classes/collision_group.h"

#include <assert.h>

void world_observe(World *world, WorldObserver observer) { array_push(&world->observers, observer); }

void world_unobserve(World *world, const void *context) {
    uint32_t kept = 0;
    array_each(WorldObserver, observer, &world->observers)
        if (observer->context != context) world->observers.items[kept++] = *observer;
    world->observers.count = kept;
}

void world_notify(const World *world, Change change) {
    array_each(const WorldObserver, observer, &world->observers) observer->notice(observer->context, world, &change);
}

void world_mark(World *world, Instance *instance, uint32_t effects) {
    if (!effects || !instance->active || !world->physics) return;
    world->groups_changed |= instance->class == &collision_group_class;
    if (!instance->dirty) array_push(&world->dirty, instance->id.index);
    assert(effects <= UINT8_MAX);
    instance->dirty |= (uint8_t)effects;
    world->marked |= effects;
}
