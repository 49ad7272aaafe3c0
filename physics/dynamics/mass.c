/* A body's mass, inertia and extent, from its colliders. */
#include "base/rotation.h"
#include "physics/dynamics/world.h"
#include "physics/shapes/shape.h"

/* The least moment as a share of the greatest. Needles thinner than this would spin beyond what floats resolve. */
#define LEAST_MOMENT_SHARE 1e-4f

static Mat3 turned(Mat3 inertia, Quat by) {
    Mat3 axes = mat3_from_quat(by);
    return mat3_mul(axes, mat3_mul(inertia, mat3_transposed(axes)));
}

static Mat3 point_inertia(float mass, Vec3 offset) {
    Mat3 outer = {vec3_scale(offset, -offset.x), vec3_scale(offset, -offset.y), vec3_scale(offset, -offset.z)};
    return mat3_scale(mat3_add(mat3_diagonal(vec3_splat(vec3_length_squared(offset))), outer), mass);
}

/* Jacobi's method: turn away each product of inertia in turn. */
static Vec3 principal_moments(Mat3 inertia, Quat *axes) {
    *axes = QUAT_IDENTITY;
    Mat3 m = inertia;
    for (int round = 0; round < 24; round++) {
        Vec3 products = vec3_abs(vec3(m.z.y, m.x.z, m.y.x));
        float largest = vec3_greatest(products);
        if (largest <= 1e-6f * (m.x.x + m.y.y + m.z.z)) break;
        Vec3 axis = largest == products.x ? vec3(1, 0, 0) : largest == products.y ? vec3(0, 1, 0) : vec3(0, 0, 1);
        float product = vec3_dot(axis, vec3(m.z.y, m.x.z, m.y.x));
        float difference = vec3_dot(axis, vec3(m.y.y - m.z.z, m.z.z - m.x.x, m.x.x - m.y.y));
        float angle = (float)maths_atan2(difference < 0 ? -2 * product : 2 * product, fabsf(difference)) / 2;
        *axes = quat_unit(quat_mul(*axes, quat_from_axis_angle(axis, angle)));
        m = turned(inertia, quat_inverse(*axes));
    }
    return vec3(m.x.x, m.y.y, m.z.z);
}

/* Adds `own`, scaled to `mass` and put at `pose`. The sum's inertia is that of a mass of 1. */
static void add_mass(PhysMass *sum, const PhysMass *own, float mass, Pose pose) {
    sum->mass += mass;
    float share = mass / sum->mass;
    Vec3 apart = vec3_sub(pose_apply(pose, own->center), sum->center);
    Mat3 added = turned(mat3_scale(own->inertia, share / own->mass), pose.orientation);
    sum->inertia =
        mat3_add(mat3_add(mat3_scale(sum->inertia, 1 - share), added), point_inertia(share * (1 - share), apart));
    sum->center = vec3_add_scaled(sum->center, apart, share);
}

/* Within the body, for a mass of 1, so that neither tiny nor huge bodies leave the range of floats. */
static PhysMass sum_colliders(const PhysWorld *physics, const Body *body) {
    const Collider *colliders = physics->colliders.items;
    bool weightless = true;
    for (uint32_t i = body->first_collider; i != NO_INDEX; i = colliders[i].next_in_body)
        weightless &= colliders[i].def.mass <= 0;
    PhysMass sum = {0};
    for (uint32_t i = body->first_collider; i != NO_INDEX; i = colliders[i].next_in_body) {
        PhysMass own = phys_shape_mass(&colliders[i].def.shape);
        float mass = weightless ? own.mass : colliders[i].def.mass;
        if (mass > 0) add_mass(&sum, &own, mass, colliders[i].local);
    }
    const PhysMass *payload = body->laden ? &physics->payloads.items[body - physics->bodies.items] : NULL;
    if (payload) add_mass(&sum, payload, payload->mass, POSE_IDENTITY);
    return sum.mass > 0 ? sum : (PhysMass){1, VEC3_ZERO, mat3_diagonal(vec3_splat(1))};
}

