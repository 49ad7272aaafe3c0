/* Small worlds, made as a script would make them. */
#pragma once

#include "tests/geometry/samples.h"
#include "world/classes/terrain.h"
#include "world/query.h"

#include <string.h>

static inline bool try_set(World *world, void *instance, const char *name, Value value, Error *err) {
    return world_set(world, instance, class_find_property(((Instance *)instance)->class, name, NULL), value, err);
}

static inline void set(World *world, void *instance, const char *name, Value value) {
    Error err;
    if (!try_set(world, instance, name, value, &err)) cr_assert_fail("%s: %s", name, err.text);
}

static inline void *add(World *world, const Class *class, Instance *parent) {
    Instance *instance = world_new(world, class, NULL);
    world_set_parent(world, instance, parent ? parent : world->workspace, NULL);
    return instance;
}

static inline Part *add_part(World *world, const Class *class, Vec3 size, Vec3 position) {
    Part *part = add(world, class, NULL);
    set(world, part, "size", value_vector(size));
    set(world, part, "position", value_vector(position));
    return part;
}

static inline Pose at(float x, float y, float z) { return (Pose){{x, y, z}, QUAT_IDENTITY}; }

static inline QueryHit ray(World *world, Vec3 origin, Vec3 direction, const QueryOptions *options) {
    QueryHit hit;
    expect(world_raycast(world, origin, direction, options, &hit, NULL));
    return hit;
}
