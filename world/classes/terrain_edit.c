/* Brushes. Each works out new numbers for a rectangle, and writes them as a patch. */
#include "world/classes/terrain.h"

#include <string.h>

const char *const terrain_sculpt_modes[] = {"raise", "lower", "smooth", "flatten", NULL};

/* A disc on the grid, and room for the numbers of the rectangle around it. */
typedef struct Brush {
    double column, row, cell_x, cell_z, radius;
    ListPatch patch;
    float *numbers;
} Brush;

static void cover(double center, double reach, uint32_t resolution, uint32_t *first, uint32_t *count) {
    double low = fmax(ceil(center - reach), 0), high = fmin(floor(center + reach), resolution - 1);
    *first = low <= high ? (uint32_t)low : 0;
    *count = low <= high ? (uint32_t)(high - low) + 1 : 0;
}

static bool brush_begin(Brush *brush, World *world, const Terrain *terrain, float x, float z, float radius,
                        Error *err) {
    if (!(fabsf(x) <= PART_MAX_COORDINATE && fabsf(z) <= PART_MAX_COORDINATE))
        return fail(err, "x and z: expected numbers within %g of 0", PART_MAX_COORDINATE);
    if (!(radius > 0 && isfinite(radius))) return fail(err, "radius: expected a number above 0, found %g", radius);
    Vec3 at = terrain_locate(world, terrain, x, z), size = terrain->part.size;
    uint32_t n = terrain->resolution;
    double cells = n - 1;
    *brush = (Brush){((double)at.x / size.x + 0.5) * cells,
                     ((double)at.z / size.z + 0.5) * cells,
                     size.x / cells,
                     size.z / cells,
                     radius,
                     {n}};
    ListPatch *patch = &brush->patch;
    cover(brush->column, radius / brush->cell_x, n, &patch->column, &patch->columns);
    cover(brush->row, radius / brush->cell_z, n, &patch->row, &patch->rows);
    brush->numbers = memory_new((size_t)patch->columns * patch->rows, sizeof(float));
    return true;
}

/* 1 at the centre, 0 at the rim, and less beyond. */
static double brush_nearness(const Brush *brush, uint32_t column, uint32_t row) {
    double x = (column - brush->column) * brush->cell_x, z = (row - brush->row) * brush->cell_z;
    return 1 - sqrt(x * x + z * z) / brush->radius;
}

static bool brush_end(Brush *brush, World *world, Terrain *terrain, int row, bool changed, Error *err) {
    NumberList numbers = {brush->numbers, changed ? brush->patch.columns * brush->patch.rows : 0};
    bool written =
        !changed || world_terrain_patch(world, terrain, &terrain_class.properties[row], brush->patch, numbers, err);
    memory_free(brush->numbers);
    return written;
}

/* Beyond the border it is that of the border. */
static float height_at(const Terrain *terrain, double column, double row) {
    float last = (float)(terrain->resolution - 1);
    if (!terrain->heights.count) return 0;
    return terrain->heights.items[(uint32_t)clamp_f((float)row, 0, last) * terrain->resolution +
                                  (uint32_t)clamp_f((float)column, 0, last)];
}

static double mean_around(const Terrain *terrain, double column, double row) {
    double sum = 0;
    for (int z = -1; z <= 1; z++)
        for (int x = -1; x <= 1; x++) sum += height_at(terrain, column + x, row + z);
    return sum / 9;
}

bool world_terrain_sculpt(World *world, Terrain *terrain, float x, float z, float radius, float strength,
                          SculptMode mode, Error *err) {
    if (!isfinite(strength)) return fail(err, "strength: expected a finite number");
    Brush brush;
    if (!brush_begin(&brush, world, terrain, x, z, radius, err)) return false;
    ListPatch patch = brush.patch;
    float *next = brush.numbers, bound = terrain->part.size.y, share = clamp_f(strength, 0, 1);
    double level = height_at(terrain, brush.column + 0.5, brush.row + 0.5);
    bool changed = false;
    for (uint32_t row = patch.row; row < patch.row + patch.rows; row++)
        for (uint32_t column = patch.column; column < patch.column + patch.columns; column++) {
            float old = height_at(terrain, column, row);
            double step = mode == SCULPT_RAISE ? strength
                          : mode == SCULPT_LOWER
                              ? -strength
                              : share * ((mode == SCULPT_SMOOTH ? mean_around(terrain, column, row) : level) - old);
            double height = old + step * smoothstep(fmax(brush_nearness(&brush, column, row), 0));
            *next = clamp_f((float)height, min_f(-bound, old), max_f(bound, old));
            changed |= *next++ != old;
        }
    return brush_end(&brush, world, terrain, TERRAIN_PROPERTY_HEIGHTS, changed, err);
}

bool world_terrain_paint(World *world, Terrain *terrain, float x, float z, float radius, const char *material,
                         Error *err) {
    const Property choice = {"material", TYPE_STRING, .choices = terrain_materials};
    if (!world_check_value(world, &choice, &(Value){TYPE_STRING, .string = material}, err))
        return fail_in(err, "material: ");
    Brush brush;
    if (!brush_begin(&brush, world, terrain, x, z, radius, err)) return false;
    ListPatch patch = brush.patch;
    float *next = brush.numbers, paint = (float)property_choice_index(&choice, material) + 1;
    bool changed = false;
    for (uint32_t row = patch.row; row < patch.row + patch.rows; row++)
        for (uint32_t column = patch.column; column < patch.column + patch.columns; column++) {
            float old = terrain->materials.count ? terrain->materials.items[row * patch.stride + column] : 0;
            *next = brush_nearness(&brush, column, row) >= 0 ? paint : old;
            changed |= *next++ != old;
        }
    return brush_end(&brush, world, terrain, TERRAIN_PROPERTY_MATERIALS, changed, err);
}
