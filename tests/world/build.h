/* Small worlds, built through the rows as a script would. */
#pragma once

#include "tests/expect.h"
#include "world/classes/containers.h"
#include "world/constraint.h"

static inline void expect_at(const char *file, int line, const char *what, bool holds) {
    if (!holds) cr_assert_fail("%s:%d: %s", file, line, what);
}
#define expect(...) expect_at(__FILE__, __LINE__, #__VA_ARGS__, __VA_ARGS__)

static inline void set(World *world, void *instance, const char *name, Value value) {
    Error err;
    if (!world_set_named(world, instance, name, value, &err)) cr_assert_fail("%s: %s", name, err.text);
}

static inline Value get(World *world, const void *instance, const char *name) {
    world_flush(world);
    return world_get(world, instance, class_find_property(((const Instance *)instance)->class, name, NULL));
}

static inline World *weightless_world(void) {
    World *world = world_create(&(WorldDef){.simulated = true});
    set(world, world->workspace, "gravity", value_number(0));
    return world;
}

static inline void *add(World *world, const Class *class, void *parent) {
    Instance *instance = world_new(world, class, NULL);
    expect(world_set_parent(world, instance, parent, NULL));
    return instance;
}

/* Of mass 8 and moment 16/3. */
static inline Part *cube(World *world, Vec3 position, bool anchored) {
    Part *part = add(world, &part_class, NULL);
    set(world, part, "size", value_vector(vec3_splat(2)));
    set(world, part, "position", value_vector(position));
    set(world, part, "anchored", value_bool(anchored));
    expect(world_set_parent(world, &part->instance, world->workspace, NULL));
    return part;
}

static inline Instance *join(World *world, const ConstraintClass *kind, const Part *a, const Part *b) {
    Instance *constraint = add(world, &kind->class, world->workspace);
    set(world, constraint, "part0", value_reference(a->instance.id));
    set(world, constraint, "part1", value_reference(b->instance.id));
    return constraint;
}

static inline Instance *weld(World *world, const Part *a, const Part *b) { return join(world, &weld_class, a, b); }
static inline Pose upright(float x, float y, float z) { return (Pose){{x, y, z}, QUAT_IDENTITY}; }
static inline Vec3 position_of(World *world, const Part *part) { return get(world, part, "position").vector; }
static inline Vec3 velocity_of(World *world, const Part *part) { return get(world, part, "velocity").vector; }
static inline Vec3 spin_of(World *world, const Part *part) { return get(world, part, "angularVelocity").vector; }
static inline const Part *root_of(World *world, const Part *part) {
    return world_part(world, get(world, part, "assemblyRoot").reference);
}

static inline void steps(World *world, int count) {
    while (count--) world_step(world);
}
