/* Where each shown part is, and which are near a point. A loose hash grid with coarser levels for larger things. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "base/vec.h"

enum { GRID_LEVELS = 12 };

/* A sphere about all of an assembly. */
typedef struct Spot {
    Vec3 center;
    float reach;
    uint64_t cell; /* 0 unless it is in the grid */
    uint32_t next, previous;
} Spot;

/* All zero is empty, and files nothing until it is given a width. */
typedef struct Grid {
    Array(Spot) spots; /* by the instance's index */
    float width;       /* of the finest cells */
    Map cells;         /* to the first spot in each */
    uint32_t counts[GRID_LEVELS];
} Grid;

/* Files the spot where it now is, or takes it out. */
void grid_file(Grid *grid, uint32_t index, bool wanted);
/* Empties the cells. A width of 0 turns filing off. */
void grid_reset(Grid *grid, float width);
/* Appends all filed spots that reach within `radius` of the point, and some others nearby. */
void grid_collect(const Grid *grid, Vec3 point, float radius, IndexArray *found);
void grid_free(Grid *grid);

/* Negative within it. */
static inline float spot_distance(const Spot *spot, Vec3 point) {
    return vec3_distance(spot->center, point) - spot->reach;
}
