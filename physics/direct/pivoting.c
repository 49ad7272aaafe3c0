/* The quick way: guess which blocks are at a bound, solve, and correct all wrong guesses at once. From the last solve's
 * answer that takes a round or two. Among many contacts that bear almost nothing it may go in circles. */
#include "physics/direct/newton.h"

enum { MOST_ROUNDS = 10, MOST_ROWS = 3 };

/* A sliding block's part of the matrix is kept while its direction and slope stay this alike. */
#define ALIKE_COSINE 0.99
#define ALIKE_RATIO 2.0
/* A sliding block's impulse may be off by this share. */
#define SLIDING_ERROR 0.02

/* What a block's law gives at some velocities. */
typedef struct Response {
    double trials[MOST_ROWS]; /* the impulses if it had no bounds */
    double share;             /* of those that several rows are left with */
    double size;
    int8_t bound;
} Response;

static inline Response respond(const Block *block) {
    Response response = {.share = 1};
    double squared = 0;
    for (int i = 0; i < block->count; i++) {
        const Row *row = &block->rows[i];
        response.trials[i] = row->start - block->stiffness * row_error(row);
        squared += response.trials[i] * response.trials[i];
    }
    if (block->count == 1) {
        response.bound = (int8_t)((response.trials[0] > block->upper) - (response.trials[0] < block->lower));
    } else if (squared > block->upper * block->upper) {
        response.size = sqrt(squared);
        response.share = block->upper / response.size;
        response.bound = 1;
    }
    return response;
}

static inline double impulse_of(const Block *block, const Response *response, int i) {
    if (block->count > 1 || !response->bound) return response->trials[i] * response->share;
    return response->bound > 0 ? block->upper : block->lower;
}

/* A whole step carries friction from one bound right over to the other, when the answer lies between them. */
static bool has_flipped(const Block *block, const Response *response) {
    if (block->count == 1) return response->bound == -block->bound;
    double agreement = 0;
    for (int i = 0; i < block->count; i++) agreement += response->trials[i] * block->rows[i].impulse;
    return block->bound && agreement < 0;
}

/* Sliding resists only a change of direction. Returns whether the matrix needs the new slope. */
static bool aim_sliding(Block *block, const Response *response, bool was_sliding) {
    double slope = block->stiffness * response->share, cosine = 0;
    for (int i = 0; i < block->count; i++) cosine += block->rows[i].toward * response->trials[i] / response->size;
    bool alike = cosine > ALIKE_COSINE && slope < ALIKE_RATIO * block->slope && block->slope < ALIKE_RATIO * slope;
    if (was_sliding && (alike || slope + block->slope == 0)) return false;
    block->slope = slope;
    for (int i = 0; i < block->count; i++) block->rows[i].toward = response->trials[i] / response->size;
    return true;
}

/* Takes the straight piece of the block's law that it is on. Returns whether the matrix changes. */
static bool linearize(Block *block, bool guessing) {
    if (block_is_unbounded(block)) {
        block->slope = block->stiffness;
        each_row(block, row) row->impulse = row->start - block->stiffness * row_error(row);
        return false;
    }
    Response response = respond(block);
    bool holds = guessing ? block->expects_to_hold : has_flipped(block, &response);
    if (holds && block_has_range(block)) response.bound = 0, response.share = 1;
    if (!response.bound && !block_has_range(block)) response.bound = -1, response.share = 0;
    for (int i = 0; i < block->count; i++) block->rows[i].impulse = impulse_of(block, &response, i);
    bool was_sliding = block->bound > 0;
    block->bound = response.bound;
    if (block->count > 1 && response.bound > 0) return aim_sliding(block, &response, was_sliding && !guessing);
    double before = block->slope;
    block->slope = response.bound ? 0 : block->stiffness;
    each_row(block, row) row->toward = 0;
    return block->slope != before || (was_sliding && block->count > 1);
}

/* Returns whether its impulses still obey its law after the step. */
static bool advance(const System *system, Block *block) {
    if (block_is_unbounded(block)) {
        each_row(block, row) row->impulse -= block->slope * row->change;
        return true;
    }
    each_row(block, row) row->impulse = newton_impulse(block, row);
    Response response = respond(block);
    double squared = 0;
    for (int i = 0; i < block->count; i++) {
        double error = impulse_of(block, &response, i) - block->rows[i].impulse;
        squared += error * error;
    }
    double error = sqrt(squared);
    /* What should have held is off by a speed, and what should have given way by an impulse. */
    if (block->bound && !response.bound) return error <= system->tolerance * block->stiffness;
    return error * block->mobility <= system->tolerance || (block->count > 1 && error <= SLIDING_ERROR * block->upper);
}

bool pivoting_solve(System *system) {
    bool settled = false;
    for (int round = 0; !settled && round < MOST_ROUNDS; round++) {
        bool changed = !system->factored;
        each_block(system, block) changed |= linearize(block, !system->factored);
        if (changed) newton_factor(system);
        newton_find_step(system);
        newton_take_step(system, 1);
        settled = true;
        each_block(system, block) settled &= advance(system, block);
    }
    return settled;
}
