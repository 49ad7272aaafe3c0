/* Rolling hills from a seed. */
#include "base/hash.h"
#include "world/classes/terrain.h"

#define HILL_STUDS 96 /* from one of the broadest hills to the next */
enum { OCTAVES = 4 };

/* Value noise in [0, 1). Worlds depend on its every bit, so it must never change. */
static double noise(uint64_t seed, double x, double z) {
    double column = floor(x), row = floor(z), u = smoothstep(x - column), v = smoothstep(z - row), corners[4];
    for (uint32_t i = 0; i < 4; i++) {
        uint64_t place = map_key((uint32_t)(int32_t)column + i % 2, (uint32_t)(int32_t)row + i / 2);
        corners[i] = (double)(hash_mix(seed + hash_mix(place)) >> 11) * 0x1p-53;
    }
    double near = corners[0] + (corners[1] - corners[0]) * u, far = corners[2] + (corners[3] - corners[2]) * u;
    return near + (far - near) * v;
}

/* Each octave is finer, lower, and turned, which hides the grid. In [0, 1). */
static double hills(uint64_t seed, double x, double z) {
    double sum = 0, total = 0, weight = 1;
    for (uint64_t octave = 1; octave <= OCTAVES; octave++) {
        double turned = 1.6 * x + 1.2 * z + 0.37;
        sum += weight * noise(hash_mix(hash_mix(seed) + octave), x, z);
        total += weight;
        weight *= 0.4;
        z = 1.6 * z - 1.2 * x + 0.61;
        x = turned;
    }
    return smoothstep(sum / total);
}

bool world_terrain_generate(World *world, Terrain *terrain, int64_t seed, float hilliness, Error *err) {
    if (!(hilliness >= 0 && hilliness <= 1)) return fail(err, "hilliness: expected 0 to 1, found %g", hilliness);
    uint32_t n = terrain->resolution;
    Vec3 size = terrain->part.size;
    double breadth = min_f(HILL_STUDS * world_stud(world), max_f(size.x, size.z) / 2), cells = n - 1;
    float *heights = memory_new((size_t)n * n, sizeof *heights);
    for (uint32_t z = 0; z < n; z++)
        for (uint32_t x = 0; x < n; x++)
            heights[z * n + x] = hilliness * size.y *
                                 (float)hills((uint64_t)seed, (x / cells - 0.5) * size.x / breadth,
                                              (z / cells - 0.5) * size.z / breadth);
    bool set = world_set(world, &terrain->part.instance, &terrain_class.properties[TERRAIN_PROPERTY_HEIGHTS],
                         (Value){TYPE_NUMBERS, .numbers = {heights, n * n}}, err);
    memory_free(heights);
    return set;
}
