#include "base/hash.h"
#include "server/sim/sim.h"
#include "world/assembly.h"

uint64_t sim_hash(const Sim *sim) {
    const World *world = sim_world(sim);
    uint64_t hash = HASH_START;
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        if (!part) continue;
        Pose pose = world_part_pose(world, part);
        PhysVelocity velocity = world_part_velocity(world, part);
        hash = hash_bytes(hash_bytes(hash, &pose, sizeof pose), &velocity, sizeof velocity);
    }
    array_each(Character *, member, &world->crowd->members) {
        Pose pose = character_pose(world, *member);
        Vec3 velocity = mover_velocity(&(*member)->state);
        hash = hash_bytes(hash_bytes(hash, &pose, sizeof pose), &velocity, sizeof velocity);
    }
    return hash;
}
