/* Named collision groups. Those under `workspace` count; several of one name add up. */
#pragma once

#include "world/world.h"

typedef struct CollisionGroup {
    Instance instance;
    StringList ignores;
} CollisionGroup;

extern const Class collision_group_class;

/* For PhysFilter and PhysQuery, after world_flush. 0 is "default", and any unknown name. */
uint8_t world_group_index(const World *world, const char *name);
/* After world_flush. The reason has a suggestion. */
bool world_group_known(const World *world, const char *name, Error *err);
/* False if moving `top` into `parent` would declare more groups than a world has. A file only gets a warning. */
bool world_groups_admit(const World *world, const Instance *top, const Instance *parent, Error *err);

/* The world's table of them. */
struct Groups *groups_create(void);
void groups_free(World *world);
void groups_flush(World *world);
