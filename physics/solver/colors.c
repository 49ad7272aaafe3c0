/* Greedy colouring of a task's constraints into batches. Those against the ground have colours of their own, which
 * come last: they need no second body, and the ground has the last word. */
#include "physics/solver/solver.h"

#include <assert.h>
#include <string.h>

/* A variant is a kind of joint, or a contact's number of points. */
enum { VARIANTS = 12, LAST_COLOR = COLORS_PER_SET - 1 };

/* The last colour of a set takes all that a very busy body has left over, one to a batch. */
static bool is_overflow(uint32_t color) { return color % COLORS_PER_SET == LAST_COLOR; }

static uint8_t first_free(uint64_t *used, uint32_t first_slot, const ColorItem *constraint) {
    bool fixed = constraint->a == NO_INDEX;
    uint64_t *b = &used[2 * (constraint->b - first_slot) + fixed],
             *a = fixed ? b : &used[2 * (constraint->a - first_slot)];
    int color = __builtin_ctzll(~(*a | *b) | UINT64_C(1) << LAST_COLOR);
    *a |= UINT64_C(1) << color;
    *b |= UINT64_C(1) << color;
    return (uint8_t)(color + (fixed ? COLORS_PER_SET : 0));
}

/* `lanes` is a power of two. */
static uint32_t whole_batches(uint32_t cursors, uint32_t lanes) { return (cursors + lanes - 1) & (0 - lanes); }

/* Turns counts into each group's first cursor, which is a batch × `lanes` + a lane. */
static void lay_out(uint32_t cursors[COLOR_COUNT][VARIANTS], const bool present[COLOR_COUNT], bool mixed,
                    uint32_t lanes, Coloring *coloring) {
    uint32_t next = 0;
    coloring->color_count = 0;
    for (uint32_t color = 0; color < COLOR_COUNT; color++) {
        if (!present[color]) continue;
        uint32_t first = next;
        for (int variant = 0; variant < VARIANTS; variant++) {
            uint32_t count = cursors[color][variant];
            cursors[color][variant] = next;
            next += is_overflow(color) ? count * lanes : mixed ? count : whole_batches(count, lanes);
        }
        next = whole_batches(next, lanes);
        coloring->colors[coloring->color_count++] =
            (Color){{first / lanes, (next - first) / lanes}, is_overflow(color)};
    }
    coloring->batch_count = next / lanes;
}

void colors_assign(Arena *arena, ColorItem *constraints, uint32_t count, IndexRange slots, bool mixed, uint32_t lanes,
                   Coloring *coloring) {
    coloring->batches = NULL;
    coloring->batch_count = coloring->color_count = 0;
    if (!count) return;
    uint64_t *used = arena_take_zeroed(arena, 2 * (size_t)slots.count, sizeof *used);
    uint32_t cursors[COLOR_COUNT][VARIANTS] = {{0}};
    bool present[COLOR_COUNT] = {0};
    for (ColorItem *constraint = constraints; constraint < constraints + count; constraint++) {
        assert(constraint->variant < VARIANTS);
        constraint->color = first_free(used, slots.first, constraint);
        cursors[constraint->color][constraint->variant]++;
        present[constraint->color] = true;
    }
    lay_out(cursors, present, mixed, lanes, coloring);

    Batch *batches = coloring->batches = arena_take_zeroed(arena, coloring->batch_count, sizeof(Batch));
    for (const ColorItem *constraint = constraints; constraint < constraints + count; constraint++) {
        uint32_t *cursor = &cursors[constraint->color][constraint->variant], lane = *cursor & (lanes - 1);
        Batch *batch = &batches[*cursor >> __builtin_ctz(lanes)];
        *cursor += is_overflow(constraint->color) ? lanes : 1;
        batch->a[lane] = constraint->a * SLOT_BYTES;
        batch->b[lane] = constraint->b * SLOT_BYTES;
        batch->fixed = constraint->a == NO_INDEX;
        batch->items[lane] = constraint->item;
        batch->variant = constraint->variant > batch->variant ? constraint->variant : batch->variant;
        batch->features |= constraint->features;
        batch->filled++;
    }
    for (Batch *batch = batches; batch < batches + coloring->batch_count; batch++) {
        for (uint32_t lane = batch->filled; lane < lanes; lane++) {
            batch->a[lane] = batch->a[0];
            batch->b[lane] = batch->b[0];
            batch->items[lane] = batch->items[0];
        }
    }
}
