#include "world/world.h"

#include "world/assembly_state.h"
#include "world/character/crowd.h"
#include "world/character/forces.h"
#include "world/character/proxy.h"
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"
#include "world/mesh_library.h"
#include "world/rig/motor.h"
#include "world/rig/rigs.h"
#include "world/tags.h"
#include "world/water.h"
#include "world/weld_loads.h"

World *world_create(const WorldDef *def) {
    World *world = memory_new(1, sizeof *world);
    world->def = *def;
    world->crowd = memory_new(1, sizeof *world->crowd);
    world->tags = memory_new(1, sizeof *world->tags);
    world->rigs = memory_new(1, sizeof *world->rigs);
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
    world->waters = memory_new(1, sizeof *world->waters);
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
    tags_free(world);
    rigs_free(world->rigs);
    groups_free(world);
    assemblies_free(world);
    constraints_free(world);
    weld_loads_free(world);
    waters_free(world);
    array_free(&world->broken);
    array_free(&world->explosions);
    memory_free(world->project);
    mesh_library_free(world->meshes);
    phys_world_destroy(world->physics);
    array_each(RareDefaults, defaults, &world->rare_defaults) memory_free(defaults->block);
    array_free(&world->rare_defaults);
    array_free(&world->instances);
    array_free(&world->dirty);
    array_free(&world->remains);
    ids_free(&world->ids);
    map_free(&world->namesakes);
    map_free(&world->ordinals);
    strings_free(&world->strings);
    memory_free(world);
}

void world_prepare(World *world) {
    world_flush(world);
    array_free(&world->dirty);
    phys_world_prepare(world->physics);
    world->assemblies->settled_age = world->next_age;
}

void world_step(World *world) {
    world->broken.count = 0;
    proxies_collect(world);
    world_flush(world);
    motors_before_step(world);
    constraints_before_step(world);
    crowd_before_step(world);
    waters_before_step(world);
    phys_world_step(world->physics);
    crowd_after_step(world);
    constraints_after_step(world);
    weld_loads_step(world);
    world->assemblies->settled_age = world->next_age;
    world->tick++;
}
