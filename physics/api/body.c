#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"

#include <assert.h>

static Body *body_of(const PhysWorld *physics, BodyId id) {
    assert(ids_valid(&physics->body_ids, id.index, id.generation));
    return &physics->bodies.items[id.index];
}

static Vec3 unlocked(Vec3 v, Vec3 factors) {
    return vec3(factors.x != 0 ? v.x : 0, factors.y != 0 ? v.y : 0, factors.z != 0 ? v.z : 0);
}

static void set_velocity(PhysWorld *physics, uint32_t index, Vec3 linear, Vec3 angular) {
    Body *body = &physics->bodies.items[index];
    if (body->def.motion != PHYS_LOOSE) return;
    body->velocity.linear =
        vec3_limit_length(unlocked(linear, body->def.linear_factor), PHYS_MAX_SPEED * physics->def.length_unit);
    body->velocity.angular = vec3_limit_length(unlocked(angular, body->def.angular_factor), PHYS_MAX_SPIN);
    body_edit(physics, index, CHANGED_VELOCITY);
}

static void take_def(PhysWorld *physics, uint32_t index, const PhysBodyDef *def) {
    Body *body = &physics->bodies.items[index];
    body->def = *def;
    body->restricted = !vec3_equal(def->angular_factor, vec3_splat(1));
    body->linear_keep = (float)maths_pow(1 - def->linear_damping, physics->def.step_seconds / 2);
    body->angular_keep = (float)maths_pow(1 - def->angular_damping, physics->def.step_seconds / 2);
    physics->statuses.items[index].loose = def->motion == PHYS_LOOSE;
    body->has_goal &= def->motion != PHYS_LOOSE;
    set_velocity(physics, index, body->velocity.linear, body->velocity.angular);
    body_edit(physics, index, CHANGED_SHAPE);
}

PhysBodyDef phys_body_defaults(void) {
    return (PhysBodyDef){
        .linear_factor = {1, 1, 1}, .angular_factor = {1, 1, 1}, .gravity_scale = 1, .can_sleep = true};
}

BodyId phys_body_create(PhysWorld *physics, const PhysBodyDef *def, Pose pose) {
    uint32_t index = ids_take(&physics->body_ids), count = physics->body_ids.generations.count;
    array_resize(&physics->bodies, count);
    array_resize(&physics->motions, count);
    array_resize(&physics->statuses, count);
    array_resize(&physics->centers, count);
    physics->bodies.items[index] = (Body){.pose = pose,
                                          .center = pose.position,
                                          .principal = QUAT_IDENTITY,
                                          .previous_pose = pose,
                                          .first_collider = NO_INDEX,
                                          .mass_dirty = index != GROUND,
                                          .flying = index != GROUND};
    physics->motions.items[index] = (BodyMotion){0};
    physics->statuses.items[index] = (BodyStatus){.place = NO_INDEX, .is_new = true};
    take_def(physics, index, def);
    return (BodyId){index, ids_generation(&physics->body_ids, index)};
}

void phys_body_destroy(PhysWorld *physics, BodyId id) {
    Body *body = body_of(physics, id);
    assert(body->first_collider == NO_INDEX);
    body->edit = CHANGED_NOTHING;
    if (body_is_awake(physics, id.index)) body_sleep(physics, id.index);
    physics->statuses.items[id.index].loose = false;
    ids_release(&physics->body_ids, id.index);
}

void phys_body_configure(PhysWorld *physics, BodyId id, const PhysBodyDef *def) {
    body_of(physics, id)->mass_dirty = true;
    take_def(physics, id.index, def);
}

Pose phys_body_pose(const PhysWorld *physics, BodyId id) { return body_of(physics, id)->pose; }
bool phys_body_sleeping(const PhysWorld *physics, BodyId id) { return !body_is_awake(physics, id.index); }

void phys_body_wake(PhysWorld *physics, BodyId id) {
    body_wake(physics, id.index);
    body_of(physics, id)->rest_steps = 0;
}

