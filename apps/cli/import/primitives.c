/* Recognising a mesh as a box, sphere, cylinder or capsule, however it lies in its own space. All its points must be on
 * that shape's surface, and it must fill nearly all of it, which rules out a cup, a tube and a six-sided nut. */
#include "apps/cli/import/importer.h"
#include "base/rotation.h"

enum { MOST_POINTS = 20000, POWER_ROUNDS = 12 };
#define ON_BOX 0.001f /* how far a point may be off the surface, as a share of the least size */
#define ON_ROUND 0.01f
/* The least share of the volume. Twelve sides fill 0.955 of a cylinder, and Blender's Ico Sphere 0.87 of a sphere. */
#define FILLS_BOX 0.995f
#define FILLS_CYLINDER 0.95f
#define FILLS_ROUND 0.86f

typedef struct Cloud {
    Vec3 *points; /* about the centroid */
    uint32_t count;
    Vec3 center;
    float volume;
    Mat3 spread;     /* Σ p pᵀ over the points */
    Vec3 largest[3]; /* the corners of the largest triangle */
} Cloud;

static Vec3 normal_of(const Vec3 c[3]) { return vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0])); }

/* The volume is 0 unless the mesh is closed, which its faces' normals then sum to. */
static Cloud cloud_of(const Geometry *geometry, Vec3 scale) {
    Cloud cloud = {memory_new(geometry->points.count, sizeof(Vec3)), geometry->points.count};
    Vec3 middle = aabb_center(geometry->bounds), first = VEC3_ZERO, opening = VEC3_ZERO;
    for (uint32_t i = 0; i < cloud.count; i++)
        cloud.points[i] = vec3_mul(vec3_sub(geometry->points.items[i], middle), scale);
    float largest = 0, area = 0;
    for (const uint32_t *c = geometry->corners.items; c < geometry->corners.items + geometry->corners.count; c += 3) {
        const Vec3 corners[3] = {cloud.points[c[0]], cloud.points[c[1]], cloud.points[c[2]]},
                   normal = normal_of(corners);
        float volume = vec3_dot(corners[0], normal) / 6;
        cloud.volume += volume, area += vec3_length(normal), opening = vec3_add(opening, normal);
        first = vec3_add_scaled(first, vec3_add(corners[0], vec3_add(corners[1], corners[2])), volume / 4);
        if (vec3_length(normal) > largest)
            largest = vec3_length(normal), memcpy(cloud.largest, corners, sizeof corners);
    }
    if (!(cloud.volume > 0) || vec3_length(opening) > 1e-3f * area) cloud.volume = 0;
    Vec3 centroid = cloud.volume ? vec3_scale(first, 1 / cloud.volume) : VEC3_ZERO;
    cloud.center = vec3_add(vec3_mul(middle, scale), centroid);
    for (Vec3 *p = cloud.points; p < cloud.points + cloud.count; p++) {
        *p = vec3_sub(*p, centroid);
        cloud.spread = mat3_add(cloud.spread, (Mat3){vec3_scale(*p, p->x), vec3_scale(*p, p->y), vec3_scale(*p, p->z)});
    }
    return cloud;
}

static bool is_box(const Cloud *cloud, Quat turn, Primitive *found) {
    Vec3 half = VEC3_ZERO;
    for (uint32_t i = 0; i < cloud->count; i++) half = vec3_max(half, vec3_abs(quat_unrotate(turn, cloud->points[i])));
    float filled = cloud->volume / (8 * half.x * half.y * half.z);
    float slack = 2 * ON_BOX * vec3_least(half) + 1e-6f * vec3_greatest(half);
    for (uint32_t i = 0; i < cloud->count; i++)
        if (vec3_least(vec3_sub(half, vec3_abs(quat_unrotate(turn, cloud->points[i])))) > slack) return false;
    *found = (Primitive){"box", {cloud->center, turn}, vec3_scale(half, 2)};
    return filled >= FILLS_BOX && filled < 2 - FILLS_BOX;
}

static bool is_sphere(const Cloud *cloud, Primitive *found) {
    float near = INFINITY, far = 0;
    for (uint32_t i = 0; i < cloud->count; i++)
        near = min_f(near, vec3_length(cloud->points[i])), far = max_f(far, vec3_length(cloud->points[i]));
    *found = (Primitive){"sphere", {cloud->center, QUAT_IDENTITY}, vec3_splat(2 * far)};
    return far - near <= 2 * ON_ROUND * far && cloud->volume >= FILLS_ROUND * 4 / 3 * PI_F * far * far * far;
}

