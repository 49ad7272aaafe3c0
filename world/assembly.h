/* Where parts are and how they move. Welded parts are one assembly: one body, named by its root part.
 * The readers are exact after world_flush. */
#pragma once

#include "world/classes/part.h"

Pose world_part_pose(const World *world, const Part *part);
PhysVelocity world_part_velocity(const World *world, const Part *part);
bool world_part_sleeping(const World *world, const Part *part);
/* The part itself unless it is welded. A body's `user` in the physics events is its root, whose pose it has. */
const Part *world_part_root(const World *world, const Part *part);
/* Its pose within its root. */
Pose world_part_offset(const World *world, const Part *part);

/* As a write to `cframe`: an anchored part travels there during the next step, and a loose one jumps. */
void world_part_move(World *world, Part *part, Pose pose);
void world_part_teleport(World *world, Part *part, Pose pose);
void world_part_set_velocity(World *world, Part *part, PhysVelocity velocity);

/* Part's hooks. */
void assembly_activate_part(World *world, Instance *instance);
void assembly_deactivate_part(World *world, Instance *instance);
void assembly_flush_part(World *world, Instance *instance, uint32_t effects);
