#include "physics/shapes/geometry_data.h"

static PhysMass upright_mass(float mass, float across, float along) {
    return (PhysMass){mass, VEC3_ZERO, mat3_diagonal(vec3(across, along, across))};
}

static PhysMass cone_mass(Vec3 h) {
    float r2 = h.x * h.x, mass = 2 * PI_F / 3 * r2 * h.y;
    PhysMass cone = upright_mass(mass, 0.15f * mass * (r2 + h.y * h.y), 0.3f * mass * r2);
    cone.center.y = -h.y / 2;
    return cone;
}

static PhysMass wedge_mass(Vec3 h) {
    float mass = 4 * h.x * h.y * h.z;
    float xx = h.x * h.x / 3, yy = 2 * h.y * h.y / 9, zz = 2 * h.z * h.z / 9, yz = h.y * h.z / 9;
    Mat3 inertia = {{yy + zz, 0, 0}, {0, xx + zz, -yz}, {0, -yz, xx + yy}};
    return (PhysMass){mass, {0, -h.y / 3, h.z / 3}, mat3_scale(inertia, mass)};
}

PhysMass phys_shape_mass(const PhysShape *shape) {
    if (shape->kind == PHYS_CONE) return cone_mass(shape->half);
    if (shape->kind == PHYS_WEDGE) return wedge_mass(shape->half);
    if (shape->kind == PHYS_HULLS) return shape->geometry->hulls.mass;
    Vec3 h = shape->half, squared = vec3_mul(h, h);
    float r2 = squared.x, ball = 4 * PI_F / 3 * r2 * h.x;
    if (shape->kind == PHYS_SPHERE) return upright_mass(ball, 0.4f * ball * r2, 0.4f * ball * r2);
    if (shape->kind == PHYS_CYLINDER || shape->kind == PHYS_CAPSULE) {
        float ends = shape->kind == PHYS_CAPSULE ? ball : 0, stem = ends > 0 ? h.y - h.x : h.y;
        float tube = 2 * PI_F * r2 * stem;
        return upright_mass(tube + ends,
                            tube * (r2 / 4 + stem * stem / 3) + ends * (0.4f * r2 + stem * stem + 0.75f * stem * h.x),
                            tube * r2 / 2 + 0.4f * ends * r2);
    }
    float mass = 8 * h.x * h.y * h.z;
    Vec3 moments = vec3(squared.y + squared.z, squared.x + squared.z, squared.x + squared.y);
    return (PhysMass){mass, VEC3_ZERO, mat3_diagonal(vec3_scale(moments, mass / 3))};
}

static inline Vec3 turned_half(Mat3 axes, Vec3 half) {
    return mat3_apply((Mat3){vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)}, half);
}

/* Of a disc about the Y axis. */
static inline Vec3 disc_half(Mat3 axes, float radius) {
    Vec3 squared = vec3_add(vec3_mul(axes.x, axes.x), vec3_mul(axes.z, axes.z));
    return vec3_scale(vec3(sqrtf(squared.x), sqrtf(squared.y), sqrtf(squared.z)), radius);
}

static Aabb wedge_bounds(Mat3 axes, Vec3 h) {
    Vec3 top = mat3_apply(axes, vec3(0, h.y, h.z)), heel = mat3_apply(axes, vec3(0, -h.y, h.z));
    Vec3 width = vec3_scale(vec3_abs(axes.x), h.x);
    return (Aabb){vec3_sub(vec3_min(vec3_neg(vec3_abs(top)), heel), width),
                  vec3_add(vec3_max(vec3_abs(top), heel), width)};
}

static Aabb hulls_bounds(Mat3 axes, const HullSet *set) {
    Aabb bounds = BOUNDS_OF_NOTHING;
    for (const Hull *hull = set->hulls; hull < set->hulls + set->count; hull++)
        for (uint32_t i = 0; i < hull->point_count; i++)
            bounds = bounds_with(bounds, mat3_apply(axes, hull->points[i]));
    return bounds;
}

static inline Aabb turned_bounds(const PhysShape *shape, Mat3 axes) {
    Vec3 h = shape->half;
    switch (shape->kind) {
    case PHYS_BOX: return aabb_around(VEC3_ZERO, turned_half(axes, h));
    case PHYS_CAPSULE: return aabb_around(VEC3_ZERO, vec3_add_scaled(vec3_splat(h.x), vec3_abs(axes.y), h.y - h.x));
    case PHYS_CYLINDER: return aabb_around(VEC3_ZERO, vec3_add_scaled(disc_half(axes, h.x), vec3_abs(axes.y), h.y));
    case PHYS_CONE:
        return bounds_with(aabb_around(vec3_scale(axes.y, -h.y), disc_half(axes, h.x)), vec3_scale(axes.y, h.y));
    case PHYS_WEDGE: return wedge_bounds(axes, h);
    case PHYS_HULLS: return hulls_bounds(axes, &shape->geometry->hulls);
    default: {
        Aabb own = shape->geometry->bounds;
        return aabb_around(mat3_apply(axes, aabb_center(own)), turned_half(axes, aabb_half(own)));
    }
    }
}

Aabb shape_bounds(const PhysShape *shape, Vec3 position, Quat orientation) {
    if (shape->kind == PHYS_SPHERE) return aabb_around(position, shape->half);
    Aabb turned = turned_bounds(shape, mat3_from_quat(orientation));
    return (Aabb){vec3_add(turned.min, position), vec3_add(turned.max, position)};
}

Aabb phys_shape_bounds(const PhysShape *shape, Pose pose) {
    return shape_bounds(shape, pose.position, pose.orientation);
}

float shape_inner_radius(const PhysShape *shape) {
    Vec3 h = shape->half;
    switch (shape->kind) {
    case PHYS_CONE: return min_f(h.y / 2, 1.5f * h.y * h.x / sqrtf(h.x * h.x + 4 * h.y * h.y));
    case PHYS_WEDGE: return min_f(h.x, 2 * h.y * h.z / (3 * sqrtf(h.y * h.y + h.z * h.z)));
    case PHYS_HULLS:
    case PHYS_MESH:
    case PHYS_HEIGHT_FIELD: return shape->geometry->inner_radius;
    default: return vec3_least(h);
    }
}

float shape_outer_radius(const PhysShape *shape) {
    Vec3 h = shape->half;
    switch (shape->kind) {
    case PHYS_SPHERE:
    case PHYS_CAPSULE: return h.y;
    case PHYS_CYLINDER:
    case PHYS_CONE: return sqrtf(h.x * h.x + h.y * h.y);
    case PHYS_BOX:
    case PHYS_WEDGE: return vec3_length(h);
    default: return shape->geometry->outer_radius;
    }
}

void geometry_visit_triangles(const PhysGeometry *geometry, Aabb box, TriangleVisit *visit, void *context) {
    if (geometry->kind == PHYS_MESH)
        mesh_visit_triangles(&geometry->mesh, box, visit, context);
    else
        height_field_visit_triangles(geometry, box, visit, context);
}
