#include "physics/decompose/voxels.h"

#include "physics/broadphase/bounds.h"
#include "physics/shapes/moments.h"

#define MOST_RAY_TESTS 2e7  /* along one axis; a mesh of many large triangles gets a coarser grid */
#define WIDE_OPEN_SHARE 0.2 /* of the rays along an axis that never come out */
#define FAR 1e9f
enum { VOTE = 4, VOTES = 3 * VOTE, REACHED = 16, LEAST_RESOLUTION = 4, MASS_DENSITY = 3 };

static size_t count_of(const Voxels *voxels) { return (size_t)voxels->size[0] * voxels->size[1] * voxels->size[2]; }

static size_t nearest_index(const Voxels *voxels, Vec3 p) {
    return voxels_index(voxels, (int[]){(int)(p.x + 0.5f), (int)(p.y + 0.5f), (int)(p.z + 0.5f)});
}

static bool lay_grid(Voxels *voxels, int resolution) {
    const PhysTriangles *mesh = voxels->mesh;
    for (uint32_t i = 0; i < mesh->point_count; i++)
        voxels->points[i] = mat3_apply_transposed(voxels->axes, mesh->points[i]);
    Aabb bounds = BOUNDS_OF_NOTHING;
    double squares = 0;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        Vec3 c[3];
        voxels_triangle(voxels, triangle, c);
        Aabb box = {vec3_min(c[0], vec3_min(c[1], c[2])), vec3_max(c[0], vec3_max(c[1], c[2]))};
        Vec3 side = vec3_sub(box.max, box.min);
        bounds = aabb_union(bounds, box);
        squares += max_f(side.x * side.y, max_f(side.y * side.z, side.z * side.x));
    }
    Vec3 extent = vec3_sub(bounds.max, bounds.min);
    float longest = vec3_greatest(extent);
    if (!(longest > 1e-15f && longest < 1e15f && squares > 0)) return false;
    voxels->longest =
        (float)fmax(LEAST_RESOLUTION, fmin(resolution, longest * sqrt(MOST_RAY_TESTS / squares) / MASS_DENSITY));
    voxels->spacing = longest / voxels->longest;
    /* The odd margins keep the voxels' centres off the faces of a mesh with round measures. */
    voxels->origin = vec3_add_scaled(bounds.min, vec3(1.6180f, 1.7071f, 1.5772f), -voxels->spacing);
    for (uint32_t i = 0; i < mesh->point_count; i++)
        voxels->points[i] = vec3_scale(vec3_sub(voxels->points[i], voxels->origin), 1 / voxels->spacing);
    for (int i = 0; i < 3; i++) voxels->size[i] = (int)(vec3_at(extent, i) / voxels->spacing) + 5;
    return true;
}

/* Rows run parallel to the shortest edge, so that a thin triangle takes few points. */
static void mark_triangle(Voxels *voxels, const Vec3 c[3]) {
    int tip = 0;
    for (int i = 1; i < 3; i++)
        if (vec3_distance(c[(i + 1) % 3], c[(i + 2) % 3]) < vec3_distance(c[(tip + 1) % 3], c[(tip + 2) % 3])) tip = i;
    Vec3 a = c[(tip + 1) % 3], b = c[(tip + 2) % 3];
    int rows = 1 + (int)(2 * max_f(vec3_distance(c[tip], a), vec3_distance(c[tip], b)));
    for (int row = 0; row <= rows; row++) {
        Vec3 from = vec3_lerp(c[tip], a, (float)row / (float)rows), to = vec3_lerp(c[tip], b, (float)row / (float)rows);
        int steps = 1 + (int)(2 * vec3_distance(from, to));
        for (int step = 0; step <= steps; step++)
            voxels->cells[nearest_index(voxels, vec3_lerp(from, to, (float)step / (float)steps))] |= VOXEL_SURFACE;
    }
}

/* Returns whether the mesh is wide open that way. */
static bool vote_along(Voxels *voxels, int axis) {
    RayHits hits = rays_cast(voxels, axis, 1);
    array_each(const RaySpan, span, &hits.spans) {
        int at[3];
        at[(axis + 1) % 3] = span->across[0], at[(axis + 2) % 3] = span->across[1];
        for (at[axis] = (int)ceilf(span->from); (float)at[axis] < span->to; at[axis]++)
            voxels->cells[voxels_index(voxels, at)] += VOTE;
    }
    array_free(&hits.spans);
    voxels->is_simple &= !hits.overlaps && !hits.open_rays;
    return hits.open_rays > WIDE_OPEN_SHARE * hits.rays;
}

