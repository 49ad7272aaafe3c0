/* Finds the velocities v of some bodies at which all their constraints agree:
 *
 *     M·(v − v_free) = Jᵀ·impulses,   impulse = clamp(start − stiffness · (speed − goal)),   speed = J·v + offset.
 *
 * That is the least of a convex function, which Newton's method finds. The unknowns are velocities and not impulses, so
 * constraints that repeat each other do no harm, and the matrix is as sparse as the bodies' couplings. The form is that
 * of Todorov's MuJoCo. */
#pragma once

#include "physics/direct/matrix.h"

#include <math.h>
#include <stdbool.h>

typedef struct Row {
    Vec6 jacobian[2];
    double offset; /* the speed from what is not solved, such as a moved part */
    double goal, start;
    double curve; /* the speed that it gains within the sub-step because bodies turn; it counts against the goal */
    double first_speed, speed, impulse;
    double toward, change, inner; /* the solver's own */
} Row;

/* One row whose impulse lies between two bounds, or up to three whose impulses together are no longer than `upper`. */
typedef struct Block {
    Row *rows;
    uint16_t bodies[2]; /* `count` of the matrix stands for what does not move */
    uint8_t count;
    bool expects_to_hold; /* a guess that it will end within its bounds */
    bool only_turns;      /* its rows have no linear part */
    bool idle;            /* it should do no work */
    int8_t bound;         /* which it is at: -1, 0 for none, or 1 */
    double stiffness, lower, upper;
    double mobility;       /* the speed that a unit impulse would give its two bodies alone */
    double slope;          /* its stiffness as it is in the factored matrix */
    double pressure, lift; /* the interior point method's own */
} Block;

typedef struct System {
    Matrix matrix;
    Tile *masses;
    Tile *base;                                /* the matrix with just the masses and the blocks that have no bounds */
    Vec6 *velocities, *free_velocities, *step; /* each with one more, which stays zero */
    Block *blocks;
    Row *rows;
    uint32_t block_count, row_count;
    double tolerance;        /* a speed */
    bool factored, has_base; /* for these blocks */
    bool was_hard;           /* the last solve took the long way, in which `limit` is called */
    uint32_t rounds;         /* of Newton's method, ever */
    /* Sets the bounds that depend on other blocks' impulses. */
    void (*limit)(void *context);
    void *context;
} System;

/* Leaves no blocks. */
void system_clear(System *system);
/* Sets each row's `speed` from the velocities. */
void system_measure(System *system);
/* Improves the velocities, and sets each row's speed and impulse. It may be called again once goals or bounds have
 * changed. */
void system_solve(System *system);
/* After a solve: the bodies' kinetic energy, and the work that idle blocks did. */
double system_energy(const System *system);
double system_idle_work(const System *system);
/* After a solve: the speed that a unit impulse gives a block's first row, if all else holds as it did. */
double system_mobility(System *system, const Block *block);
