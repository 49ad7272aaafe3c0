/* A cut is judged by how much hollow the hulls of its two sides still cover, deep hollow counting most. Those hulls are
 * estimated from the farthest voxels in a few directions. No single cut uncovers the hole of a ring, so the best of
 * each axis is judged again by the best cuts that could follow. */
#include "physics/decompose/cut.h"

#include "base/hash.h"
#include "physics/shapes/hull_shell.h"

enum { DIRECTIONS = 50, EVEN_CUTS = 8, FOLLOWING_CUTS = 2, FLAT_CUTS = 4, SHELL_SCALE = 512 };
enum { MAX_PROBES = 400, PROBE_TRIES = 8000 };
#define PAST_THE_FACE 0.002f /* voxels; a face on the cut would else belong to both sides */
#define LEAST_FLAT_AREA 4    /* voxels² */
/* These three settle what the hollow leaves open: for a cut in the middle, for one along a face, and for less volume.
 */
#define BALANCE 0.05
#define FLAT_BONUS 0.02
#define VOLUME_COST 0.05

typedef struct Extremes {
    int reach[DIRECTIONS];
    uint8_t at[DIRECTIONS][3];
    bool any;
} Extremes;

/* The low side ends with layer `last`, and the high side begins with `first`. */
typedef struct Cut {
    int axis, last, first;
    float at;
    double cost;
} Cut;

/* A point of the hollow that the cell's hull covers. Its weight is its squared distance from the solid. */
typedef struct Probe {
    GridPoint at;
    double weight;
} Probe;

typedef struct Search {
    const Voxels *voxels;
    double weight, volume; /* of all probes, and of that hull */
    int directions[DIRECTIONS][3];
    Probe probes[MAX_PROBES];
    uint32_t probe_count;
} Search;

/* For each layer across an axis, the extremes of all up to it, and of all from it on. */
typedef struct Layers {
    const Search *search;
    int axis, low, high;
    Extremes *up_to, *from;
} Layers;

/* Toward the faces, edges and corners of a cube, and between its faces and edges. */
static void list_directions(Search *search) {
    int count = 0;
    for (int code = 0; code < 125; code++) {
        int d[3] = {code / 25 - 2, code / 5 % 5 - 2, code % 5 - 2}, squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        if ((squared >= 1 && squared <= 3) || squared == 5) memcpy(search->directions[count++], d, sizeof d);
    }
}

static void offer(const Search *search, Extremes *extremes, const int at[3]) {
    for (int i = 0; i < DIRECTIONS; i++) {
        const int *d = search->directions[i];
        int reach = d[0] * at[0] + d[1] * at[1] + d[2] * at[2];
        if (extremes->any && reach <= extremes->reach[i]) continue;
        extremes->reach[i] = reach;
        for (int k = 0; k < 3; k++) extremes->at[i][k] = (uint8_t)at[k];
    }
    extremes->any = true;
}

static void unite(Extremes *extremes, const Extremes *other) {
    if (!extremes->any) *extremes = *other;
    for (int i = 0; other->any && i < DIRECTIONS; i++)
        if (other->reach[i] > extremes->reach[i])
            extremes->reach[i] = other->reach[i], memcpy(extremes->at[i], other->at[i], 3);
}

/* Only the two ends of each row can be on a hull. */
static void scan_layer(const Search *search, const Cell *cell, int axis, int layer, Extremes *extremes) {
    const Voxels *voxels = search->voxels;
    int along = axis == 2 ? 1 : 2, across = 3 - axis - along, at[3];
    at[axis] = layer;
    for (at[across] = cell->low[across]; at[across] <= cell->high[across]; at[across]++) {
        for (at[along] = cell->low[along]; at[along] <= cell->high[along] && !voxels->cells[voxels_index(voxels, at)];)
            at[along]++;
        if (at[along] > cell->high[along]) continue;
        offer(search, extremes, at);
        for (at[along] = cell->high[along]; !voxels->cells[voxels_index(voxels, at)];) at[along]--;
        offer(search, extremes, at);
    }
}

