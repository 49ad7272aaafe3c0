#include "base/map.h"
#include "physics/shapes/geometry_data.h"

enum {
    KEY_BITS = 21, /* three numbers make a key */
    MAX_POINTS = 1 << KEY_BITS,
    MAX_TRIANGLES = 1 << 22,
    MAX_SHARERS = 8, /* of one edge, that are thought of as neighbours */
};
#define WELD_SHARE 2e-6f /* of the mesh's greatest extent */

static uint64_t triple_key(uint64_t a, uint64_t b, uint64_t c) { return (a << KEY_BITS | b) << KEY_BITS | c; }

/* For each point, the first that is within about `reach` of it. */
static uint32_t *weld(const Vec3 *points, uint32_t count, Vec3 start, float reach) {
    uint32_t *firsts = memory_new(count, sizeof *firsts);
    Map cells = {0};
    for (uint32_t i = 0; i < count; i++) {
        Vec3 at = vec3_add(vec3_scale(vec3_sub(points[i], start), 1 / reach), vec3_splat(1));
        uint32_t first = NO_INDEX;
        for (uint32_t near = 0; near < 8 && first == NO_INDEX; near++) {
            Vec3 by = vec3_add(at, vec3(near & 1 ? 0.5f : -0.5f, near & 2 ? 0.5f : -0.5f, near & 4 ? 0.5f : -0.5f));
            first = map_get(&cells, triple_key((uint32_t)by.x, (uint32_t)by.y, (uint32_t)by.z));
        }
        if (first == NO_INDEX) map_put(&cells, triple_key((uint32_t)at.x, (uint32_t)at.y, (uint32_t)at.z), first = i);
        firsts[i] = first;
    }
    map_free(&cells);
    return firsts;
}

static uint64_t triangle_key(const uint32_t c[3]) {
    uint32_t low = c[0] < c[1] ? c[0] : c[1], high = c[0] < c[1] ? c[1] : c[0];
    return c[2] < low    ? triple_key(c[2], low, high)
           : c[2] < high ? triple_key(low, c[2], high)
                         : triple_key(low, high, c[2]);
}

/* False if the triangle is no wider than `thinnest`. In double precision, since slivers lose their normal in single. */
static bool find_normal(Triangle *triangle, float thinnest) {
    const Vec3 *p = triangle->corners;
    double ax = (double)p[1].x - p[0].x, ay = (double)p[1].y - p[0].y, az = (double)p[1].z - p[0].z;
    double bx = (double)p[2].x - p[0].x, by = (double)p[2].y - p[0].y, bz = (double)p[2].z - p[0].z;
    double x = ay * bz - az * by, y = az * bx - ax * bz, z = ax * by - ay * bx, size = sqrt(x * x + y * y + z * z);
    if (!(size > (double)thinnest * max_f(vec3_distance(p[0], p[1]), vec3_distance(p[0], p[2])))) return false;
    triangle->normal = vec3((float)(x / size), (float)(y / size), (float)(z / size));
    return true;
}

static uint32_t next_corner(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }

/* Of several triangles across one edge, the neighbour is the one that carries the surface on most nearly flat. */
static void offer_neighbor(Triangle *triangles, uint32_t edge, uint32_t other, float winding) {
    Triangle *triangle = &triangles[edge / 3];
    Vec3 normal = vec3_scale(triangles[other / 3].normal, winding), *known = &triangle->neighbors[edge % 3];
    if (vec3_is_zero(*known) || vec3_dot(normal, triangle->normal) > vec3_dot(*known, triangle->normal))
        *known = normal;
}

static void find_neighbors(Triangle *triangles, const IndexArray *corners) {
    uint32_t *earlier = memory_new(corners->count, sizeof *earlier);
    Map edges = {0};
    for (uint32_t edge = 0; edge < corners->count; edge++) {
        uint64_t key = map_key_unordered(corners->items[edge], corners->items[next_corner(edge)]);
        uint32_t other = earlier[edge] = map_get(&edges, key);
        map_put(&edges, key, edge);
        for (uint32_t seen = 0; other != NO_INDEX && seen < MAX_SHARERS; other = earlier[other], seen++) {
            float winding = corners->items[other] == corners->items[edge] ? -1 : 1;
            offer_neighbor(triangles, edge, other, winding);
            offer_neighbor(triangles, other, edge, winding);
        }
    }
    map_free(&edges);
    memory_free(earlier);
}

/* Welds the points and leaves out triangles that are repeated or have no area. Returns how many remain. */
static uint32_t make_triangles(const Vec3 *points, uint32_t point_count, const uint32_t *corners, uint32_t count,
                               Triangle *triangles) {
    Aabb bounds = bounds_of(points, point_count);
    float reach = max_f(2 * WELD_SHARE * vec3_greatest(aabb_half(bounds)), 1e-12f);
    uint32_t *firsts = weld(points, point_count, bounds.min, reach), kept = 0;
    IndexArray welded = {0};
    Map seen = {0};
    for (uint32_t i = 0; i < count; i++, corners += 3) {
        uint32_t c[3] = {firsts[corners[0]], firsts[corners[1]], firsts[corners[2]]};
        Triangle triangle = {{points[c[0]], points[c[1]], points[c[2]]}, .index = i};
        if (!find_normal(&triangle, reach / 8) || map_get(&seen, triangle_key(c)) != NO_INDEX) continue;
        map_put(&seen, triangle_key(c), i);
        for (int k = 0; k < 3; k++) array_push(&welded, c[k]);
        triangles[kept++] = triangle;
    }
    map_free(&seen);
    memory_free(firsts);
    find_neighbors(triangles, &welded);
    array_free(&welded);
    return kept;
}

