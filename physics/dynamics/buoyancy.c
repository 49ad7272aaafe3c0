/* Archimedes' force and drag. They are worked out once in a step, for the velocity that the body is expected to end it
 * with: at its first velocity, a body much lighter than the liquid would be thrown out of it. */
#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"
#include "physics/shapes/immersion.h"
#include "physics/shapes/shape.h"

enum { FREEDOMS = 6, MAX_PLANES = 7 };

#define DRAG_COEFFICIENT 1.0f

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

/* With u a body's velocity and spin, and f a force and torque: f = `force` - `resistance`·Δu. */
typedef struct Response {
    double force[FREEDOMS], resistance[FREEDOMS][FREEDOMS];
} Response;

static void spread(Vec3 linear, Vec3 angular, double to[FREEDOMS]) {
    for (int i = 0; i < 3; i++) to[i] = vec3_at(linear, i), to[3 + i] = vec3_at(angular, i);
}

static Vec3 vector_at(const double *from) { return vec3((float)from[0], (float)from[1], (float)from[2]); }

/* A force along `way` at `arm`, which falls by `resistance` for each unit of speed that the point gains that way. */
static void add_force(Response *response, Vec3 arm, Vec3 way, float force, float resistance) {
    double row[FREEDOMS];
    spread(way, vec3_cross(arm, way), row);
    for (int i = 0; i < FREEDOMS; i++) {
        response->force[i] += row[i] * force;
        for (int k = 0; k < FREEDOMS; k++) response->resistance[i][k] += row[i] * row[k] * resistance;
    }
}

/* The piece is taken for a box, and its forces are shared among four points that are spread as that is.
 *
 * Drag along each axis is ½·ρ·C·A·(|v| + w)·v. The speed of a wave of its own height, w = √(g·height), stands for the
 * waves that a slow body makes, and brings it to rest. The lift is gone once the piece has risen by twice the depth of
 * its centre, which gives the stiffness. */
