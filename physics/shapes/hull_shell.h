/* The triangles around points of a whole-number grid. On the grid every test is exact, so no input can tangle them. */
#pragma once

#include "physics/shapes/geometry.h"

enum {
    SHELL_GRID = 1 << 19, /* coordinates are within ± this, which keeps volumes within 64 bits */
    SHELL_TOLERANCE = 20, /* a point no farther from a plane than this is on it */
};

typedef struct GridPoint {
    int64_t x, y, z;
} GridPoint;

typedef struct ShellFace {
    uint32_t corners[3]; /* counter-clockwise from outside */
    GridPoint normal;
    double normal_length;
} ShellFace;

typedef struct Shell {
    const GridPoint *points;
    ShellFace faces[HULL_MAX_FACES];
    uint32_t face_count;
} Shell;

/* Wraps the points named in `chosen`, farthest first, until HULL_MAX_POINTS are used. False if they are flat. */
bool shell_wrap(Shell *shell, const uint32_t *chosen, uint32_t count);
/* Of a point above a face. Its sign is exact. */
double shell_height(const Shell *shell, const ShellFace *face, uint32_t point);
/* The face with the edge that runs from one point to the other. */
uint32_t shell_face_with(const Shell *shell, uint32_t from, uint32_t to);

/* hull.c: the hull of any points. The caller frees `hull->points`. */
bool hull_build(Hull *hull, const Vec3 *points, uint32_t count, Error *err);
