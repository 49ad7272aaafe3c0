#include "physics/direct/matrix.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* Of the diagonal before elimination. A pivot below this is only rounding. */
#define LEAST_PIVOT_SHARE 1e-14

enum { WORDS = MATRIX_MOST_BODIES / 64 };

static uint32_t list_members(const BodySet *set, uint16_t *members) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < WORDS; i++)
        for (uint64_t word = set->words[i]; word; word &= word - 1)
            members[count++] = (uint16_t)(64 * i + (uint32_t)__builtin_ctzll(word));
    return count;
}

/* Eliminating a body couples all its neighbours. Each body is left with those that outlast it. Returns their sum. */
static uint32_t choose_order(BodySet *neighbors, uint32_t count, uint16_t *order) {
    uint16_t degrees[MATRIX_MOST_BODIES], members[MATRIX_MOST_BODIES], others[MATRIX_MOST_BODIES];
    for (uint32_t body = 0; body < count; body++) degrees[body] = (uint16_t)list_members(&neighbors[body], others);
    uint32_t sum = 0;
    for (uint32_t place = 0; place < count; place++) {
        uint16_t best = 0;
        for (uint16_t body = 1; body < count && degrees[best] > 1; body++)
            if (degrees[body] < degrees[best]) best = body;
        order[place] = best;
        degrees[best] = UINT16_MAX;
        uint32_t degree = list_members(&neighbors[best], members);
        for (uint32_t i = 0; i < degree; i++) {
            BodySet *set = &neighbors[members[i]], gone = {0};
            body_set_add(&gone, best);
            body_set_add(&gone, members[i]);
            for (int k = 0; k < WORDS; k++) set->words[k] = (set->words[k] | neighbors[best].words[k]) & ~gone.words[k];
            degrees[members[i]] = (uint16_t)list_members(set, others);
        }
        sum += degree;
    }
    return sum;
}

Matrix matrix_create(Arena *arena, BodySet *neighbors, uint32_t count) {
    assert(count <= MATRIX_MOST_BODIES);
    Matrix matrix = {count, .order = arena_take(arena, count, sizeof(uint16_t))};
    uint32_t couplings = choose_order(neighbors, count, matrix.order), next = 0;
    matrix.tile_count = count + couplings;
    matrix.first_later = arena_take(arena, count + 1, sizeof(uint32_t));
    matrix.later = arena_take(arena, couplings, sizeof(uint16_t));
    matrix.tile_of = arena_take_zeroed(arena, (size_t)count * count, sizeof(uint16_t));
    matrix.tiles = arena_take(arena, matrix.tile_count, sizeof(Tile));
    for (uint32_t place = 0; place < count; place++) {
        uint32_t body = matrix.order[place];
        matrix.first_later[place] = next;
        for (uint32_t end = next + list_members(&neighbors[body], matrix.later + next); next < end; next++)
            matrix.tile_of[body * count + matrix.later[next]] = (uint16_t)(count + next);
    }
    matrix.first_later[count] = next;
    return matrix;
}

/* Of the rows and columns from `first` on. */
static inline void add_outer(Vec6 *restrict tile, const double *restrict rows, const double *restrict columns,
                             double weight, int first) {
    Double2 lanes[DOFS / 2];
    memcpy(lanes, columns, sizeof lanes);
#pragma GCC unroll 6
    for (int row = first; row < DOFS; row++) {
        double factor = rows[row] * weight;
        for (int i = first / 2; i < DOFS / 2; i++) ((Double2 *)tile[row])[i] += lanes[i] * factor;
    }
}

static inline void add_outers(const Matrix *matrix, const uint16_t bodies[2], const Vec6 j[2], double weight,
                              int first) {
    uint32_t a = bodies[0], b = bodies[1];
    if (a < matrix->count) add_outer(matrix->tiles[a], j[0], j[0], weight, first);
    if (b < matrix->count) add_outer(matrix->tiles[b], j[1], j[1], weight, first);
    if (a >= matrix->count || b >= matrix->count) return;
    bool a_first = matrix->tile_of[a * matrix->count + b];
    add_outer(matrix->tiles[matrix->tile_of[a_first ? a * matrix->count + b : b * matrix->count + a]], j[!a_first],
              j[a_first], weight, first);
}

void matrix_add_outer(const Matrix *matrix, const uint16_t bodies[2], const Vec6 j[2], double weight, bool only_turns) {
    if (only_turns)
        add_outers(matrix, bodies, j, weight, 3);
    else
        add_outers(matrix, bodies, j, weight, 0);
}

