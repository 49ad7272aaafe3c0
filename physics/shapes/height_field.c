/* Each cell is cut from its +X -Z corner to its -X +Z corner. Its first triangle holds the -X -Z corner. */
#include "physics/shapes/geometry_data.h"

#include <float.h>
#include <string.h>

enum { MAX_RESOLUTION = 4097 };

static inline Vec3 *cell_normals(const HeightField *field, uint32_t x, uint32_t z) {
    return field->normals + 2 * ((size_t)(z + 1) * (field->resolution + 1) + x + 1);
}

static inline const float *cell_heights(const HeightField *field, uint32_t x, uint32_t z) {
    return field->heights + (size_t)z * field->resolution + x;
}

static void update_normals(HeightField *field, uint32_t x, uint32_t z) {
    const float *near = cell_heights(field, x, z), *far = near + field->resolution;
    Vec3 *normals = cell_normals(field, x, z);
    normals[0] = vec3_unit(vec3((near[0] - near[1]) / field->cell_x, 1, (near[0] - far[0]) / field->cell_z));
    normals[1] = vec3_unit(vec3((far[0] - far[1]) / field->cell_x, 1, (near[1] - far[1]) / field->cell_z));
}

void phys_height_field_edit(PhysGeometry *geometry, uint32_t x, uint32_t z, uint32_t count_x, uint32_t count_z,
                            const float *heights) {
    HeightField *field = &geometry->field;
    Aabb *bounds = &geometry->bounds;
    /* The bounds reach below the surface, so that what has sunk in is still found and lifted out. */
    float skirt = max_f(field->cell_x, field->cell_z);
    for (uint32_t line = 0; line < count_z; line++, heights += count_x) {
        memcpy(field->heights + (size_t)(z + line) * field->resolution + x, heights, count_x * sizeof *heights);
        for (uint32_t i = 0; i < count_x; i++) {
            bounds->min.y = min_f(bounds->min.y, heights[i] - skirt);
            bounds->max.y = max_f(bounds->max.y, heights[i]);
        }
    }
    for (uint32_t k = z ? z - 1 : 0; k < z + count_z && k + 1 < field->resolution; k++)
        for (uint32_t i = x ? x - 1 : 0; i < x + count_x && i + 1 < field->resolution; i++) update_normals(field, i, k);
    geometry->outer_radius = vec3_length(vec3_max(vec3_abs(bounds->min), vec3_abs(bounds->max)));
}

PhysGeometry *phys_height_field_create(const float *heights, uint32_t resolution, float width, float depth,
                                       Error *err) {
    if (resolution < 2 || resolution > MAX_RESOLUTION || !(width > 0 && depth > 0)) {
        error_set(err, "a height field needs a width, a depth and a resolution from 2 to %d", MAX_RESOLUTION);
        return NULL;
    }
    PhysGeometry *geometry = geometry_create(
        PHYS_HEIGHT_FIELD, (Aabb){{-width / 2, heights[0], -depth / 2}, {width / 2, heights[0], depth / 2}});
    geometry->field = (HeightField){memory_new((size_t)resolution * resolution, sizeof(float)), resolution,
                                    width / (float)(resolution - 1), depth / (float)(resolution - 1),
                                    memory_new((size_t)(resolution + 1) * (resolution + 1), 2 * sizeof(Vec3))};
    phys_height_field_edit(geometry, 0, 0, resolution, resolution, heights);
    geometry->half.y = max_f(fabsf(geometry->bounds.min.y), fabsf(geometry->bounds.max.y));
    return geometry;
}

/* Whether some of the box is on or under the plane through `corner`. */
static inline bool reaches_plane(const Aabb *box, Vec3 corner, Vec3 normal) {
    Vec3 lowest = {normal.x > 0 ? box->min.x : box->max.x, box->min.y, normal.z > 0 ? box->min.z : box->max.z};
    return !(vec3_dot(vec3_sub(lowest, corner), normal) > 0);
}

void height_field_visit_triangles(const PhysGeometry *geometry, Aabb box, TriangleVisit *visit, void *context) {
    const HeightField *field = &geometry->field;
    Vec3 start = geometry->bounds.min;
    uint32_t cells = field->resolution - 1, stride = 2 * (cells + 2);
    float last = (float)(cells - 1), rounding = 4 * FLT_EPSILON * (float)cells;
    /* The box, counted in cells. */
    float u0 = (box.min.x - start.x) / field->cell_x - rounding, u1 = (box.max.x - start.x) / field->cell_x + rounding;
    float v0 = (box.min.z - start.z) / field->cell_z - rounding, v1 = (box.max.z - start.z) / field->cell_z + rounding;
    if (!(u1 >= 0 && v1 >= 0 && u0 <= (float)cells && v0 <= (float)cells)) return;
    uint32_t first_x = (uint32_t)clamp_f(u0, 0, last), last_x = (uint32_t)min_f(u1, last),
             last_z = (uint32_t)min_f(v1, last);
    for (uint32_t z = (uint32_t)clamp_f(v0, 0, last); z <= last_z; z++) {
        float z0 = start.z + (float)z * field->cell_z, z1 = start.z + (float)(z + 1) * field->cell_z;
        for (uint32_t x = first_x; x <= last_x; x++) {
            const float *near = cell_heights(field, x, z), *far = near + field->resolution;
            float cut_top = max_f(near[1], far[0]), cut = (float)(x + z + 1);
            if (max_f(cut_top, max_f(near[0], far[1])) < box.min.y) continue;
            float x0 = start.x + (float)x * field->cell_x, x1 = start.x + (float)(x + 1) * field->cell_x;
            Vec3 right = {x1, near[1], z0}, left = {x0, far[0], z1};
            const Vec3 *n = cell_normals(field, x, z), *before = n - stride, *after = n + stride;
            uint32_t index = 2 * (z * cells + x);
            if (u0 + v0 <= cut && max_f(cut_top, near[0]) >= box.min.y && reaches_plane(&box, right, n[0]) &&
                !visit(context, &(Triangle){{{x0, near[0], z0}, left, right}, n[0], {n[-1], n[1], before[1]}, index}))
                return;
            if (u1 + v1 >= cut && max_f(cut_top, far[1]) >= box.min.y && reaches_plane(&box, right, n[1]) &&
                !visit(context, &(Triangle){{{x1, far[1], z1}, right, left}, n[1], {n[2], n[0], after[0]}, index + 1}))
                return;
        }
    }
}

