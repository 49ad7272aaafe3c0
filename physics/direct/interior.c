/* The sure way: every bound is rounded off, less so from round to round. It takes about twenty, however many blocks
 * there are. Stops follow the primal-dual interior point method: room · pressure = barrier, where room is the impulse
 * above its bound, and pressure the speed at which the stop parts. Friction and motors follow Chan, Golub and Mulet
 * (1999): impulse · √(error² + smoothing²) = −upper · error. */
#include "physics/direct/newton.h"

enum { MOST_ROUNDS = 30 };

/* Of the way to the nearest bound. */
#define BOLDNESS 0.99
/* An impulse starts as if its stiffness were this much less. */
#define FIRST_SOFTNESS 100.0
/* What the barrier may be multiplied by in one round. */
#define LEAST_LOWERING 0.05
#define MOST_LOWERING 0.3
/* Of its bound: how far friction may be from its law at the end. */
#define FRICTION_ERROR 0.02

/* A row's `inner` is a stop's room, or the share of `upper` that friction or a motor uses. */
static bool is_stop(const Block *block) { return isinf(block->upper) && !isinf(block->lower); }
static bool resists(const Block *block) { return !isinf(block->upper) && block->upper > 0; }

/* Zero where the block's spring alone gives its impulse. */
static double strained_error(const Block *block, const Row *row, double impulse) {
    return row_error(row) + (impulse - row->start) / block->stiffness;
}

/* From the free velocities. Returns the first barrier, and in `error` the greatest speed to undo. */
static double begin(System *system, double *error) {
    for (uint32_t body = 0; body < system->matrix.count; body++)
        for (int i = 0; i < DOFS; i++)
            system->step[body][i] = system->free_velocities[body][i] - system->velocities[body][i];
    newton_measure_step(system);
    newton_take_step(system, 1);
    double softest = INFINITY;
    *error = 100 * system->tolerance;
    each_block(system, block) {
        if (!is_stop(block) && !resists(block)) continue;
        softest = fmin(softest, block->stiffness);
        if (is_stop(block)) *error = fmax(*error, -row_error(block->rows));
    }
    double barrier = *error * *error * softest / FIRST_SOFTNESS;
    each_block(system, block) {
        each_row(block, row) row->inner = 0;
        if (!is_stop(block)) continue;
        block->rows->inner = sqrt(barrier * block->stiffness / FIRST_SOFTNESS);
        block->pressure = barrier / block->rows->inner;
    }
    return barrier;
}

/* Sets the impulses that its smoothed law gives, and returns √(error² + smoothing²). */
static double resist(Block *block, double barrier) {
    double smoothing = fmax(barrier / block->upper, block->upper / block->stiffness), squared = smoothing * smoothing;
    each_row(block, row) squared += strained_error(block, row, 0) * strained_error(block, row, 0);
    double size = sqrt(squared);
    each_row(block, row) row->impulse = -block->upper * strained_error(block, row, 0) / size;
    return size;
}

static void linearize(Block *block, double barrier) {
    each_row(block, row) row->toward = row->impulse = 0;
    block->slope = 0;
    if (is_stop(block)) {
        Row *row = block->rows;
        double impulse = block->lower + row->inner;
        block->slope = 1 / (1 / block->stiffness + block->pressure / row->inner);
        row->impulse = impulse - block->slope * (strained_error(block, row, impulse) - barrier / row->inner);
    } else if (resists(block)) {
        block->slope = block->upper / resist(block, barrier);
        double agreement = 0, squared = 0;
        each_row(block, row)
            agreement += row->inner * row->impulse / block->upper, squared += row->impulse * row->impulse;
        each_row(block, row) row->toward = agreement > 0 ? row->impulse * sqrt(fmin(agreement, 1) / squared) : 0;
    } else if (block_is_unbounded(block)) {
        block->slope = block->stiffness;
        each_row(block, row) row->impulse = row->start - block->stiffness * row_error(row);
    }
}

/* The share of the step that keeps a stop's room and pressure above 0. */
static double free_share(Block *block, double barrier) {
    const Row *row = block->rows;
    double gained = newton_impulse(block, row) - block->lower - row->inner;
    block->lift = (barrier - block->pressure * (row->inner + gained)) / row->inner;
    return fmin(gained < 0 ? -row->inner / gained : INFINITY,
                block->lift < 0 ? -block->pressure / block->lift : INFINITY);
}

/* Returns whether friction ends the step where its law has it. */
static bool advance(const System *system, Block *block, double share, double barrier) {
    each_row(block, row) row->impulse = newton_impulse(block, row);
    if (is_stop(block)) {
        Row *row = block->rows;
        row->inner += share * (row->impulse - block->lower - row->inner);
        row->impulse = block->lower + row->inner;
        block->pressure += share * block->lift;
    }
    if (!resists(block)) return true;
    double squared = 0, missed = 0;
    each_row(block, row) {
        row->inner += share * (row->impulse / block->upper - row->inner);
        squared += row->inner * row->inner;
    }
    resist(block, barrier);
    each_row(block, row) {
        missed += fabs(row->inner * block->upper - row->impulse);
        if (squared > 1) row->inner /= sqrt(squared);
        row->impulse = row->inner * block->upper;
    }
    block->bound = squared > 0.98;
    return missed <= FRICTION_ERROR * block->upper || missed * block->mobility <= 10 * system->tolerance;
}

/* Says which blocks hold, as a guess for the next solve. */
static void finish(System *system) {
    each_block(system, block) {
        if (is_stop(block)) block->bound = (int8_t) - (block->rows->inner * block->mobility < block->pressure);
        if (is_stop(block) && block->bound) block->rows->impulse = block->lower;
        block->expects_to_hold = !block->bound;
    }
    system->factored = false;
}

void interior_solve(System *system) {
    double error, mean = begin(system, &error), share = 0, mobility = 0;
    each_block(system, block)
        if (is_stop(block) || resists(block)) mobility = fmax(mobility, block->mobility);
    /* A contact that barely touches is then left with a speed of a few tolerances. */
    double last_barrier = 10 * system->tolerance * system->tolerance / mobility;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double barrier =
            fmax(mean * fmin(fmax((1 - share) * (1 - share), LEAST_LOWERING), MOST_LOWERING), last_barrier);
        each_block(system, block) linearize(block, barrier);
        newton_factor(system);
        newton_find_step(system);
        share = 1;
        each_block(system, block)
            if (is_stop(block)) share = fmin(share, BOLDNESS * free_share(block, barrier));
        newton_take_step(system, share);
        bool settled = true;
        double sum = 0, stops = 0;
        each_block(system, block) {
            settled &= advance(system, block, share, barrier);
            if (is_stop(block)) sum += block->pressure * block->rows->inner, stops++;
        }
        mean = stops > 0 ? sum / stops : barrier;
        error *= 1 - share;
        if (settled && error <= system->tolerance && mean <= 10 * last_barrier) break;
        system->limit(system->context);
    }
    finish(system);
}
