/* What Parts and Characters have in common. Either is called a thing here. */
#pragma once

#include "world/assembly.h"

Pose spatial_pose(const World *world, const Instance *thing);
Vec3 spatial_size(const Instance *thing);
/* The next part of the assembly that the thing is the root of, from itself on; or NULL. */
const Instance *spatial_next_member(const World *world, const Instance *thing, const Instance *current);
