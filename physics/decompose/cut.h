/* Where to cut a box of the grid in two, so that the hulls of what each side holds enclose little that is empty. */
#pragma once

#include "physics/decompose/voxels.h"

/* A box of the grid: its voxels, ends included, and its exact bounds. */
typedef struct Cell {
    int low[3], high[3];
    Aabb bounds;
} Cell;

/* `triangles` are those that reach into it. False if it is too small to cut. */
bool cut_cell(const Voxels *voxels, const Cell *cell, const IndexArray *triangles, Cell sides[2]);