static void add_piece(const PhysWorld *physics, const Body *body, const PhysImmersion *piece, Response *response) {
    static const Vec3 corners[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    Vec3 up = vec3_neg(physics->down), center = vec3_sub(piece->pose.position, body->center);
    float gravity = vec3_length(physics->def.gravity), mass = piece->density * piece->volume / 4;
    float height = 2 * vec3_dot(vec3_abs(quat_unrotate(piece->pose.orientation, up)), piece->half);
    float wave = sqrtf(gravity * height), lift = mass * gravity * max_f(body->def.gravity_scale, 0);
    float springing = lift * physics->def.step_seconds / max_f(2 * piece->depth, physics->tolerances.slop);
    Mat3 axes = mat3_from_quat(piece->pose.orientation);
    for (const Vec3 *corner = corners; corner < corners + 4; corner++) {
        Vec3 arm = vec3_add_scaled(center, mat3_apply(axes, vec3_mul(*corner, piece->half)), 0.57735027f);
        Vec3 velocity = phys_velocity_at(body->velocity, arm);
        add_force(response, arm, up, lift - springing * vec3_dot(velocity, up), springing);
        for (int i = 0; i < 3; i++) {
            Vec3 axis = i == 0 ? axes.x : i == 1 ? axes.y : axes.z;
            float speed = vec3_dot(vec3_sub(velocity, piece->current), axis);
            float drag = DRAG_COEFFICIENT * mass / (4 * vec3_at(piece->half, i)) * (fabsf(speed) + wave);
            add_force(response, arm, axis, -drag * speed, drag);
        }
    }
}

static PhysVelocity acceleration_by(const Body *body, const Mat3 *inverse_inertia, Vec3 force, Vec3 torque) {
    return (PhysVelocity){vec3_mul(vec3_scale(force, body->inverse_mass), body->def.linear_factor),
                          mat3_apply(*inverse_inertia, torque)};
}

/* Gauss-Jordan elimination with pivoting. Column k is `columns[k]`, and the last one becomes the solution. */
static void solve(double columns[FREEDOMS + 1][FREEDOMS]) {
    for (int k = 0; k < FREEDOMS; k++) {
        int best = k;
        for (int i = k + 1; i < FREEDOMS; i++)
            if (fabs(columns[k][i]) > fabs(columns[k][best])) best = i;
        for (int c = k; c <= FREEDOMS; c++) {
            double swapped = columns[c][k];
            columns[c][k] = columns[c][best], columns[c][best] = swapped;
        }
        for (int c = k + 1; c <= FREEDOMS; c++) {
            columns[c][k] /= columns[k][k];
            for (int i = 0; i < FREEDOMS; i++)
                if (i != k) columns[c][i] -= columns[k][i] * columns[c][k];
        }
    }
}

/* With W the inverse mass and a what else accelerates it, Δu = dt·(a + W·f), so (1 + dt·W·R)·Δu = dt·(a + W·f₀).
 * Since a is that of the last step, a body at rest under any load gets just Archimedes' force. */
static void settle(const Body *body, const Response *response, float dt, Buoyancy *buoyancy) {
    Mat3 inverse_inertia = body_inverse_inertia(body);
    double columns[FREEDOMS + 1][FREEDOMS], others[FREEDOMS], force[FREEDOMS];
    spread(buoyancy->others.linear, buoyancy->others.angular, others);
    for (int k = 0; k <= FREEDOMS; k++) {
        const double *given = k < FREEDOMS ? response->resistance[k] : response->force;
        PhysVelocity gain = acceleration_by(body, &inverse_inertia, vector_at(given), vector_at(given + 3));
        spread(gain.linear, gain.angular, columns[k]);
        for (int i = 0; i < FREEDOMS; i++)
            columns[k][i] = dt * columns[k][i] + (k < FREEDOMS ? i == k : dt * others[i]);
    }
    solve(columns);
    for (int i = 0; i < FREEDOMS; i++) {
        force[i] = response->force[i];
        for (int k = 0; k < FREEDOMS; k++) force[i] -= response->resistance[i][k] * columns[FREEDOMS][k];
    }
    bool sound = vec3_is_finite(vector_at(force)) && vec3_is_finite(vector_at(force + 3));
    buoyancy->force = sound ? vector_at(force) : VEC3_ZERO;
    buoyancy->torque = sound ? vector_at(force + 3) : VEC3_ZERO;
}

void phys_body_immerse(PhysWorld *physics, BodyId id, const PhysImmersion *pieces, uint32_t count) {
    Body *body = &physics->bodies.items[id.index];
    if (!count && !body->wet) return;
    body_update_mass(physics, id.index);
    array_resize(&physics->buoyancies, physics->bodies.count);
    Buoyancy *buoyancy = &physics->buoyancies.items[id.index];
    if (!body->wet)
        *buoyancy = (Buoyancy){.others.linear = vec3_mul(vec3_scale(physics->def.gravity, body->def.gravity_scale),
                                                         body->def.linear_factor)};
    Buoyancy old = *buoyancy;
    Response response = {0};
    for (uint32_t i = 0; i < count; i++) add_piece(physics, body, &pieces[i], &response);
    settle(body, &response, physics->def.step_seconds, buoyancy);
    body->force = vec3_add(vec3_sub(body->force, old.force), buoyancy->force);
    body->torque = vec3_add(vec3_sub(body->torque, old.torque), buoyancy->torque);
    body->wet = count;
    /* Its expected path has changed, but that is no reason for it to stay awake. */
    uint32_t rest_steps = body->rest_steps;
    body_edit(physics, id.index, CHANGED_VELOCITY);
    body->rest_steps = rest_steps;
}

void buoyancy_carry_over(PhysWorld *physics, uint32_t index) {
    Body *body = &physics->bodies.items[index];
    Buoyancy *buoyancy = &physics->buoyancies.items[index];
    Mat3 inverse_inertia = body_inverse_inertia(body);
    PhysVelocity own = acceleration_by(body, &inverse_inertia, buoyancy->force, buoyancy->torque);
    PhysVelocity now = body->velocity, before = body->previous_velocity;
    float rate = 1 / physics->def.step_seconds;
    buoyancy->others = (PhysVelocity){vec3_sub(vec3_scale(vec3_sub(now.linear, before.linear), rate), own.linear),
                                      vec3_sub(vec3_scale(vec3_sub(now.angular, before.angular), rate), own.angular)};
    body->force = buoyancy->force;
    body->torque = buoyancy->torque;
}