/* Leaves L in the lower triangle, with the inverses of its diagonal. */
static void factor_tile(Tile tile, const Vec6 least_pivots) {
#pragma GCC unroll 6
    for (int column = 0; column < DOFS; column++) {
        double pivot = tile[column][column];
        double inverse = tile[column][column] = 1 / sqrt(pivot > least_pivots[column] ? pivot : least_pivots[column]);
        for (int row = column + 1; row < DOFS; row++) {
            tile[row][column] *= inverse;
            for (int k = column + 1; k <= row; k++) tile[row][k] -= tile[row][column] * tile[k][column];
        }
    }
}

static void divide_tile(Vec6 *restrict tile, Vec6 *restrict factor) {
#pragma GCC unroll 6
    for (int row = 0; row < DOFS; row++) {
        Vec6 sum;
        memcpy(sum, tile[row], sizeof sum);
#pragma GCC unroll 6
        for (int k = 0; k < row; k++) vec6_add_scaled(sum, tile[k], -factor[row][k]);
        for (int i = 0; i < DOFS; i++) tile[row][i] = sum[i] * factor[row][row];
    }
}

/* tile -= aᵀ · b */
static void subtract_product(Vec6 *restrict tile, Vec6 *a, Vec6 *b) {
    for (int row = 0; row < DOFS; row++) {
        Vec6 sum;
        memcpy(sum, tile[row], sizeof sum);
#pragma GCC unroll 6
        for (int k = 0; k < DOFS; k++) vec6_add_scaled(sum, b[k], -a[k][row]);
        memcpy(tile[row], sum, sizeof sum);
    }
}

void matrix_factor(const Matrix *matrix) {
    Tile *couplings = matrix->tiles + matrix->count;
    Vec6 least_pivots[MATRIX_MOST_BODIES];
    for (uint32_t body = 0; body < matrix->count; body++)
        for (int i = 0; i < DOFS; i++) least_pivots[body][i] = LEAST_PIVOT_SHARE * matrix->tiles[body][i][i];
    for (uint32_t place = 0; place < matrix->count; place++) {
        uint32_t body = matrix->order[place], first = matrix->first_later[place], end = matrix->first_later[place + 1];
        factor_tile(matrix->tiles[body], least_pivots[body]);
        for (uint32_t i = first; i < end; i++) divide_tile(couplings[i], matrix->tiles[body]);
        for (uint32_t i = first; i < end; i++) {
            const uint16_t *tile_of = matrix->tile_of + (size_t)matrix->later[i] * matrix->count;
            subtract_product(matrix->tiles[matrix->later[i]], couplings[i], couplings[i]);
            for (uint32_t k = first; k < end; k++)
                if (tile_of[matrix->later[k]])
                    subtract_product(matrix->tiles[tile_of[matrix->later[k]]], couplings[i], couplings[k]);
        }
    }
}

void matrix_solve(const Matrix *matrix, Vec6 *x) {
    Tile *couplings = matrix->tiles + matrix->count;
    for (uint32_t place = 0; place < matrix->count; place++) {
        double *own = x[matrix->order[place]];
        Vec6 *factor = matrix->tiles[matrix->order[place]];
#pragma GCC unroll 6
        for (int row = 0; row < DOFS; row++) {
            for (int k = 0; k < row; k++) own[row] -= factor[row][k] * own[k];
            own[row] *= factor[row][row];
        }
        for (uint32_t i = matrix->first_later[place]; i < matrix->first_later[place + 1]; i++)
            for (int row = 0; row < DOFS; row++) vec6_add_scaled(x[matrix->later[i]], couplings[i][row], -own[row]);
    }
    for (uint32_t place = matrix->count; place--;) {
        double *own = x[matrix->order[place]];
        Vec6 *factor = matrix->tiles[matrix->order[place]];
        for (uint32_t i = matrix->first_later[place]; i < matrix->first_later[place + 1]; i++)
            for (int row = 0; row < DOFS; row++) own[row] -= vec6_dot(couplings[i][row], x[matrix->later[i]]);
#pragma GCC unroll 6
        for (int row = DOFS - 1; row >= 0; row--) {
            for (int k = row + 1; k < DOFS; k++) own[row] -= factor[k][row] * own[k];
            own[row] *= factor[row][row];
        }
    }
}
