#include "physics/direct/newton.h"

#include <string.h>

static void add_block(const Matrix *matrix, const Block *block) {
    Vec6 slide[2] = {{0}};
    bool slides = false;
    each_row(block, row) {
        matrix_add_outer(matrix, block->bodies, (const Vec6 *)row->jacobian, block->slope, block->only_turns);
        slides |= row->toward != 0;
        for (int side = 0; side < 2 && row->toward != 0; side++)
            vec6_add_scaled(slide[side], row->jacobian[side], row->toward);
    }
    if (slides) matrix_add_outer(matrix, block->bodies, (const Vec6 *)slide, -block->slope, block->only_turns);
}

void newton_factor(System *system) {
    const Matrix *matrix = &system->matrix;
    if (system->has_base) {
        memcpy(matrix->tiles, system->base, matrix->tile_count * sizeof(Tile));
    } else {
        memcpy(matrix->tiles, system->masses, matrix->count * sizeof(Tile));
        memset(matrix->tiles + matrix->count, 0, (matrix->tile_count - matrix->count) * sizeof(Tile));
        each_block(system, block)
            if (block_is_unbounded(block)) add_block(matrix, block);
        memcpy(system->base, matrix->tiles, matrix->tile_count * sizeof(Tile));
    }
    each_block(system, block)
        if (block->slope != 0 && !block_is_unbounded(block)) add_block(matrix, block);
    matrix_factor(matrix);
    system->factored = system->has_base = true;
}

/* M·(v_free − v) of one body. */
static void missing_momentum(const System *system, uint32_t body, Vec6 momentum) {
    Vec6 missing;
    for (int i = 0; i < DOFS; i++) missing[i] = system->free_velocities[body][i] - system->velocities[body][i];
    for (int i = 0; i < DOFS; i++) momentum[i] = vec6_dot(system->masses[body][i], missing);
}

void newton_measure_step(System *system) {
    each_block(system, block)
        each_row(block, row) row->change = row_speed_at(block, row, system->step);
}

void newton_find_step(System *system) {
    uint32_t count = system->matrix.count;
    for (uint32_t body = 0; body < count; body++) missing_momentum(system, body, system->step[body]);
    each_block(system, block)
        each_row(block, row)
            for (int side = 0; side < 2 && row->impulse != 0; side++)
                vec6_add_scaled(system->step[block->bodies[side]], row->jacobian[side], row->impulse);
    memset(system->step[count], 0, sizeof(Vec6));
    matrix_solve(&system->matrix, system->step);
    system->rounds++;
    newton_measure_step(system);
}

void newton_take_step(System *system, double share) {
    for (uint32_t body = 0; body < system->matrix.count; body++)
        vec6_add_scaled(system->velocities[body], system->step[body], share);
    for (Row *row = system->rows; row < system->rows + system->row_count; row++) row->speed += share * row->change;
}