/* The height at a place counted in cells, which is taken to the border if it is beyond. */
static inline double surface_at(const HeightField *field, double u, double v, const Vec3 **normal) {
    uint32_t cells = field->resolution - 1;
    u = u < 0 ? 0 : u > cells ? cells : u;
    v = v < 0 ? 0 : v > cells ? cells : v;
    uint32_t x = (uint32_t)u - (u == cells), z = (uint32_t)v - (v == cells);
    const float *near = cell_heights(field, x, z), *far = near + field->resolution;
    u -= x, v -= z;
    *normal = cell_normals(field, x, z) + (u + v > 1);
    if (u + v > 1) return far[1] + (1 - u) * ((double)far[0] - far[1]) + (1 - v) * ((double)near[1] - far[1]);
    return near[0] + u * ((double)near[1] - near[0]) + v * ((double)far[0] - near[0]);
}

float phys_height_field_height(const PhysGeometry *geometry, float x, float z) {
    const HeightField *field = &geometry->field;
    Vec3 start = geometry->bounds.min;
    const Vec3 *normal;
    return (float)surface_at(field, ((double)x - start.x) / field->cell_x, ((double)z - start.z) / field->cell_z,
                             &normal);
}

/* One coordinate of a ray. */
typedef struct GridLine {
    double start, rate;
} GridLine;

static inline double line_at(GridLine line, double t) { return line.start + line.rate * t; }

static bool clip_line(GridLine line, double low, double high, double *enter, double *leave) {
    if (line.rate == 0) return line.start >= low && line.start <= high;
    double first = ((line.rate > 0 ? low : high) - line.start) / line.rate;
    double last = ((line.rate > 0 ? high : low) - line.start) / line.rate;
    if (first > *enter) *enter = first;
    if (last < *leave) *leave = last;
    return *enter <= *leave;
}

/* When a coordinate next is a whole number, and how often after that. */
typedef struct Crossings {
    double next, period;
} Crossings;

static Crossings crossings_after(GridLine line, double t) {
    if (line.rate == 0) return (Crossings){INFINITY, 0};
    double at = line_at(line, t), whole = line.rate > 0 ? floor(at) + 1 : ceil(at) - 1;
    return (Crossings){t + (whole - at) / line.rate, 1 / fabs(line.rate)};
}

/* The ray's height above the surface is linear between the edges that it passes over. It is taken once at each, so
 * a change of sign cannot slip between two triangles. */
bool height_field_cast_ray(const PhysGeometry *geometry, Vec3 origin, Vec3 motion, float limit, ShapeHit *hit) {
    const HeightField *field = &geometry->field;
    Aabb bounds = geometry->bounds;
    GridLine u = {((double)origin.x - bounds.min.x) / field->cell_x, (double)motion.x / field->cell_x};
    GridLine v = {((double)origin.z - bounds.min.z) / field->cell_z, (double)motion.z / field->cell_z};
    GridLine y = {origin.y, motion.y};
    double cells = field->resolution - 1, rounding = 4 * FLT_EPSILON * cells, t = 0, end = limit;
    if (!clip_line(u, -rounding, cells + rounding, &t, &end) || !clip_line(v, -rounding, cells + rounding, &t, &end) ||
        !clip_line(y, bounds.min.y, (double)bounds.max.y + field->cell_x, &t, &end))
        return false;
    Crossings edges[3] = {crossings_after(u, t), crossings_after(v, t),
                          crossings_after((GridLine){u.start + v.start, u.rate + v.rate}, t)};
    const Vec3 *normal;
    double above = line_at(y, t) - surface_at(field, line_at(u, t), line_at(v, t), &normal);
    /* The count ends a ray from so far away that a period is lost in rounding. */
    for (uint32_t left = 4 * field->resolution + 8; left && t < end; left--) {
        Crossings *edge = &edges[edges[1].next < edges[0].next];
        if (edges[2].next < edge->next) edge = &edges[2];
        double next = edge->next < end ? edge->next : end;
        edge->next += edge->period;
        double next_above = line_at(y, next) - surface_at(field, line_at(u, next), line_at(v, next), &normal);
        if (above >= 0 && next_above <= 0 && next_above < above) {
            surface_at(field, line_at(u, (t + next) / 2), line_at(v, (t + next) / 2), &normal);
            hit->normal = *normal;
            hit->fraction = (float)(t + (next - t) * above / (above - next_above));
            return true;
        }
        t = next, above = next_above;
    }
    return false;
}
