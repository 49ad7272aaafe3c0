/* Archimedes' force and drag, worked out once in a step. */
#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"
#include "physics/shapes/immersion.h"
#include "physics/shapes/shape.h"

enum { MAX_PLANES = 7 };

#define DRAG_COEFFICIENT 1.0f
#define HULL_SPEED 0.3f /* of √(g·length) */
#define MOST_ADDED_MASS 65536.0f

/* ---- What is under water ---- */

/* The sides of the liquid's box; and of another convex shape, also the tangent plane that is nearest to `near`. */
static uint32_t planes_of(const PhysWorld *physics, const PhysPlaced *liquid, Vec3 near, float reach, Plane *planes) {
    uint32_t count = 0;
    for (int side = 0; side < 6; side++) {
        float sign = side & 1 ? -1 : 1;
        Vec3 normal =
            quat_rotate(liquid->pose.orientation, vec3_scale(vec3(side / 2 == 0, side / 2 == 1, side / 2 == 2), sign));
        if (physics->def.flat && fabsf(normal.z) > 0.9f) continue;
        planes[count++] = (Plane){normal, vec3_dot(normal, vec3_sub(liquid->pose.position, near)) +
                                              vec3_at(liquid->shape.half, side / 2)};
    }
    if (liquid->shape.kind == PHYS_BOX || liquid->shape.kind == PHYS_MESH) return count;
    PhysGap gaps[PHYS_MAX_GAPS];
    PhysShape dot = {PHYS_SPHERE, vec3_splat(physics->tolerances.margin)};
    if (!phys_placed_gaps(physics, liquid, &dot, (Pose){near, QUAT_IDENTITY}, reach, gaps)) return 0;
    /* In a shallow pond that is its top again, which would only make slivers. */
    for (uint32_t i = 0; i < count; i++)
        if (vec3_dot(planes[i].normal, gaps->normal) > 0.9999f && liquid->shape.kind != PHYS_HEIGHT_FIELD) return count;
    planes[count] = (Plane){gaps->normal, -gaps->distance - dot.half.x};
    return count + 1;
}

PhysImmersion phys_placed_immersion(const PhysWorld *physics, const PhysPlaced *liquid, const PhysShape *shape,
                                    Pose pose) {
    Plane planes[MAX_PLANES], surface = {0};
    float reach = shape_outer_radius(shape);
    uint32_t count = planes_of(physics, liquid, pose.position, reach, planes), cutting = 0;
    Vec3 up = quat_unrotate(pose.orientation, vec3_unit_or(vec3_neg(physics->down), vec3(0, 1, 0)));
    for (uint32_t i = 0; i < count; i++) {
        Plane plane = {quat_unrotate(pose.orientation, planes[i].normal), planes[i].offset};
        if (plane.offset <= -reach) return (PhysImmersion){0};
        if (plane.offset < reach) planes[cutting++] = plane;
        if (vec3_dot(plane.normal, up) > vec3_dot(surface.normal, up)) surface = plane;
    }
    ShapePiece piece = count ? shape_piece_behind(shape, planes, cutting, up) : (ShapePiece){0};
    return (PhysImmersion){piece.volume,
                           {pose_apply(pose, piece.center), pose.orientation},
                           piece.half,
                           max_f(-plane_height(surface, piece.center), 0)};
}

/* ---- The forces ---- */

typedef struct Response {
    Vec3 force, torque;
    Mat3 inverse_inertia; /* without added mass, as is the next */
    float inverse_mass;
    float rate; /* 1/s: a bound on how fast the forces that depend on speed would change that speed */
} Response;

/* A force along `way` at `arm`, which falls by `resistance` for each unit of speed that the point gains that way. */
static void add_force(Response *response, Vec3 arm, Vec3 way, float force, float resistance) {
    Vec3 lever = vec3_cross(arm, way);
    response->force = vec3_add_scaled(response->force, way, force);
    response->torque = vec3_add_scaled(response->torque, lever, force);
    response->rate +=
        resistance * (response->inverse_mass + vec3_dot(lever, mat3_apply(response->inverse_inertia, lever)));
}

/* The piece is taken for a box, and its forces are shared among four points that are spread as that is.
 *
 * Drag along each axis is ½·ρ·C·A·(|v| + w)·v. The speed w stands for the waves that a slow body makes, and brings it
 * to rest: it is that of a wave of the piece's height, or a share of that of its length. The lift is that at the end of
 * the step, on the guess that it is gone once the piece has risen by twice the depth of its centre. */