static bool check_mesh(uint32_t point_count, const uint32_t *corners, uint32_t triangle_count, Error *err) {
    if (point_count > MAX_POINTS || triangle_count > MAX_TRIANGLES)
        return fail(err, "a mesh may have at most %d points and %d triangles", MAX_POINTS, MAX_TRIANGLES);
    for (uint32_t i = 0; i < 3 * triangle_count; i++)
        if (corners[i] >= point_count)
            return fail(err, "triangle %u names point %u of %u", i / 3, corners[i], point_count);
    return true;
}

PhysGeometry *phys_mesh_create(const Vec3 *points, uint32_t point_count, const uint32_t *corners,
                               uint32_t triangle_count, Error *err) {
    if (!check_mesh(point_count, corners, triangle_count, err)) return NULL;
    Mesh mesh = {memory_new(triangle_count, sizeof(Triangle))};
    uint32_t count = make_triangles(points, point_count, corners, triangle_count, mesh.triangles);
    if (!count) {
        memory_free(mesh.triangles);
        error_set(err, "the mesh has no triangle with an area");
        return NULL;
    }
    Aabb bounds = BOUNDS_OF_NOTHING;
    for (uint32_t i = 0; i < count; i++) {
        Aabb box = bounds_of(mesh.triangles[i].corners, 3);
        tree_insert(&mesh.tree, i, box);
        bounds = aabb_union(bounds, box);
    }
    tree_settle(&mesh.tree);
    PhysGeometry *geometry = geometry_create(PHYS_MESH, bounds);
    geometry->mesh = mesh;
    return geometry;
}

typedef struct MeshVisit {
    const Mesh *mesh;
    Vec3 center, half;
    TriangleVisit *visit;
    void *context;
} MeshVisit;

static bool visit_if_near(void *context, uint32_t item) {
    const MeshVisit *v = context;
    const Triangle *triangle = &v->mesh->triangles[item];
    float height = vec3_dot(triangle->normal, vec3_sub(v->center, triangle->corners[0]));
    return fabsf(height) > vec3_dot(vec3_abs(triangle->normal), v->half) || v->visit(v->context, triangle);
}

void mesh_visit_triangles(const Mesh *mesh, Aabb box, TriangleVisit *visit, void *context) {
    Vec3 center = aabb_center(box), half = vec3_add_scaled(aabb_half(box), vec3_abs(center), 1e-6f);
    tree_visit(&mesh->tree, box, visit_if_near, &(MeshVisit){mesh, center, half, visit, context});
}

typedef struct MeshRay {
    const Mesh *mesh;
    Vec3 origin, motion;
    const Triangle *nearest;
    float fraction;
} MeshRay;

/* Two triangles compute the same number, but for its sign, for the edge that they share: no ray passes between. */
static float cast_at_triangle(void *context, uint32_t item, float limit) {
    MeshRay *ray = context;
    const Triangle *triangle = &ray->mesh->triangles[item];
    double p[3][3], sides[3], volume = 0;
    for (int i = 0; i < 3; i++)
        for (int axis = 0; axis < 3; axis++)
            p[i][axis] = (double)vec3_at(triangle->corners[i], axis) - vec3_at(ray->origin, axis);
    for (int i = 0; i < 3; i++) {
        const double *a = p[i], *b = p[(i + 1) % 3];
        double x = a[1] * b[2] - a[2] * b[1], y = a[2] * b[0] - a[0] * b[2], z = a[0] * b[1] - a[1] * b[0];
        sides[i] = x * ray->motion.x + y * ray->motion.y + z * ray->motion.z;
        if (i == 0) volume = x * p[2][0] + y * p[2][1] + z * p[2][2];
    }
    double sum = sides[0] + sides[1] + sides[2], slack = -1e-6 * sum * sum;
    if (sum == 0 || sides[0] * sum < slack || sides[1] * sum < slack || sides[2] * sum < slack) return limit;
    float fraction = (float)(volume / sum);
    /* A ray that starts on a triangle meets it only from the front, so that one can leave a surface. */
    if (fraction < 0 || fraction > limit || (fraction == 0 && sum > 0)) return limit;
    if (ray->nearest && fraction == limit && ray->nearest < triangle) return limit;
    ray->nearest = triangle;
    return ray->fraction = fabsf(fraction);
}

bool mesh_cast_ray(const Mesh *mesh, Vec3 origin, Vec3 motion, float limit, ShapeHit *hit) {
    MeshRay ray = {mesh, origin, motion};
    tree_cast(&mesh->tree, origin, motion, VEC3_ZERO, limit, cast_at_triangle, &ray);
    if (!ray.nearest) return false;
    hit->fraction = ray.fraction;
    hit->normal = vec3_dot(ray.nearest->normal, motion) > 0 ? vec3_neg(ray.nearest->normal) : ray.nearest->normal;
    return true;
}
