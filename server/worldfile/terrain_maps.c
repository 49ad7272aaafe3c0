/* A Terrain's `heightMap` and `materialMap`, into its `heights` and `materials`. */
#include "server/worldfile/image.h"
#include "server/worldfile/loader.h"
#include "world/classes/terrain.h"

/* Black leaves a point unpainted. The others follow terrain_materials. */
static const Vec3 paints[] = {{0, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0.5f, 0.5f, 0.5f}, {1, 1, 1}, {1, 0, 0}, {0, 0, 1}};

static float nearest_paint(const float color[4]) {
    Vec3 given = {color[0], color[1], color[2]};
    size_t best = 0;
    for (size_t i = 1; color[3] >= 0.5f && i < COUNT_OF(paints); i++)
        if (vec3_distance(given, paints[i]) < vec3_distance(given, paints[best])) best = i;
    return (float)best;
}

static bool read_map(Loader *loader, Terrain *terrain, bool of_heights, bool keeps_resolution, Error *err) {
    const char *path = of_heights ? terrain->height_map : terrain->material_map,
               *list = of_heights ? "heights" : "materials";
    if (!path[0]) return true;
    if ((of_heights ? terrain->heights : terrain->materials).count)
        return fail(err, of_heights ? "give one of \"heights\", \"generate\" and \"heightMap\""
                                    : "give \"materials\" or \"materialMap\", not both");
    ImageGrid grid = {keeps_resolution ? terrain->resolution : 0, TERRAIN_MAX_RESOLUTION, of_heights};
    Bytes file = {0};
    array_push(&loader->source->inputs, memory_copy_text(path));
    bool read = project_read_bytes(&loader->source->project, path, IMAGE_MAX_BYTES, &file, err) &&
                image_sample(path, file, &grid, err);
    array_free(&file);
    if (!read) return fail_in(err, "%s: ", of_heights ? "heightMap" : "materialMap");
    uint32_t count = grid.side * grid.side;
    float *numbers = memory_new(count, sizeof *numbers);
    for (uint32_t i = 0; i < count; i++) {
        const float *color = grid.points[i];
        numbers[i] = of_heights ? (float)(((double)color[0] + color[1] + color[2]) / 3) * terrain->part.size.y
                                : nearest_paint(color);
    }
    Instance *instance = &terrain->part.instance;
    read = world_set_named(loader->world, instance, "resolution", value_integer(grid.side), err) &&
           world_set_named(loader->world, instance, list, (Value){TYPE_NUMBERS, .numbers = {numbers, count}}, err);
    free(numbers);
    free(grid.points);
    return read;
}

bool loader_read_terrain_maps(Loader *loader, Instance *instance, bool has_resolution, Error *err) {
    Terrain *terrain = (Terrain *)instance;
    return instance->class != &terrain_class ||
           (read_map(loader, terrain, true, has_resolution || terrain->materials.count, err) &&
            read_map(loader, terrain, false, has_resolution || terrain->heights.count, err));
}