static void add_piece(const PhysWorld *physics, const Body *body, const PhysImmersion *piece, Response *response) {
    static const Vec3 corners[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    Vec3 up = vec3_neg(physics->down), center = vec3_sub(piece->pose.position, body->center);
    float gravity = vec3_length(physics->def.gravity), mass = piece->density * piece->volume / 4;
    float height = 2 * vec3_dot(vec3_abs(quat_unrotate(piece->pose.orientation, up)), piece->half);
    float lift = mass * gravity * max_f(body->def.gravity_scale, 0);
    float springing = lift * physics->def.step_seconds / max_f(2 * piece->depth, physics->tolerances.slop);
    Mat3 axes = mat3_from_quat(piece->pose.orientation);
    for (const Vec3 *corner = corners; corner < corners + 4; corner++) {
        Vec3 arm = vec3_add_scaled(center, mat3_apply(axes, vec3_mul(*corner, piece->half)), 0.57735027f);
        Vec3 velocity = phys_velocity_at(body->velocity, arm);
        add_force(response, arm, up, lift - springing * vec3_dot(velocity, up), springing);
        for (int i = 0; i < 3; i++) {
            Vec3 axis = i == 0 ? axes.x : i == 1 ? axes.y : axes.z;
            float length = 2 * vec3_at(piece->half, i), speed = vec3_dot(vec3_sub(velocity, piece->current), axis);
            float wave = sqrtf(gravity * max_f(height, HULL_SPEED * HULL_SPEED * length));
            float drag = DRAG_COEFFICIENT * mass / (2 * length) * (fabsf(speed) + wave);
            add_force(response, arm, axis, -drag * speed, drag);
        }
    }
}

/* A body much lighter than the liquid would be thrown about by forces that last a whole step. A real one has to move
 * the liquid around it too, so it is given added mass, without weight: as much as keeps drag from reversing its speed.
 * The factor is a power of two, which changes no other bits. That mass has the least drag of its own, or the body
 * would coast for as many times longer. */
static void set_added_mass(PhysWorld *physics, uint32_t index, float factor, Vec3 current) {
    Body *body = &physics->bodies.items[index];
    Buoyancy *buoyancy = &physics->buoyancies.items[index];
    body_scale_mass(physics, index, factor / buoyancy->mass_factor);
    buoyancy->mass_factor = factor;
    float added = 1 - 1 / factor, rate = HULL_SPEED * sqrtf(vec3_length(physics->def.gravity) / (8 * body->reach));
    rate = min_f(rate, 0.25f / physics->def.step_seconds);
    Vec3 held = vec3_add_scaled(vec3_scale(physics->def.gravity, body->def.gravity_scale),
                                vec3_sub(body->velocity.linear, current), rate);
    Quat axes = quat_mul(body->pose.orientation, body->principal);
    Vec3 momentum = quat_rotate(axes, vec3_mul(quat_unrotate(axes, body->velocity.angular), body->inertia));
    buoyancy->force = vec3_add_scaled(buoyancy->force, held, -added * body->mass);
    buoyancy->torque = vec3_add_scaled(buoyancy->torque, momentum, -added * rate);
}

void phys_body_immerse(PhysWorld *physics, BodyId id, const PhysImmersion *pieces, uint32_t count) {
    Body *body = &physics->bodies.items[id.index];
    if (!count && !body->wet) return;
    body_update_mass(physics, id.index);
    array_resize(&physics->buoyancies, physics->bodies.count);
    Buoyancy *buoyancy = &physics->buoyancies.items[id.index];
    if (!body->wet) *buoyancy = (Buoyancy){.mass_factor = 1};
    Buoyancy old = *buoyancy;
    Response response = {.inverse_inertia = mat3_scale(body_inverse_inertia(body), old.mass_factor),
                         .inverse_mass = body->inverse_mass * old.mass_factor};
    for (uint32_t i = 0; i < count; i++) add_piece(physics, body, &pieces[i], &response);
    float factor = 1, needed = response.rate * physics->def.step_seconds;
    while (factor < needed && factor < MOST_ADDED_MASS) factor *= 2;
    /* Beyond that, the forces are cut. */
    float share = factor < needed ? factor / needed : 1;
    bool sound = vec3_is_finite(response.force) && vec3_is_finite(response.torque);
    buoyancy->force = sound ? vec3_scale(response.force, share) : VEC3_ZERO;
    buoyancy->torque = sound ? vec3_scale(response.torque, share) : VEC3_ZERO;
    set_added_mass(physics, id.index, factor, count ? pieces->current : VEC3_ZERO);
    body->force = vec3_add(vec3_sub(body->force, old.force), buoyancy->force);
    body->torque = vec3_add(vec3_sub(body->torque, old.torque), buoyancy->torque);
    body->wet = count;
    /* Its expected path has changed, but that is no reason for it to stay awake. */
    uint32_t rest_steps = body->rest_steps;
    body_edit(physics, id.index, CHANGED_VELOCITY);
    body->rest_steps = rest_steps;
}
