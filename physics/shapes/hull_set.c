/* Several hulls as one shape, and their mass. Where hulls overlap, the volume counts once for each. */
#include "physics/shapes/geometry_data.h"
#include "physics/shapes/hull_shell.h"

/* The integrals over a solid of 1, of each coordinate, and of each product of two. */
typedef struct Moments {
    double volume, first[3], second[3][3];
} Moments;

/* The fourth corner is `origin`, from which the moments are measured. */
static void add_tetrahedron(Moments *moments, Vec3 origin, const Vec3 corners[3]) {
    double p[3][3], sum[3] = {0}, volume = 0;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < 3; i++) sum[i] += p[c][i] = (double)vec3_at(corners[c], i) - vec3_at(origin, i);
    for (int i = 0; i < 3; i++)
        volume += p[0][i] * (p[1][(i + 1) % 3] * p[2][(i + 2) % 3] - p[1][(i + 2) % 3] * p[2][(i + 1) % 3]) / 6;
    moments->volume += volume;
    for (int i = 0; i < 3; i++) {
        moments->first[i] += volume * sum[i] / 4;
        for (int k = 0; k < 3; k++)
            moments->second[i][k] +=
                volume / 20 * (sum[i] * sum[k] + p[0][i] * p[0][k] + p[1][i] * p[1][k] + p[2][i] * p[2][k]);
    }
}

static PhysMass mass_of(const Hull *hulls, uint32_t count) {
    Moments m = {0};
    Vec3 origin = aabb_center(hulls[0].bounds);
    for (const Hull *hull = hulls; hull < hulls + count; hull++)
        for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
            const uint8_t *c = hull->corners + face->first_corner;
            for (uint32_t i = 2; i < face->corner_count; i++)
                add_tetrahedron(&m, origin, (Vec3[]){hull->points[c[0]], hull->points[c[i - 1]], hull->points[c[i]]});
        }
    float s[3][3], center[3];
    for (int i = 0; i < 3; i++) {
        center[i] = (float)(vec3_at(origin, i) + m.first[i] / m.volume);
        for (int k = 0; k < 3; k++) s[i][k] = (float)(m.second[i][k] - m.first[i] * m.first[k] / m.volume);
    }
    return (PhysMass){(float)m.volume,
                      {center[0], center[1], center[2]},
                      {{s[1][1] + s[2][2], -s[0][1], -s[0][2]},
                       {-s[0][1], s[0][0] + s[2][2], -s[1][2]},
                       {-s[0][2], -s[1][2], s[0][0] + s[1][1]}}};
}

static void measure(PhysGeometry *geometry) {
    HullSet *set = &geometry->hulls;
    set->mass = mass_of(set->hulls, set->count);
    geometry->bounds = BOUNDS_OF_NOTHING;
    geometry->inner_radius = INFINITY;
    for (Hull *hull = set->hulls; hull < set->hulls + set->count; hull++) {
        hull->center = mass_of(hull, 1).center;
        geometry->bounds = aabb_union(geometry->bounds, hull->bounds);
        for (uint32_t i = 0; i < hull->point_count; i++)
            geometry->outer_radius = max_f(geometry->outer_radius, vec3_length(hull->points[i]));
        for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
            geometry->inner_radius = min_f(geometry->inner_radius, face->offset - vec3_dot(face->normal, hull->center));
    }
    geometry->half = vec3_max(vec3_abs(geometry->bounds.min), vec3_abs(geometry->bounds.max));
}

PhysGeometry *phys_hulls_create(const Vec3 *points, const uint32_t *point_counts, uint32_t hull_count, Error *err) {
    if (!hull_count) {
        error_set(err, "there are no points to make a hull of");
        return NULL;
    }
    PhysGeometry *geometry = geometry_create(PHYS_HULLS, (Aabb){0});
    HullSet *set = &geometry->hulls;
    set->hulls = memory_new(hull_count, sizeof(Hull));
    for (; set->count < hull_count; points += point_counts[set->count++])
        if (!hull_build(&set->hulls[set->count], points, point_counts[set->count], err)) {
            error_prefix(err, "hull %u of %u: ", set->count + 1, hull_count);
            phys_geometry_release(geometry);
            return NULL;
        }
    measure(geometry);
    return geometry;
}
