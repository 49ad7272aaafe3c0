#include "server/replicate/interest/grid.h"

/* Coordinates wrap in a key; far cells that share one only add to what is collected. */
enum { COORDINATE_BITS = 20, LEVEL_SHIFT = 3 * COORDINATE_BITS, LEVEL_GROWTH = 4 };

static int32_t cell_along(float coordinate, float width) {
    return (int32_t)floorf(clamp_f(coordinate / width, -1e9f, 1e9f));
}

static uint64_t key_of(uint32_t level, int32_t x, int32_t y, int32_t z) {
    const uint64_t mask = (1u << COORDINATE_BITS) - 1;
    return (uint64_t)(level + 1) << LEVEL_SHIFT | ((uint32_t)x & mask) << 2 * COORDINATE_BITS |
           ((uint32_t)y & mask) << COORDINATE_BITS | ((uint32_t)z & mask);
}

/* A spot reaches at most half a cell beyond its own. */
static uint64_t cell_of(const Grid *grid, const Spot *spot) {
    uint32_t level = 0;
    float width = grid->width;
    for (; level < GRID_LEVELS - 1 && spot->reach > width / 2; level++) width *= LEVEL_GROWTH;
    return key_of(level, cell_along(spot->center.x, width), cell_along(spot->center.y, width),
                  cell_along(spot->center.z, width));
}

static void take_out(Grid *grid, const Spot *spot) {
    grid->counts[(spot->cell >> LEVEL_SHIFT) - 1]--;
    if (spot->next != NO_INDEX) grid->spots.items[spot->next].previous = spot->previous;
    if (spot->previous != NO_INDEX)
        grid->spots.items[spot->previous].next = spot->next;
    else if (spot->next != NO_INDEX)
        map_put(&grid->cells, spot->cell, spot->next);
    else
        map_remove(&grid->cells, spot->cell);
}

void grid_file(Grid *grid, uint32_t index, bool wanted) {
    Spot *spot = &grid->spots.items[index];
    uint64_t cell = wanted && grid->width > 0 ? cell_of(grid, spot) : 0;
    if (cell == spot->cell) return;
    if (spot->cell) take_out(grid, spot);
    spot->cell = cell;
    if (!cell) return;
    grid->counts[(cell >> LEVEL_SHIFT) - 1]++;
    spot->previous = NO_INDEX;
    spot->next = map_get(&grid->cells, cell);
    if (spot->next != NO_INDEX) grid->spots.items[spot->next].previous = index;
    map_put(&grid->cells, cell, index);
}

void grid_reset(Grid *grid, float width) {
    map_free(&grid->cells);
    array_each(Spot, spot, &grid->spots) spot->cell = 0;
    *grid = (Grid){{grid->spots.items, grid->spots.count, grid->spots.capacity}, width};
}

static void collect_cell(const Grid *grid, uint64_t cell, IndexArray *found) {
    for (uint32_t i = map_get(&grid->cells, cell); i != NO_INDEX; i = grid->spots.items[i].next) array_push(found, i);
}

void grid_collect(const Grid *grid, Vec3 point, float radius, IndexArray *found) {
    float width = grid->width;
    for (uint32_t level = 0; level < GRID_LEVELS; level++, width *= LEVEL_GROWTH) {
        if (!grid->counts[level]) continue;
        int32_t low[3], high[3];
        for (int i = 0; i < 3; i++) {
            low[i] = cell_along(vec3_at(point, i) - radius - width / 2, width);
            high[i] = cell_along(vec3_at(point, i) + radius + width / 2, width);
        }
        for (int32_t x = low[0]; x <= high[0]; x++)
            for (int32_t y = low[1]; y <= high[1]; y++)
                for (int32_t z = low[2]; z <= high[2]; z++) collect_cell(grid, key_of(level, x, y, z), found);
    }
}

void grid_free(Grid *grid) {
    map_free(&grid->cells);
    array_free(&grid->spots);
}
