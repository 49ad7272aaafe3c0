/* Where parts are and how they move. Welded parts are one assembly: one body, named by its root part.
 * The readers are exact after world_flush. The writers flush what they depend on; their arguments are finite. */
#pragma once

#include "world/classes/part.h"

/* A write that takes an anchored part further in one tick, in studs, is a jump. */
#define PART_MAX_TRAVEL 10.0f

Pose world_part_pose(const World *world, const Part *part);
PhysVelocity world_part_velocity(const World *world, const Part *part);
bool world_part_sleeping(const World *world, const Part *part);
/* The part itself unless it is welded: then the anchored part that it follows, or else the oldest.
 * A body's `user` in the physics events is its root, whose pose it has, but for z in a flat world. */
const Part *world_part_root(const World *world, const Part *part);
/* Its pose within its root. */
Pose world_part_offset(const World *world, const Part *part);
/* The parts of an assembly, from its root on, in no special order; NULL after the last. */
Part *world_part_next(const Part *root, const Part *current);
float world_part_assembly_mass(const World *world, const Part *part);
/* The assembly's centre of mass if it is loose, or else the part's own centre. */
Vec3 world_part_assembly_center(const World *world, const Part *part);

/* As a write to `cframe`: an anchored part travels there during the next step, and a loose one is put there.
 * What is welded to it goes along, but for other anchored parts. */
void world_part_move(World *world, Part *part, Pose pose);
void world_part_teleport(World *world, Part *part, Pose pose);
void world_parts_move(World *world, Part *const *parts, const Pose *poses, uint32_t count);
void world_part_set_velocity(World *world, Part *part, PhysVelocity velocity);

/* `at` is in world space; NULL is the assembly's centre of mass. Forces and torques last one step. */
void world_part_apply_impulse(World *world, Part *part, Vec3 impulse, const Vec3 *at);
void world_part_apply_angular_impulse(World *world, Part *part, Vec3 impulse);
void world_part_apply_force(World *world, Part *part, Vec3 force, const Vec3 *at);
void world_part_apply_torque(World *world, Part *part, Vec3 torque);
void world_part_wake(World *world, Part *part);
/* Impacts cost nothing for parts that do not ask. */
void world_part_report_impacts(World *world, Part *part, bool wanted);

/* A part's pose; for anything else that of its `primaryPart`, or else upright at the centre of its parts' bounds. */
Pose world_pivot(World *world, const Instance *instance);
/* Moves all its parts as one, each as world_part_move does. */
void world_pivot_to(World *world, Instance *instance, Pose pivot);

/* A flat world's physics lies in the plane z = 0. These bring a point, a direction or a pose there. */
static inline Vec3 world_flatten(const World *world, Vec3 v) { return world->def.flat ? vec3(v.x, v.y, 0) : v; }
static inline Pose world_flatten_pose(const World *world, Pose pose) {
    return (Pose){world_flatten(world, pose.position), pose.orientation};
}
/* A shape as the physics sees it at that orientation: in a flat world its silhouette, with ample depth.
 * The caller releases the result's geometry. */
PhysShape world_flatten_shape(const World *world, PhysShape shape, Quat orientation);

/* Part's hooks. */
void assembly_activate_part(World *world, Instance *instance);
void assembly_deactivate_part(World *world, Instance *instance);
void assembly_flush_part(World *world, Instance *instance, uint32_t effects);