static void measure(const PhysWorld *physics, Body *body) {
    body->reach = 0;
    body->inner_radius = INFINITY;
    body->symmetry = SYMMETRY_NONE;
    for (uint32_t i = body->first_collider; i != NO_INDEX; i = physics->colliders.items[i].next_in_body) {
        const Collider *collider = &physics->colliders.items[i];
        const PhysShape *shape = &collider->def.shape;
        body->reach =
            max_f(body->reach, vec3_distance(collider->local.position, body->local_center) + shape_outer_radius(shape));
        body->inner_radius = min_f(body->inner_radius, shape_inner_radius(shape));
        if (i != body->first_collider || collider->next_in_body != NO_INDEX || body->laden) continue;
        if (shape->kind == PHYS_SPHERE) body->symmetry = SYMMETRY_BALL;
        if (shape->kind == PHYS_CAPSULE || shape->kind == PHYS_CYLINDER || shape->kind == PHYS_CONE)
            body->symmetry = SYMMETRY_AXIS;
        body->symmetry_axis = quat_rotate(collider->local.orientation, vec3(0, 1, 0));
    }
}

void body_scale_mass(PhysWorld *physics, uint32_t index, float factor) {
    Body *body = &physics->bodies.items[index];
    physics->statuses.items[index].mass = body->mass *= factor;
    body->inverse_mass /= factor;
    body->inertia = vec3_scale(body->inertia, factor);
}

void body_update_mass(PhysWorld *physics, uint32_t index) {
    Body *body = &physics->bodies.items[index];
    if (!body->mass_dirty) return;
    body->mass_dirty = false;
    PhysMass sum = sum_colliders(physics, body);
    Vec3 moments = principal_moments(sum.inertia, &body->principal);
    float greatest = vec3_greatest(moments);
    body->isotropic = vec3_least(moments) > 0.9999f * greatest;
    moments = vec3_max(moments, vec3_splat(body->isotropic ? greatest : LEAST_MOMENT_SHARE * greatest));
    body->mass = clamp_f(sum.mass, 1e-9f, 1e15f);
    physics->statuses.items[index].mass = body->mass;
    body->inverse_mass = 1 / body->mass;
    body->inertia = vec3_scale(moments, body->mass);
    if (body->wet) body_scale_mass(physics, index, physics->buoyancies.items[index].mass_factor);

    Vec3 moved = quat_rotate(body->pose.orientation, vec3_sub(sum.center, body->local_center));
    body->velocity.linear = vec3_add(body->velocity.linear, vec3_cross(body->velocity.angular, moved));
    body->local_center = sum.center;
    body->center = pose_apply(body->pose, sum.center);
    measure(physics, body);
}

PhysMass phys_body_mass(PhysWorld *physics, BodyId id) {
    body_update_mass(physics, id.index);
    const Body *body = &physics->bodies.items[id.index];
    return (PhysMass){body->mass, body->center,
                      turned(mat3_diagonal(body->inertia), quat_mul(body->pose.orientation, body->principal))};
}

/* The inverse of what is left of the inertia once the locked axes are taken out. */
static Mat3 restricted_inverse(Mat3 inertia, Vec3 factors) {
    float unit = inertia.x.x + inertia.y.y + inertia.z.z;
    Mat3 used = mat3_diagonal(vec3(factors.x > 0, factors.y > 0, factors.z > 0));
    Mat3 m = mat3_mul(used, mat3_mul(mat3_scale(inertia, 1 / unit), used));
    m = mat3_add(m, mat3_diagonal(vec3(factors.x <= 0, factors.y <= 0, factors.z <= 0)));
    Mat3 cofactors = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    factors = vec3_max(factors, VEC3_ZERO);
    Mat3 roots = mat3_diagonal(vec3(sqrtf(factors.x), sqrtf(factors.y), sqrtf(factors.z)));
    return mat3_scale(mat3_mul(roots, mat3_mul(cofactors, roots)),
                      1 / (max_f(vec3_dot(m.x, cofactors.x), 1e-9f) * unit));
}

Mat3 body_inverse_inertia(const Body *body) {
    Vec3 moments = body->inertia;
    if (body->isotropic) return mat3_diagonal(vec3_scale(body->def.angular_factor, 1 / moments.x));
    Quat axes = quat_mul(body->pose.orientation, body->principal);
    if (body->restricted) return restricted_inverse(turned(mat3_diagonal(moments), axes), body->def.angular_factor);
    Mat3 m = mat3_from_quat(axes);
    Mat3 scaled = {vec3_scale(m.x, 1 / moments.x), vec3_scale(m.y, 1 / moments.y), vec3_scale(m.z, 1 / moments.z)};
    return mat3_mul(scaled, mat3_transposed(m));
}
