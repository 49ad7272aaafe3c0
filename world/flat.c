/* Silhouettes for flat worlds. Each is at least as deep as it is wide, so that no contact pushes along z. */
#include "world/assembly.h"

enum { RIM_POINTS = 16, MAX_OUTLINE = 2 * RIM_POINTS };

typedef struct Outline {
    Vec3 points[MAX_OUTLINE];
    uint32_t count;
} Outline;

static void add_rim(Outline *outline, Vec3 center, Vec3 normal, float radius) {
    Vec3 across = vec3_perpendicular(normal), up = vec3_cross(normal, across);
    for (int i = 0; i < RIM_POINTS; i++) {
        double angle = 2 * PI * i / RIM_POINTS;
        Vec3 spoke = vec3_add_scaled(vec3_scale(across, (float)maths_cos(angle)), up, (float)maths_sin(angle));
        outline->points[outline->count++] = vec3_add_scaled(center, spoke, radius);
    }
}

/* Points whose hull, seen along `view`, is the shape's. */
static Outline outline_of(PhysShape shape, Vec3 view) {
    Outline outline = {0};
    Vec3 half = shape.half, up = {0, 1, 0};
    if (shape.kind == PHYS_CAPSULE) {
        add_rim(&outline, vec3(0, half.y - half.x, 0), view, half.x);
        add_rim(&outline, vec3(0, half.x - half.y, 0), view, half.x);
    } else if (shape.kind == PHYS_CONE && fabsf(view.y) < 1e-3f) {
        Vec3 side = vec3_scale(vec3_cross(up, view), half.x), base = {0, -half.y, 0};
        return (Outline){{vec3_add(base, side), vec3_sub(base, side), {0, half.y, 0}}, 3};
    } else if (shape.kind == PHYS_CYLINDER && fabsf(view.y) < 1e-3f) {
        Vec3 side = vec3_scale(vec3_cross(up, view), half.x), top = {0, half.y, 0};
        return (Outline){{vec3_add(top, side), vec3_sub(top, side), vec3_sub(side, top), vec3_neg(vec3_add(top, side))},
                         4};
    } else if (shape.kind == PHYS_CONE || shape.kind == PHYS_CYLINDER) {
        add_rim(&outline, vec3(0, -half.y, 0), up, half.x);
        if (shape.kind == PHYS_CONE) outline.points[outline.count++] = vec3(0, half.y, 0);
        if (shape.kind == PHYS_CYLINDER) add_rim(&outline, vec3(0, half.y, 0), up, half.x);
    } else {
        for (int i = 0; i < 8; i++) {
            Vec3 corner = {i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
            if (shape.kind == PHYS_BOX || corner.y < 0 || corner.z > 0) outline.points[outline.count++] = corner;
        }
    }
    return outline;
}

static PhysShape prism_of(PhysShape shape, Vec3 view) {
    Outline outline = outline_of(shape, view);
    Vec3 points[2 * MAX_OUTLINE];
    float depth = vec3_length(shape.half);
    for (uint32_t i = 0; i < outline.count; i++) {
        Vec3 flat = vec3_add_scaled(outline.points[i], view, -vec3_dot(outline.points[i], view));
        points[2 * i] = vec3_add_scaled(flat, view, depth);
        points[2 * i + 1] = vec3_add_scaled(flat, view, -depth);
    }
    PhysGeometry *hull = phys_hulls_create(points, &(uint32_t){2 * outline.count}, 1, NULL);
    return hull ? phys_geometry_shape(hull) : shape;
}

PhysShape world_flatten_shape(const World *world, PhysShape shape, Quat orientation) {
    Vec3 view = quat_unrotate(orientation, vec3(0, 0, 1)), size = vec3_abs(view), half = shape.half;
    if (world->def.flat && shape.geometry) {
        PhysGeometry *silhouette = phys_geometry_silhouette(shape.geometry, view);
        if (silhouette) return phys_geometry_shape(silhouette);
    }
    phys_geometry_retain(shape.geometry);
    if (!world->def.flat || shape.geometry || shape.kind == PHYS_SPHERE) return shape;
    if (shape.kind == PHYS_CAPSULE && size.y < 1e-3f) return shape;
    int axis = size.y + size.z < 1e-3f ? 0 : size.x + size.z < 1e-3f ? 1 : size.x + size.y < 1e-3f ? 2 : -1;
    if (axis < 0 || (shape.kind == PHYS_CONE && axis != 1)) return prism_of(shape, view);
    if (axis == 1 && shape.kind != PHYS_BOX && shape.kind != PHYS_WEDGE)
        return (PhysShape){PHYS_CYLINDER, {half.x, 2 * half.x, half.x}};
    float depth = vec3_length(vec3_mul(half, vec3(axis != 0, axis != 1, axis != 2)));
    half = vec3(axis == 0 ? depth : half.x, axis == 1 ? depth : half.y, axis == 2 ? depth : half.z);
    return (PhysShape){shape.kind == PHYS_WEDGE && axis == 0 ? PHYS_WEDGE : PHYS_BOX, half};
}
