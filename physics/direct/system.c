#include "physics/direct/newton.h"

#include <string.h>

void system_clear(System *system) {
    system->block_count = system->row_count = 0;
    system->factored = system->has_base = false;
}

void system_measure(System *system) {
    each_block(system, block)
        each_row(block, row) row->first_speed = row->speed = row_speed_at(block, row, system->velocities) + row->offset;
}

void system_solve(System *system) {
    system->was_hard = !pivoting_solve(system);
    if (system->was_hard) interior_solve(system);
    each_block(system, block) {
        Row *row = block->rows;
        if (block->count == 1)
            row->impulse = row->impulse < block->lower   ? block->lower
                           : row->impulse > block->upper ? block->upper
                                                         : row->impulse;
    }
}

double system_energy(const System *system) {
    double twice = 0;
    for (uint32_t body = 0; body < system->matrix.count; body++)
        for (int i = 0; i < DOFS; i++)
            twice += system->velocities[body][i] * vec6_dot(system->masses[body][i], system->velocities[body]);
    return twice / 2;
}

double system_idle_work(const System *system) {
    double twice = 0;
    each_block(system, block)
        each_row(block, row) twice += block->idle ? row->impulse * (row->first_speed + row->speed) : 0;
    return twice / 2;
}

double system_mobility(System *system, const Block *block) {
    memset(system->step, 0, (system->matrix.count + 1) * sizeof(Vec6));
    for (int side = 0; side < 2; side++)
        vec6_add_scaled(system->step[block->bodies[side]], block->rows->jacobian[side], 1);
    matrix_solve(&system->matrix, system->step);
    /* The matrix holds the block itself too. Sherman and Morrison's formula takes it out. */
    double with_own = row_speed_at(block, block->rows, system->step);
    return with_own / fmax(1 - block->slope * with_own, 1e-12);
}