/* The border is all outside, so a step that wraps round a side does no harm. */
static void flood_from_outside(Voxels *voxels) {
    int64_t row = voxels->size[2], layer = row * voxels->size[1], count = (int64_t)count_of(voxels);
    const int64_t steps[] = {1, -1, row, -row, layer, -layer};
    IndexArray waiting = {0};
    for (array_push(&waiting, 0); waiting.count;) {
        int64_t from = array_pop(&waiting);
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            int64_t to = from + steps[i];
            if (to < 0 || to >= count || voxels->cells[to] & (VOXEL_SURFACE | REACHED)) continue;
            voxels->cells[to] |= REACHED;
            array_push(&waiting, (uint32_t)to);
        }
    }
    array_free(&waiting);
}

/* Two axes of three decide, which forgives a small hole. A cup made of one skin would be full by that rule, so in a
 * mesh that is wide open, what can be reached from outside is outside. */
static void find_inside(Voxels *voxels) {
    bool wide_open = false;
    for (int axis = 0; axis < 3; axis++) wide_open |= vote_along(voxels, axis);
    if (wide_open) flood_from_outside(voxels);
    for (uint8_t *cell = voxels->cells; cell < voxels->cells + count_of(voxels); cell++) {
        bool inside = (*cell & VOTES) >= 2 * VOTE && !(*cell & REACHED) && !(wide_open && *cell & VOXEL_SURFACE);
        *cell = (uint8_t)((*cell & VOXEL_SURFACE) | (inside ? VOXEL_INSIDE : 0));
    }
}

typedef struct Parabola {
    int at;
    float height, begins;
} Parabola;

/* d(q) = min over p of d(p) + (q - p)², as the lower envelope of parabolas (Felzenszwalb and Huttenlocher, 2012). */
static void spread_line(float *line, size_t stride, int count, Parabola *envelope) {
    int used = 0;
    for (int q = 0; q < count; q++) {
        Parabola next = {q, line[q * stride], -FAR};
        if (next.height == FAR) continue;
        for (; used; used--) {
            const Parabola *last = &envelope[used - 1];
            next.begins =
                (next.height - last->height + (float)(q * q - last->at * last->at)) / (float)(2 * (q - last->at));
            if (next.begins > last->begins) break;
        }
        envelope[used++] = next;
    }
    for (int q = 0, i = 0; used && q < count; q++) {
        while (i + 1 < used && envelope[i + 1].begins < (float)q) i++;
        line[q * stride] = envelope[i].height + (float)((q - envelope[i].at) * (q - envelope[i].at));
    }
}

static void find_distances(Voxels *voxels) {
    size_t count = count_of(voxels), stride = 1;
    float *distances = voxels->squared_distances = memory_new(count, sizeof *distances);
    for (size_t i = 0; i < count; i++) distances[i] = voxels->cells[i] ? 0 : FAR;
    for (int axis = 2; axis >= 0; stride *= (size_t)voxels->size[axis--]) {
        Parabola *envelope = memory_new((size_t)voxels->size[axis], sizeof *envelope);
        for (size_t block = 0; block < count; block += stride * (size_t)voxels->size[axis])
            for (size_t i = 0; i < stride; i++)
                spread_line(distances + block + i, stride, voxels->size[axis], envelope);
        memory_free(envelope);
    }
}

bool voxels_create(Voxels *voxels, const PhysTriangles *mesh, int resolution) {
    *voxels = (Voxels){0};
    if (!mesh->triangle_count) return false;
    *voxels = (Voxels){mesh, memory_new(mesh->point_count, sizeof(Vec3)), axes_of_faces(mesh), .is_simple = true};
    if (!lay_grid(voxels, resolution)) return false;
    voxels->cells = memory_new(count_of(voxels), 1);
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        Vec3 corners[3];
        voxels_triangle(voxels, triangle, corners);
        mark_triangle(voxels, corners);
    }
    find_inside(voxels);
    find_distances(voxels);
    return true;
}

