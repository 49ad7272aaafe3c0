/* Geometries for flat worlds: their outlines, drawn out along the line of sight. */
#include "physics/shapes/geometry_data.h"

enum { MAX_HULL_VIEWS = 64, MAX_MESH_VIEWS = 8 };
#define SAME_VIEW 1e-4f /* radians */
#define EDGE_ON 1e-3f   /* the same */

typedef struct Extrusion {
    Vec3 view;
    float depth;
    Array(Vec3) points;
    IndexArray indices; /* the hulls' point counts, or the triangles' corners */
} Extrusion;

static Vec3 projected(const Extrusion *extrusion, Vec3 point) {
    return vec3_add_scaled(point, extrusion->view, -vec3_dot(point, extrusion->view));
}

static void add_front_and_back(Extrusion *extrusion, Vec3 point) {
    Vec3 flat = projected(extrusion, point);
    array_push(&extrusion->points, vec3_add_scaled(flat, extrusion->view, extrusion->depth));
    array_push(&extrusion->points, vec3_add_scaled(flat, extrusion->view, -extrusion->depth));
}

static PhysGeometry *extrude_hulls(Extrusion *extrusion, const HullSet *set) {
    for (const Hull *hull = set->hulls; hull < set->hulls + set->count; hull++) {
        for (uint32_t i = 0; i < hull->point_count; i++) add_front_and_back(extrusion, hull->points[i]);
        array_push(&extrusion->indices, 2 * hull->point_count);
    }
    return phys_hulls_create(extrusion->points.items, extrusion->indices.items, set->count, NULL);
}

/* The ends go in a fixed order, so that edges which hide each other give the same triangles, and are merged. */
static void add_wall(Extrusion *extrusion, Vec3 from, Vec3 to) {
    static const uint32_t corners[] = {0, 1, 2, 2, 1, 3};
    bool reversed = vec3_dot(projected(extrusion, vec3_sub(to, from)), vec3(1, 0.618f, 0.271f)) < 0;
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        array_push(&extrusion->indices, extrusion->points.count + corners[i]);
    add_front_and_back(extrusion, reversed ? to : from);
    add_front_and_back(extrusion, reversed ? from : to);
}

static int facing(const Extrusion *extrusion, Vec3 normal) {
    float toward = vec3_dot(normal, extrusion->view);
    return (toward > EDGE_ON) - (toward < -EDGE_ON);
}

/* An outline runs along open edges, and wherever the surface turns away from the viewer. */
static bool add_outline_edges(void *context, const Triangle *triangle) {
    Extrusion *extrusion = context;
    int own = facing(extrusion, triangle->normal);
    for (int i = 0; i < 3; i++)
        if (vec3_is_zero(triangle->neighbors[i]) || (own && own != facing(extrusion, triangle->neighbors[i])))
            add_wall(extrusion, triangle->corners[i], triangle->corners[(i + 1) % 3]);
    return true;
}

static PhysGeometry *extrude_mesh(Extrusion *extrusion, const PhysGeometry *geometry) {
    mesh_visit_triangles(&geometry->mesh, aabb_grown(geometry->bounds, extrusion->depth), add_outline_edges, extrusion);
    if (!extrusion->points.count) return NULL;
    return phys_mesh_create(extrusion->points.items, extrusion->points.count, extrusion->indices.items,
                            extrusion->indices.count / 3, NULL);
}

static PhysGeometry *extrude_field(const PhysGeometry *geometry) {
    const HeightField *field = &geometry->field;
    uint32_t n = field->resolution;
    const float *before = field->heights + (size_t)((n - 1) / 2) * n, *after = field->heights + (size_t)(n / 2) * n;
    float *heights = memory_new((size_t)n * n, sizeof *heights);
    for (uint32_t i = 0; i < n * n; i++) heights[i] = (before[i % n] + after[i % n]) / 2;
    PhysGeometry *made = phys_height_field_create(heights, n, 2 * geometry->half.x, 2 * geometry->half.z, NULL);
    memory_free(heights);
    return made;
}

static PhysGeometry *extrude(const PhysGeometry *geometry, Vec3 view) {
    if (geometry->kind == PHYS_HEIGHT_FIELD)
        return fabsf(view.x) + fabsf(view.y) < EDGE_ON ? extrude_field(geometry) : NULL;
    Extrusion extrusion = {view, geometry->outer_radius};
    PhysGeometry *made =
        geometry->kind == PHYS_HULLS ? extrude_hulls(&extrusion, &geometry->hulls) : extrude_mesh(&extrusion, geometry);
    array_free(&extrusion.points);
    array_free(&extrusion.indices);
    return made;
}

static void forget_unused(PhysGeometry *geometry) {
    uint32_t kept = 0;
    array_each(Silhouette, known, &geometry->silhouettes) {
        if (known->geometry->references > 1)
            geometry->silhouettes.items[kept++] = *known;
        else
            phys_geometry_release(known->geometry);
    }
    geometry->silhouettes.count = kept;
}

PhysGeometry *phys_geometry_silhouette(PhysGeometry *geometry, Vec3 view) {
    array_each(Silhouette, known, &geometry->silhouettes) {
        if (vec3_length(vec3_cross(known->view, view)) > SAME_VIEW) continue;
        phys_geometry_retain(known->geometry);
        return known->geometry;
    }
    forget_unused(geometry);
    if (geometry->silhouettes.count >= (geometry->kind == PHYS_HULLS ? MAX_HULL_VIEWS : MAX_MESH_VIEWS)) return NULL;
    PhysGeometry *made = extrude(geometry, view);
    if (made) array_push(&geometry->silhouettes, (Silhouette){view, made});
    phys_geometry_retain(made);
    return made;
}
