#include "server/replicate/spatial.h"

#include "world/character/proxy.h"

Pose spatial_pose(const World *world, const Instance *thing) {
    return thing->class == &character_class ? character_pose(world, (const Character *)thing)
                                            : world_part_pose(world, (const Part *)thing);
}

Vec3 spatial_size(const Instance *thing) {
    if (thing->class != &character_class) return ((const Part *)thing)->size;
    return vec3_scale(mover_capsule(&((const Character *)thing)->settings.params).half, 2);
}

const Instance *spatial_next_member(const World *world, const Instance *thing, const Instance *current) {
    const Part *root =
        thing->class == &character_class ? character_active_proxy((const Character *)thing) : (const Part *)thing;
    if (!root || !thing->active || world_part_root(world, root) != root) return NULL;
    return (const Instance *)world_part_next(root, current == thing ? root : (const Part *)current);
}
