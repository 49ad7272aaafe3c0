/* A symmetric positive definite matrix with a 6 by 6 tile for each body, and one for each two bodies that are coupled.
 * It is factored as L·Lᵀ in order of least degree, which for a tree of bodies takes linear time. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

enum { DOFS = 6, MATRIX_MOST_BODIES = 256 };

/* A body's linear and angular velocity, or anything else that has one number for each. */
typedef double Vec6[DOFS];
typedef Vec6 Tile[DOFS];

typedef struct BodySet {
    uint64_t words[MATRIX_MOST_BODIES / 64];
} BodySet;

static inline void body_set_add(BodySet *set, uint32_t body) { set->words[body / 64] |= UINT64_C(1) << body % 64; }

typedef struct Matrix {
    uint32_t count, tile_count;
    uint16_t *order;       /* the bodies, as they are eliminated */
    uint32_t *first_later; /* by place in `order`: where its later neighbours begin in `later` */
    uint16_t *later;
    uint16_t *tile_of; /* count × count: the tile of a body and a later neighbour, or else 0 */
    Tile *tiles;       /* each body's own, and then one for each item of `later` */
} Matrix;

/* `neighbors` has the bodies that each is coupled with, and is used up. */
Matrix matrix_create(Arena *arena, BodySet *neighbors, uint32_t count);
/* Adds weight · j · jᵀ, where j has a part for each of two bodies. One that is not below `count` is left out. With
 * `only_turns`, the linear half of each part is zero. */
void matrix_add_outer(const Matrix *matrix, const uint16_t bodies[2], const Vec6 j[2], double weight, bool only_turns);
void matrix_factor(const Matrix *matrix);
/* Replaces `x` by the factored matrix's inverse times `x`. */
void matrix_solve(const Matrix *matrix, Vec6 *x);

/* Two lanes are what every processor has, and compilers do not find them in so short a loop. */
typedef double Double2 __attribute__((vector_size(16), aligned(8), may_alias));

static inline double vec6_dot(const Vec6 a, const Vec6 b) {
    const Double2 *x = (const Double2 *)a, *y = (const Double2 *)b;
    Double2 sum = x[0] * y[0] + x[1] * y[1] + x[2] * y[2];
    return sum[0] + sum[1];
}

static inline void vec6_add_scaled(Vec6 sum, const Vec6 v, double factor) {
    Double2 *to = (Double2 *)sum;
    const Double2 *from = (const Double2 *)v;
    Double2 first = to[0] + from[0] * factor, second = to[1] + from[1] * factor, third = to[2] + from[2] * factor;
    to[0] = first, to[1] = second, to[2] = third;
}
