#include "physics/collide/shape.h"

static PhysMass upright_mass(float mass, float across, float along) {
    return (PhysMass){mass, VEC3_ZERO, mat3_diagonal(vec3(across, along, across))};
}

PhysMass phys_shape_mass(const PhysShape *shape) {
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

Aabb phys_shape_bounds(const PhysShape *shape, Pose pose) {
    if (shape->kind == PHYS_SPHERE) return aabb_around(pose.position, shape->half);
    Mat3 axes = mat3_from_quat(pose.orientation);
    return aabb_around(pose.position,
                       mat3_apply((Mat3){vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)}, shape->half));
}

float shape_inner_radius(const PhysShape *shape) { return vec3_least(shape->half); }
float shape_outer_radius(const PhysShape *shape) {
    return shape->kind == PHYS_SPHERE ? shape->half.x : vec3_length(shape->half);
}
