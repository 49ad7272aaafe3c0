#include "server/daemon/admin/census.h"

#include "world/assembly.h"

enum { CENSUS_TICKS = TICKS_PER_SECOND / 4 };

Census census_take(Census *last, const World *world) {
    if (world->tick < last->stale_tick) return *last;
    Census census = {world->tick + CENSUS_TICKS};
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        census.parts += part != NULL;
        if (!part || part->anchored) continue;
        bool awake = !world_part_sleeping(world, part), root = world_part_root(world, part) == part;
        census.awake += awake;
        census.bodies += root;
        census.awake_bodies += root && awake;
    }
    return *last = census;
}
