#include "server/game/fallen.h"

#include "world/assembly.h"
#include "world/classes/containers.h"

void game_destroy_fallen(World *world) {
    float height = world_workspace(world)->fallen_parts_destroy_height;
    PhysEvents physics = phys_world_events(world->physics);
    Array(Part *) fallen = {0};
    for (uint32_t i = 0; i < physics.move_count; i++) {
        if (physics.moves[i].pose.position.y >= height) continue;
        Part *root = world_part(world, instance_id_unpack(physics.moves[i].body));
        if (!root || world_part_root(world, root) != root || root->anchored) continue;
        for (Part *part = root; part; part = world_part_next(root, part))
            if (!part->is_character && world_part_pose(world, part).position.y < height) array_push(&fallen, part);
    }
    array_each(Part *, part, &fallen) world_destroy(world, &(*part)->instance);
    array_free(&fallen);
}
