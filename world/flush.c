/* Brings the simulation up to date with the edits that were queued. */
#include "world/assembly_state.h"
#include "world/classes/collision_group.h"
#include "world/rig/motor.h"

static void flush_as(const Class *class, World *world, Instance *instance, uint32_t effects) {
    if (class->base) flush_as(class->base, world, instance, effects);
    if (class->flush) class->flush(world, instance, effects);
}

static void flush_instances(World *world) {
    for (uint32_t i = 0; i < world->dirty.count; i++) {
        Instance *instance = world->instances.items[world->dirty.items[i]];
        if (!instance || !instance->dirty) continue;
        uint32_t effects = instance->dirty;
        instance->dirty = 0;
        if (instance->active) flush_as(instance->class, world, instance, effects);
    }
    world->dirty.count = 0;
}

void world_flush(World *world) {
    while (world->marked) {
        groups_flush(world);
        flush_instances(world);
        world->marked = 0;
        assemblies_flush(world);
        motors_flush(world);
        constraints_flush(world);
    }
}
