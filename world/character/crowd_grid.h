/* Finds the characters near a place, in a time that does not grow with how many stand there. */
#pragma once

#include "base/array.h"
#include "physics/physics.h"

/* Cells on the ground, hashed into buckets. All zero is empty. */
typedef struct CrowdGrid {
    IndexArray starts;  /* of each bucket in `members`, and their end */
    IndexArray members; /* indices of shapes */
    IndexArray giants;  /* those too wide for a cell */
    float per_cell, reach;
} CrowdGrid;

/* Of the shapes that are `chosen`, or of all for NULL. */
void crowd_grid_build(CrowdGrid *grid, const PhysPlaced *shapes, uint32_t count, const bool *chosen);
/* Lists at most `most` whose bounds meet the box, and returns how many. Each may have gone `slack` since the build.
 * Where there are more, `turn` decides which. */
uint32_t crowd_grid_find(const CrowdGrid *grid, const PhysPlaced *shapes, Aabb box, float slack, uint32_t turn,
                         uint32_t *found, uint32_t most);
void crowd_grid_free(CrowdGrid *grid);
