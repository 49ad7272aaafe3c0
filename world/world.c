#include "world/world.h"

#include "world/assembly_state.h"
#include "world/character/crowd.h"
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"
#include "world/mesh_library.h"
#include "world/weld_loads.h"

#include <assert.h>

World *world_create(const WorldDef *def) {
    World *world = memory_new(1, sizeof *world);
    world->def = *def;
    world->crowd = memory_new(1, sizeof *world->crowd);
    world->workspace = world_new(world, &workspace_class, NULL);
    world->storage = world_new(world, &storage_class, NULL);
    world->workspace->active = true;
    world_rename(world, world->workspace, "workspace", NULL);
    world_rename(world, world->storage, "storage", NULL);
    if (!def->simulated) return world;
    world->groups = groups_create();
    world->assemblies = memory_new(1, sizeof *world->assemblies);
    world->constraints = memory_new(1, sizeof *world->constraints);
    world->weld_loads = weld_loads_create();
    world->physics = phys_world_create(&(PhysWorldDef){
        .gravity = world_workspace(world)->gravity,
        .length_unit = world_stud(world),
        .step_seconds = TICK_SECONDS,
        .flat = def->flat,
        .never_sleep = def->never_sleep,
        .portable = def->portable,
        .jobs = def->jobs,
        .clock_ns = def->clock_ns,
    });
    return world;
}

void world_free(World *world) {
    if (!world) return;
    array_free(&world->observers);
    for (uint32_t i = 0; i < world->instances.count; i++) {
        Instance *instance = world->instances.items[i];
        if (instance && instance->parent == NO_INDEX) world_destroy(world, instance);
    }
    world_collect(world);
    crowd_free(world);
    groups_free(world);
    assemblies_free(world);
    constraints_free(world);
    weld_loads_free(world);
    array_free(&world->broken);
    free(world->project);
    mesh_library_free(world->meshes);
    phys_world_destroy(world->physics);
    array_each(RareDefaults, defaults, &world->rare_defaults) free(defaults->block);
    array_free(&world->rare_defaults);
    array_free(&world->instances);
    array_free(&world->dirty);
    array_free(&world->remains);
    ids_free(&world->ids);
    map_free(&world->namesakes);
    strings_free(&world->strings);
    free(world);
}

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
    if (instance->class == &collision_group_class) groups_mark(world);
    if (!instance->dirty) array_push(&world->dirty, instance->id.index);
    assert(effects <= UINT8_MAX);
    instance->dirty |= (uint8_t)effects;
    world->marked |= effects;
}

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
        constraints_flush(world);
    }
}

void world_prepare(World *world) {
    world_flush(world);
    array_free(&world->dirty);
    phys_world_prepare(world->physics);
    world->assemblies->settled_age = world->next_age;
}

void world_step(World *world) {
    world->broken.count = 0;
    world_flush(world);
    constraints_before_step(world);
    phys_world_step(world->physics);
    constraints_after_step(world);
    weld_loads_step(world);
    world->assemblies->settled_age = world->next_age;
    world->tick++;
}
