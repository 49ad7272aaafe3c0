/* Every class. */
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"
#include "world/classes/part.h"

const Class *const world_classes[] = {
    &instance_class, &workspace_class, &storage_class,         &folder_class,
    &model_class,    &part_class,      &collision_group_class, NULL,
};
