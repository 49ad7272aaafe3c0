#include "world/character/crowd_grid.h"

enum { MOST_CELLS = 64, MISSES_PER_FIND = 8 };

/* In mean radii. */
#define WIDEST 2.0f
#define CELL 8.0f

/* A client's characters are wherever its server says, so the cell is kept within an integer. */
static int32_t cell_at(const CrowdGrid *grid, float coordinate) {
    return (int32_t)floorf(clamp_f(coordinate * grid->per_cell, -1e9f, 1e9f));
}

static uint32_t bucket_of(const CrowdGrid *grid, int32_t x, int32_t z) {
    return ((uint32_t)x * 0x9E3779B1u + (uint32_t)z * 0x85EBCA77u) >> 8 & (grid->starts.count - 2);
}

static uint32_t bucket_at(const CrowdGrid *grid, Vec3 position) {
    return bucket_of(grid, cell_at(grid, position.x), cell_at(grid, position.z));
}

/* A counting sort. */
void crowd_grid_build(CrowdGrid *grid, const PhysPlaced *shapes, uint32_t count, const bool *chosen) {
    float sum = 0;
    uint32_t buckets = 1;
    for (uint32_t i = 0; i < count; i++) sum += shapes[i].shape.half.x;
    while (buckets < 2 * count) buckets *= 2;
    float mean = count ? sum / (float)count : 1;
    grid->per_cell = 1 / (CELL * mean);
    grid->reach = 0;
    grid->giants.count = 0;
    array_resize(&grid->starts, buckets + 1);
    uint32_t *starts = memset(grid->starts.items, 0, grid->starts.count * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        if (chosen && !chosen[i]) continue;
        if (shapes[i].shape.half.x > WIDEST * mean) {
            array_push(&grid->giants, i);
            continue;
        }
        grid->reach = max_f(grid->reach, shapes[i].shape.half.x);
        starts[bucket_at(grid, shapes[i].pose.position)]++;
    }
    for (uint32_t i = 1; i <= buckets; i++) starts[i] += starts[i - 1];
    array_resize(&grid->members, starts[buckets]);
    for (uint32_t i = count; i--;)
        if ((!chosen || chosen[i]) && shapes[i].shape.half.x <= WIDEST * mean)
            grid->members.items[--starts[bucket_at(grid, shapes[i].pose.position)]] = i;
}

typedef struct Finding {
    const PhysPlaced *shapes;
    Aabb box;
    uint32_t turn, *found, count, most;
} Finding;

/* Two cells may share a bucket, so one may be met twice. */
static inline void look_through(Finding *finding, const uint32_t *members, uint32_t count, uint32_t most_looks) {
    uint32_t at = count > finding->most ? finding->turn % count : 0;
    for (uint32_t left = count < most_looks ? count : most_looks; left && finding->count < finding->most; left--) {
        const PhysPlaced *placed = &finding->shapes[members[at]];
        bool is_new = aabb_overlaps(finding->box, aabb_around(placed->pose.position, placed->shape.half));
        for (uint32_t i = 0; is_new && i < finding->count; i++) is_new = finding->found[i] != members[at];
        if (is_new) finding->found[finding->count++] = members[at];
        if (++at == count) at = 0;
    }
}

uint32_t crowd_grid_find(const CrowdGrid *grid, const PhysPlaced *shapes, Aabb box, float slack, uint32_t turn,
                         uint32_t *found, uint32_t most) {
    Finding finding = {shapes, box, turn, .most = most};
    finding.found = found;
    if (grid->giants.count) look_through(&finding, grid->giants.items, grid->giants.count, UINT32_MAX);
    if (!grid->members.count) return finding.count;
    box = aabb_grown(box, grid->reach + slack);
    if (((box.max.x - box.min.x) * grid->per_cell + 1) * ((box.max.z - box.min.z) * grid->per_cell + 1) > MOST_CELLS) {
        look_through(&finding, grid->members.items, grid->members.count, UINT32_MAX);
        return finding.count;
    }
    for (int32_t x = cell_at(grid, box.min.x), last_x = cell_at(grid, box.max.x); x <= last_x; x++) {
        for (int32_t z = cell_at(grid, box.min.z), last_z = cell_at(grid, box.max.z); z <= last_z; z++) {
            const uint32_t *start = &grid->starts.items[bucket_of(grid, x, z)];
            look_through(&finding, grid->members.items + start[0], start[1] - start[0], MISSES_PER_FIND * most);
        }
    }
    return finding.count;
}

void crowd_grid_free(CrowdGrid *grid) {
    array_free(&grid->starts);
    array_free(&grid->members);
    array_free(&grid->giants);
}