static Layers scan_layers(const Search *search, const Cell *cell, int axis) {
    size_t count = (size_t)search->voxels->size[axis];
    Layers layers = {search, axis, cell->high[axis] + 1, -1, memory_new(2 * count, sizeof(Extremes))};
    layers.from = layers.up_to + count;
    for (int i = cell->low[axis]; i <= cell->high[axis]; i++) {
        scan_layer(search, cell, axis, i, &layers.from[i]);
        if (layers.from[i].any) layers.low = layers.low < i ? layers.low : i, layers.high = i;
        layers.up_to[i] = layers.from[i];
    }
    for (int i = layers.low; i < layers.high; i++) unite(&layers.up_to[i + 1], &layers.up_to[i]);
    for (int i = layers.high; i > layers.low; i--) unite(&layers.from[i - 1], &layers.from[i]);
    return layers;
}

static bool wrap(const Extremes *extremes, GridPoint points[DIRECTIONS], Shell *shell) {
    uint32_t chosen[DIRECTIONS];
    for (uint32_t i = 0; i < DIRECTIONS; i++) {
        const uint8_t *at = extremes->at[chosen[i] = i];
        points[i] =
            (GridPoint){(int64_t)SHELL_SCALE * at[0], (int64_t)SHELL_SCALE * at[1], (int64_t)SHELL_SCALE * at[2]};
    }
    shell->points = points;
    return extremes->any && shell_wrap(shell, chosen, DIRECTIONS);
}

static double volume_of(const Shell *shell) {
    double volume = 0;
    for (const ShellFace *face = shell->faces; face < shell->faces + shell->face_count; face++)
        volume -= shell_height(shell, face, 0) * face->normal_length / 6;
    return volume;
}

static bool covers(const Shell *shell, GridPoint point) {
    for (const ShellFace *face = shell->faces; face < shell->faces + shell->face_count; face++) {
        GridPoint n = face->normal, on = shell->points[face->corners[0]];
        if (n.x * (point.x - on.x) + n.y * (point.y - on.y) + n.z * (point.z - on.z) > 0) return false;
    }
    return true;
}

/* They lie between the voxels' centres, so that none is on a cut. The random numbers are seeded alike each time. */
static void scatter_probes(Search *search, const Cell *cell, const Extremes *whole) {
    GridPoint points[DIRECTIONS];
    Shell shell;
    if (!wrap(whole, points, &shell)) return;
    search->volume = volume_of(&shell);
    for (uint64_t tried = 0; tried < PROBE_TRIES && search->probe_count < MAX_PROBES; tried++) {
        int at[3];
        for (int i = 0; i < 3; i++)
            at[i] = cell->low[i] + (int)(hash_mix(3 * tried + i) % (uint64_t)(cell->high[i] - cell->low[i] + 1));
        Probe probe = {{SHELL_SCALE * at[0] + 1, SHELL_SCALE * at[1] + 1, SHELL_SCALE * at[2] + 1},
                       search->voxels->squared_distances[voxels_index(search->voxels, at)]};
        if (!probe.weight || !covers(&shell, probe.at)) continue;
        search->probes[search->probe_count++] = probe;
        search->weight += probe.weight;
    }
}

/* The hull of the whole cell costs about 1. */
static double cost_of(const Search *search, const Extremes *extremes) {
    GridPoint points[DIRECTIONS];
    Shell shell;
    if (!wrap(extremes, points, &shell)) return 0;
    double weight = 0;
    for (const Probe *probe = search->probes; probe < search->probes + search->probe_count; probe++)
        weight += covers(&shell, probe->at) ? probe->weight : 0;
    return weight / search->weight + VOLUME_COST * volume_of(&shell) / search->volume;
}

static void try_cut(const Layers *layers, int last, int first, float at, Cut *best) {
    if (last < layers->low || last >= layers->high || first <= layers->low || first > layers->high) return;
    double off_center = fabs(2.0 * (at - (float)layers->low) / (layers->high - layers->low) - 1);
    double cost = cost_of(layers->search, &layers->up_to[last]) + cost_of(layers->search, &layers->from[first]) +
                  (last == first ? BALANCE * off_center : -FLAT_BONUS);
    if (cost < best->cost) *best = (Cut){layers->axis, last, first, at, cost};
}

