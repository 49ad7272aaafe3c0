/* Every class. */
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"
#include "world/classes/mesh_part.h"
#include "world/classes/part.h"
#include "world/classes/player.h"
#include "world/classes/script.h"
#include "world/classes/terrain.h"

const Class *const world_classes[] = {
    &instance_class,        &workspace_class,  &storage_class,   &folder_class,
    &model_class,           &part_class,       &mesh_part_class, &terrain_class,
    &collision_group_class, &lua_source_class, &script_class,    &module_script_class,
    &remote_event_class,    &players_class,    &player_class,    NULL,
};