void phys_body_set_payload(PhysWorld *physics, BodyId id, const PhysMass *payload) {
    Body *body = body_of(physics, id);
    array_resize(&physics->payloads, physics->bodies.count);
    PhysMass *held = &physics->payloads.items[id.index];
    if (body->laden
            ? held->mass == payload->mass && vec3_distance(held->center, payload->center) < physics->tolerances.slop
            : payload->mass <= 0)
        return;
    *held = *payload;
    body->laden = payload->mass > 0;
    body->mass_dirty = true;
    body_edit(physics, id.index, CHANGED_SHAPE);
}

Aabb phys_body_bounds(PhysWorld *physics, BodyId id) {
    body_update_mass(physics, id.index);
    return aabb_around(body_of(physics, id)->center, vec3_splat(body_of(physics, id)->reach));
}

bool phys_any_awake(const PhysWorld *physics) { return physics->awake.count; }

void phys_visit_awake(const PhysWorld *physics, void (*visit)(void *context, uint64_t user), void *context) {
    array_each(const uint32_t, index, &physics->awake)
        if (*index != NO_INDEX && body_is_loose(physics, *index))
            visit(context, physics->bodies.items[*index].def.user);
}

void phys_body_teleport(PhysWorld *physics, BodyId id, Pose pose) {
    Body *body = body_of(physics, id);
    body->pose = pose;
    body->center = pose_apply(pose, body->local_center);
    body->center_residual = VEC3_ZERO;
    body->has_goal = false;
    body->flying = true;
    body_edit(physics, id.index, CHANGED_SHAPE);
}

void phys_body_move(PhysWorld *physics, BodyId id, Pose goal) {
    Body *body = body_of(physics, id);
    assert(body->def.motion != PHYS_LOOSE);
    body->goal = goal;
    body->has_goal = true;
    body_edit(physics, id.index, CHANGED_VELOCITY);
}

PhysVelocity phys_body_velocity(const PhysWorld *physics, BodyId id, Vec3 at) {
    const Body *body = body_of(physics, id);
    PhysVelocity v = body->velocity;
    return (PhysVelocity){vec3_add(v.linear, vec3_cross(v.angular, vec3_sub(at, body->center))), v.angular};
}

void phys_body_set_velocity(PhysWorld *physics, BodyId id, PhysVelocity v, Vec3 at) {
    body_update_mass(physics, id.index);
    const Body *body = body_of(physics, id);
    Vec3 angular = unlocked(v.angular, body->def.angular_factor);
    set_velocity(physics, id.index, vec3_add(v.linear, vec3_cross(angular, vec3_sub(body->center, at))), angular);
}

/* Keeps the square of a change of velocity within floats. */
static Vec3 bounded(Vec3 v) {
    float largest = vec3_greatest(vec3_abs(v));
    return !vec3_is_finite(v) ? VEC3_ZERO : largest > 1e15f ? vec3_scale(v, 1e15f / largest) : v;
}

void phys_body_apply_impulse(PhysWorld *physics, BodyId id, Vec3 impulse, Vec3 angular_impulse) {
    body_update_mass(physics, id.index);
    const Body *body = body_of(physics, id);
    Vec3 linear = bounded(vec3_mul(impulse, vec3_scale(body->def.linear_factor, body->inverse_mass)));
    Vec3 angular = bounded(mat3_apply(body_inverse_inertia(body), angular_impulse));
    set_velocity(physics, id.index, vec3_add(body->velocity.linear, linear), vec3_add(body->velocity.angular, angular));
}

void phys_body_apply_force(PhysWorld *physics, BodyId id, Vec3 force, Vec3 torque) {
    body_update_mass(physics, id.index);
    Body *body = body_of(physics, id);
    if (body->def.motion != PHYS_LOOSE) return;
    /* No more than takes it to the top speed in one step. */
    float per_step = 1 / physics->def.step_seconds;
    body->force = vec3_limit_length(bounded(vec3_add(body->force, force)),
                                    body->mass * PHYS_MAX_SPEED * physics->def.length_unit * per_step);
    body->torque = vec3_limit_length(bounded(vec3_add(body->torque, torque)),
                                     vec3_greatest(body->inertia) * PHYS_MAX_SPIN * per_step);
    body_edit(physics, id.index, CHANGED_VELOCITY);
}