void voxels_free(Voxels *voxels) {
    memory_free(voxels->points);
    memory_free(voxels->cells);
    memory_free(voxels->squared_distances);
}

bool voxels_contain(const Voxels *voxels, Vec3 point) {
    uint8_t cell = voxels->cells[nearest_index(voxels, point)];
    if (!(cell & VOXEL_SURFACE)) return cell & VOXEL_INSIDE;
    return ray_is_inside(voxels, 0, point) && ray_is_inside(voxels, 1, point) && ray_is_inside(voxels, 2, point);
}

/* ---- Mass ---- */

static void add_box(Moments *moments, const double center[3], const double side[3]) {
    double volume = side[0] * side[1] * side[2];
    moments->volume += volume;
    for (int i = 0; i < 3; i++) {
        moments->first[i] += volume * center[i];
        for (int k = 0; k < 3; k++)
            moments->second[i][k] += volume * (center[i] * center[k] + (i == k ? side[i] * side[i] / 12 : 0));
    }
}

/* Each span stands for a thin column. The three axes are averaged, so each takes a third of its width. */
static void add_spans(Moments *moments, const Voxels *voxels, int axis) {
    RayHits hits = rays_cast(voxels, axis, MASS_DENSITY);
    int i = (axis + 1) % 3, k = (axis + 2) % 3;
    array_each(const RaySpan, span, &hits.spans) {
        double center[3], side[3];
        center[axis] = (span->from + span->to) / 2, side[axis] = span->to - span->from;
        center[i] = (double)span->across[0] / MASS_DENSITY, center[k] = (double)span->across[1] / MASS_DENSITY;
        side[i] = 1.0 / MASS_DENSITY / 3, side[k] = 1.0 / MASS_DENSITY;
        add_box(moments, center, side);
    }
    array_free(&hits.spans);
}

static Moments moments_of(const Voxels *voxels) {
    Moments exact = {0}, cells = {0};
    size_t inside = 0;
    int at[3];
    for (at[0] = 0; at[0] < voxels->size[0]; at[0]++)
        for (at[1] = 0; at[1] < voxels->size[1]; at[1]++)
            for (at[2] = 0; at[2] < voxels->size[2]; at[2]++) {
                uint8_t cell = voxels->cells[voxels_index(voxels, at)];
                inside += cell & VOXEL_INSIDE;
                if (cell && !voxels->is_simple) add_box(&cells, (double[]){at[0], at[1], at[2]}, (double[]){1, 1, 1});
            }
    /* A skin encloses nothing, and counts as one voxel thick. */
    if (!voxels->is_simple && !inside) return cells;
    for (uint32_t triangle = 0; voxels->is_simple && triangle < voxels->mesh->triangle_count; triangle++) {
        Vec3 corners[3];
        voxels_triangle(voxels, triangle, corners);
        moments_add_tetrahedron(&exact, VEC3_ZERO, corners);
    }
    for (int axis = 0; !voxels->is_simple && axis < 3; axis++) add_spans(&exact, voxels, axis);
    return exact;
}

PhysSolid voxels_solid(const Voxels *voxels) {
    Moments m = moments_of(voxels);
    /* A mesh that is inside out has all its moments negative, and their quotients right. */
    if (!(fabs(m.volume) > 1e-3)) return (PhysSolid){0};
    float center[3], s[3][3], h = voxels->spacing;
    for (int i = 0; i < 3; i++) {
        center[i] = (float)(m.first[i] / m.volume);
        for (int k = 0; k < 3; k++)
            s[i][k] = h * h * (float)((m.second[i][k] - m.first[i] * m.first[k] / m.volume) / m.volume);
    }
    Mat3 spread = {{s[0][0], s[0][1], s[0][2]}, {s[1][0], s[1][1], s[1][2]}, {s[2][0], s[2][1], s[2][2]}};
    return (PhysSolid){(float)(fabs(m.volume) * h * h * h),
                       voxels_to_mesh(voxels, vec3(center[0], center[1], center[2])),
                       mat3_mul(mat3_mul(voxels->axes, spread), mat3_transposed(voxels->axes))};
}
