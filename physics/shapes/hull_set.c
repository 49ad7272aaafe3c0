/* Several hulls as one shape, and their mass. Where hulls overlap, the volume counts once for each, unless they
 * are told what solid they stand for. */
#include "physics/shapes/geometry_data.h"
#include "physics/shapes/hull_shell.h"
#include "physics/shapes/moments.h"

static PhysMass mass_of(const Hull *hulls, uint32_t count) {
    Moments m = {0};
    Vec3 origin = aabb_center(hulls[0].bounds);
    for (const Hull *hull = hulls; hull < hulls + count; hull++)
        for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
            const uint8_t *c = hull->corners + face->first_corner;
            for (uint32_t i = 2; i < face->corner_count; i++)
                moments_add_tetrahedron(&m, origin,
                                        (Vec3[]){hull->points[c[0]], hull->points[c[i - 1]], hull->points[c[i]]});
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

/* With the covariance C, the inertia is volume × (trace(C) - C). */
void phys_hulls_set_solid(PhysGeometry *hulls, PhysSolid solid, Vec3 stretch) {
    Mat3 scaling = mat3_diagonal(stretch), spread = mat3_mul(mat3_mul(scaling, solid.covariance), scaling);
    Mat3 trace = mat3_diagonal(vec3_splat(spread.x.x + spread.y.y + spread.z.z));
    float volume = solid.volume * stretch.x * stretch.y * stretch.z;
    Mat3 inertia = mat3_scale(mat3_add(trace, mat3_scale(spread, -1)), volume);
    float determinant = vec3_dot(spread.x, vec3_cross(spread.y, spread.z));
    if (volume > 0 && spread.x.x > 0 && spread.x.x * spread.y.y > spread.x.y * spread.y.x && determinant > 0)
        hulls->hulls.mass = (PhysMass){volume, vec3_mul(solid.center, stretch), inertia};
}
