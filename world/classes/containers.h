/* The base of all classes, and those that only hold others. */
#pragma once

#include "world/world.h"

typedef struct Workspace {
    Instance instance;
    Vec3 gravity;
    float fallen_parts_destroy_height, max_rewind, streaming_radius, prediction_radius;
    uint32_t level_version;
} Workspace;

typedef struct Model {
    Instance instance;
    InstanceId primary_part;
} Model;

extern const Class instance_class, workspace_class, storage_class, folder_class, model_class;

static inline const Workspace *world_workspace(const World *world) { return (const Workspace *)world->workspace; }
