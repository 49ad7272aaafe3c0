/* What the two methods of system.h share: one step of Newton's method, for blocks whose laws have been made straight.
 * A block's impulses then change by −slope · (I − toward · towardᵀ) times the change of its speeds. */
#pragma once

#include "physics/direct/system.h"

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define each_block(system, block)                                                                                      \
    for (Block *block = (system)->blocks; block < (system)->blocks + (system)->block_count; block++)
#define each_row(block, row) for (Row *row = (block)->rows; row < (block)->rows + (block)->count; row++)
// NOLINTEND(bugprone-macro-parentheses)

static inline double row_error(const Row *row) { return row->speed + row->curve - row->goal; }
static inline bool block_is_unbounded(const Block *block) { return isinf(block->lower) && isinf(block->upper); }
static inline bool block_has_range(const Block *block) { return block->upper > block->lower; }

static inline double row_speed_at(const Block *block, const Row *row, Vec6 *velocities) {
    return vec6_dot(row->jacobian[0], velocities[block->bodies[0]]) +
           vec6_dot(row->jacobian[1], velocities[block->bodies[1]]);
}

/* newton.c */
void newton_factor(System *system);
/* Sets each row's `change` from `step`. */
void newton_measure_step(System *system);
/* Sets `step` and each row's `change`, for the rows' present impulses. */
void newton_find_step(System *system);
/* Moves velocities and speeds by a share of the step. */
void newton_take_step(System *system, double share);
/* What the whole step makes of a row's impulse. */
static inline double newton_impulse(const Block *block, const Row *row) {
    double ahead = 0;
    each_row(block, other) ahead += other->toward * other->change;
    return row->impulse - block->slope * (row->change - ahead * row->toward);
}

/* pivoting.c and interior.c: the first may fail to settle. */
bool pivoting_solve(System *system);
void interior_solve(System *system);