static bool is_round_about(const Cloud *cloud, Vec3 axis, Primitive *found) {
    float radius = 0, half = 0, off_cylinder = 0, off_capsule = 0;
    for (uint32_t i = 0; i < cloud->count; i++) {
        radius = max_f(radius, vec3_length(vec3_cross(cloud->points[i], axis)));
        half = max_f(half, fabsf(vec3_dot(cloud->points[i], axis)));
    }
    for (uint32_t i = 0; i < cloud->count; i++) {
        float out = vec3_length(vec3_cross(cloud->points[i], axis)), along = fabsf(vec3_dot(cloud->points[i], axis));
        float beyond = max_f(0, along - (half - radius));
        off_cylinder = max_f(off_cylinder, min_f(radius - out, half - along));
        off_capsule = max_f(off_capsule, fabsf(sqrtf(out * out + beyond * beyond) - radius));
    }
    float disc = PI_F * radius * radius, slack = 2 * ON_ROUND * min_f(radius, half);
    bool cylinder = off_cylinder <= slack && cloud->volume >= FILLS_CYLINDER * disc * 2 * half;
    bool capsule = half > 1.05f * radius && off_capsule <= slack &&
                   cloud->volume >= FILLS_ROUND * disc * (2 * half - radius * 2 / 3);
    *found = (Primitive){cylinder ? "cylinder" : "capsule",
                         {cloud->center, quat_between(vec3(0, 1, 0), axis.y < 0 ? vec3_neg(axis) : axis)},
                         {2 * radius, 2 * half, 2 * radius}};
    return cylinder || capsule;
}

/* A round shape is spread equally across its axis, so the axis is the eigenvector whose value is farthest from the
 * mean. Squaring the matrix again and again leaves only that. */
static Vec3 odd_axis(Mat3 spread) {
    Mat3 m = mat3_add(spread, mat3_diagonal(vec3_splat(-(spread.x.x + spread.y.y + spread.z.z) / 3)));
    for (int round = 0; round < POWER_ROUNDS; round++) {
        float size = vec3_length(m.x) + vec3_length(m.y) + vec3_length(m.z);
        m = mat3_scale(m, size > 0 ? 1 / size : 0);
        m = mat3_mul(m, m);
    }
    return vec3_unit_or(m.x.x > max_f(m.y.y, m.z.z) ? m.x : m.y.y > m.z.z ? m.y : m.z, vec3(0, 1, 0));
}

static Primitive recognise(const Cloud *cloud) {
    Primitive found;
    if (is_box(cloud, QUAT_IDENTITY, &found) || is_sphere(cloud, &found)) return found;
    Vec3 normal = vec3_unit(normal_of(cloud->largest)), edges[3];
    for (int i = 0; i < 3; i++) {
        edges[i] = vec3_unit(vec3_sub(cloud->largest[(i + 1) % 3], cloud->largest[i]));
        if (is_box(cloud, quat_unit(quat_from_mat3((Mat3){edges[i], normal, vec3_cross(edges[i], normal)})), &found))
            return found;
    }
    const Vec3 axes[] = {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, odd_axis(cloud->spread),
                         normal,    edges[0],  edges[1],  edges[2]};
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        if (is_round_about(cloud, axes[i], &found)) return found;
    return (Primitive){0};
}

Primitive geometry_primitive(Geometry *geometry, Vec3 scale) {
    float greatest = vec3_greatest(scale);
    Vec3 proportions = vec3_scale(scale, 1 / greatest);
    if (geometry->points.count <= MOST_POINTS && !vec3_equal(proportions, geometry->tried_scale)) {
        Cloud cloud = cloud_of(geometry, geometry->tried_scale = proportions);
        geometry->primitive = cloud.volume ? recognise(&cloud) : (Primitive){0};
        free(cloud.points);
    }
    Primitive scaled = geometry->primitive;
    scaled.pose.position = vec3_scale(scaled.pose.position, greatest);
    scaled.size = vec3_scale(scaled.size, greatest);
    return scaled;
}