/* Both sides have the layer that is cut through, so a convex shape gains nothing. */
static Cut best_even_cut(const Layers *layers, int count, bool refined) {
    Cut best = {.cost = INFINITY};
    int span = layers->high - layers->low;
    for (int i = 1; i <= count + 1; i++) {
        int layer = layers->low + span * i / (count + 2);
        try_cut(layers, layer, layer, (float)layer, &best);
    }
    for (int step = span / (count + 2) / 2 + 1; refined && best.cost < INFINITY && step; step /= 2)
        for (int middle = best.last, layer = middle - step; layer <= middle + step; layer += 2 * step)
            try_cut(layers, layer, layer, (float)layer, &best);
    return best;
}

typedef struct FlatFace {
    float area, largest, at;
} FlatFace;

/* A cut along a face leaves walls and floors exact. The face's layer goes to one side alone. */
static void try_flat_cuts(const Voxels *voxels, const Layers *layers, const IndexArray *triangles, Cut *best) {
    int axis = layers->axis;
    FlatFace *faces = memory_new((size_t)voxels->size[axis], sizeof *faces);
    array_each(const uint32_t, triangle, triangles) {
        Vec3 c[3];
        voxels_triangle(voxels, *triangle, c);
        float at = vec3_at(c[0], axis);
        if (fabsf(vec3_at(c[1], axis) - at) > PAST_THE_FACE / 2 || fabsf(vec3_at(c[2], axis) - at) > PAST_THE_FACE / 2)
            continue;
        FlatFace *face = &faces[(int)(at + 0.5f)];
        float area = vec3_length(vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0]))) / 2;
        face->area += area;
        if (area > face->largest) face->largest = area, face->at = at;
    }
    for (int tried = 0; tried < FLAT_CUTS; tried++) {
        int layer = 0;
        for (int i = layers->low + 1; i < layers->high; i++)
            if (faces[i].area > faces[layer].area) layer = i;
        if (faces[layer].area < LEAST_FLAT_AREA) break;
        faces[layer].area = 0;
        try_cut(layers, layer, layer + 1, faces[layer].at + PAST_THE_FACE, best);
        try_cut(layers, layer - 1, layer, faces[layer].at - PAST_THE_FACE, best);
    }
    /* A skin's outermost layer is a wall of no thickness. */
    int low = layers->low, high = layers->high;
    if (low < high && faces[low].area >= LEAST_FLAT_AREA && !voxels->is_simple)
        try_cut(layers, low, low + 1, faces[low].at + PAST_THE_FACE, best);
    if (low < high && faces[high].area >= LEAST_FLAT_AREA && !voxels->is_simple)
        try_cut(layers, high - 1, high, faces[high].at - PAST_THE_FACE, best);
    memory_free(faces);
}

static Vec3 with_coordinate(Vec3 v, int axis, float value) {
    return vec3(axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z);
}

static void divide(const Cell *cell, Cut cut, Cell sides[2]) {
    sides[0] = sides[1] = *cell;
    sides[0].high[cut.axis] = cut.last, sides[0].bounds.max = with_coordinate(cell->bounds.max, cut.axis, cut.at);
    sides[1].low[cut.axis] = cut.first, sides[1].bounds.min = with_coordinate(cell->bounds.min, cut.axis, cut.at);
}

/* The cost of its hull, or less after one more cut. */
static double look_ahead(const Search *search, const Cell *cell) {
    double least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        Layers layers = scan_layers(search, cell, axis);
        if (!axis) least = layers.high < 0 ? 0 : cost_of(search, &layers.up_to[layers.high]);
        least = fmin(least, best_even_cut(&layers, FOLLOWING_CUTS, false).cost);
        memory_free(layers.up_to);
    }
    return least;
}

bool cut_cell(const Voxels *voxels, const Cell *cell, const IndexArray *triangles, Cell sides[2]) {
    Search search = {voxels, 1, 1};
    list_directions(&search);
    Cut best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        Layers layers = scan_layers(&search, cell, axis);
        if (!axis && layers.high >= 0) scatter_probes(&search, cell, &layers.up_to[layers.high]);
        Cut cut = best_even_cut(&layers, EVEN_CUTS, true);
        try_flat_cuts(voxels, &layers, triangles, &cut);
        memory_free(layers.up_to);
        if (cut.cost == INFINITY) continue;
        divide(cell, cut, sides);
        cut.cost += look_ahead(&search, &sides[0]) + look_ahead(&search, &sides[1]);
        if (cut.cost < best.cost) best = cut;
    }
    if (best.cost == INFINITY) return false;
    divide(cell, best, sides);
    return true;
}
