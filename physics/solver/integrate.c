/* One body's step: into the solver's slots and out again, or in free flight. */
#include "base/rotation.h"
#include "physics/dynamics/sleep.h"
#include "physics/solver/motion.h"

#define TUMBLE_SLICE 0.06f /* radians */
/* How far off its expected path a body may end, as a share of its inner radius. */
#define DEVIATION_SHARE 0.5f

/* A tall stack is elastic, and would sway for minutes. Bodies in one lose this share of a slow motion each second. */
#define SWAY_DAMPING 3.0f
#define SWAY_SPEED 0.5f /* studs/s */

enum { MOST_TUMBLE_SLICES = 32 };

static Quat turn_by(Vec3 turn) {
    float s = vec3_length_squared(turn);
    if (s > 1) return quat_from_rotation_vector(turn);
    Vec3 v = vec3_scale(turn, 0.5f - s * (1.0f / 48 - s * (1.0f / 3840 - s * (1.0f / 645120))));
    return (Quat){v.x, v.y, v.z, 1 - s * (1.0f / 8 - s * (1.0f / 384 - s * (1.0f / 46080)))};
}

static Quat renormalized(Quat q) {
    float scale = 1.5f - 0.5f * quat_dot(q, q);
    return (Quat){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

static Quat inertia_axes(const Body *body) { return quat_mul(body->pose.orientation, body->principal); }
static Vec3 divided(Vec3 v, Vec3 by) { return vec3(v.x / by.x, v.y / by.y, v.z / by.z); }

static Vec3 angular_acceleration_of(const Body *body) {
    return vec3_is_zero(body->torque) ? VEC3_ZERO : mat3_apply(body_inverse_inertia(body), body->torque);
}

static void damp(Body *body) {
    body->velocity.linear = vec3_scale(body->velocity.linear, body->linear_keep);
    body->velocity.angular = vec3_scale(body->velocity.angular, body->angular_keep);
}

/* Damping comes half before the step and half after, but all before for what a motor may hold to a speed. */
static void begin_step(Body *body) {
    body->previous_pose = body->pose;
    body->previous_velocity = body->velocity;
    damp(body);
    if (body->joint_count) damp(body);
}

static void write_slot(const Solver *solver, uint32_t slot, PhysVelocity velocity, Vec3 acceleration,
                       Vec3 angular_acceleration) {
    Spatial moving = {velocity.linear, 0, velocity.angular, 0};
    SolverForces *forces = &solver->forces[slot];
    solver->bodies[slot].velocity = forces->base = moving;
    solver->bodies[slot].travel = forces->contact_sum = (Spatial){0};
    forces->gain = (Spatial){vec3_scale(acceleration, solver->h), 0, vec3_scale(angular_acceleration, solver->h), 0};
}

void motion_enter_slot(PhysWorld *physics, uint32_t index, const Solver *solver, uint32_t slot, bool turns) {
    Body *body = &physics->bodies.items[index];
    begin_step(body);
    write_slot(solver, slot, body->velocity, acceleration_of(physics, body, true), angular_acceleration_of(body));
    Mat3 m = body_inverse_inertia(body);
    solver->masses[slot] = (SolverMass){
        vec3_scale(body->def.linear_factor, body->inverse_mass), 0, m.x.x, m.y.y, m.z.z, m.x.y, m.x.z, m.y.z};
    if (!turns) return;
    solver->masses[slot].axes = inertia_axes(body);
    SolverSpin *spin = &solver->spins[slot];
    spin->center = body->center;
    if (!has_gyroscope(body) || (solver->has_contacts && is_slender(body))) return;
    spin->inertia = body->inertia;
    spin->inverse = divided(vec3_splat(1), body->inertia);
}

void motion_write_dummy(const PhysWorld *physics, uint32_t index, const Solver *solver, uint32_t slot) {
    const Body *body = &physics->bodies.items[index];
    write_slot(solver, slot, body->def.motion == PHYS_LOOSE || body->has_goal ? body->velocity : (PhysVelocity){0},
               VEC3_ZERO, VEC3_ZERO);
    solver->masses[slot] = (SolverMass){.axes = inertia_axes(body)};
}

/* Turns about one axis of inertia by what its moment differs from the middle one's. */
static void precess(Quat *axes, Vec3 *momentum, Vec3 rates) {
    Quat turn = turn_by(vec3_mul(*momentum, rates));
    *axes = quat_mul(*axes, turn);
    *momentum = quat_unrotate(turn, *momentum);
}

/* A free body's rotation, split into turns that are each exact (McLachlan, 1993). It keeps the angular momentum,
 * its energy does not drift, and for a body with two equal moments it is exact. */
static void tumble(Body *body, float dt) {
    Vec3 moments = body->inertia;
    float least = vec3_least(moments), greatest = vec3_greatest(moments);
    float middle = max_f(min_f(moments.x, moments.y), min_f(max_f(moments.x, moments.y), moments.z));
    float slices = least == middle || middle == greatest
                       ? 1
                       : min_f(ceilf(vec3_length(body->velocity.angular) * dt / TUMBLE_SLICE), MOST_TUMBLE_SLICES);
    Vec3 rates = vec3_scale(vec3_sub(divided(vec3_splat(1), moments), vec3_splat(1 / middle)), dt / max_f(slices, 1));
    Vec3 light = vec3_scale(vec3_max(rates, VEC3_ZERO), 0.5f), heavy = vec3_min(rates, VEC3_ZERO);
    Quat axes = inertia_axes(body);
    Vec3 momentum = vec3_mul(quat_unrotate(axes, body->velocity.angular), moments);
    for (int slice = 0; slice < (int)slices; slice++) {
        precess(&axes, &momentum, light);
        precess(&axes, &momentum, heavy);
        precess(&axes, &momentum, light);
    }
    axes = quat_unit(quat_mul(axes, turn_by(vec3_scale(momentum, dt / middle))));
    body->pose.orientation = quat_mul(axes, quat_inverse(body->principal));
    /* Both turned together: the last turn was about the momentum, and so left it as the body sees it. */
    body->velocity.angular = quat_rotate(axes, divided(momentum, moments));
}

/* For a body that has turned with its inertia held still: keeps the angular momentum, as far as that adds no energy. */
static void catch_up_spin(Body *body) {
    Quat before = quat_mul(body->previous_pose.orientation, body->principal), after = inertia_axes(body);
    Vec3 spin = quat_unrotate(before, body->velocity.angular), momentum = vec3_mul(spin, body->inertia);
    float energy = vec3_dot(spin, momentum);
    momentum = quat_unrotate(after, quat_rotate(before, momentum));
    spin = divided(momentum, body->inertia);
    float gained = vec3_dot(spin, momentum);
    body->velocity.angular = quat_rotate(after, gained > energy ? vec3_scale(spin, sqrtf(energy / gained)) : spin);
}

/* Turns as the contacts were told it would. */
static void turn_in_contact(Body *body, Vec3 turn) {
    body->pose.orientation = renormalized(quat_mul(turn_by(turn), body->pose.orientation));
    if (has_gyroscope(body) && vec3_length_squared(turn) > 1e-8f) catch_up_spin(body);
}

static void turn_freely(Body *body, Vec3 turn, float dt) {
    if (vec3_is_zero(turn)) return;
    if (has_gyroscope(body) && vec3_is_zero(body->torque))
        tumble(body, dt);
    else
        turn_in_contact(body, turn);
}

static void shift_center(Body *body, Vec3 moved) {
    Vec3 step = vec3_add(moved, body->center_residual), center = vec3_add(body->center, step);
    body->center_residual = vec3_sub(step, vec3_sub(center, body->center));
    body->center = center;
    body->pose.position = vec3_is_zero(body->local_center)
                              ? center
                              : vec3_sub(center, quat_rotate(body->pose.orientation, body->local_center));
}

static inline void end_step(PhysWorld *physics, uint32_t index, Vec3 moved, Vec3 turn, BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
    BodyMotion *motion = &physics->motions.items[index];
    *outcome = (BodyOutcome){-vec3_dot(body->center, physics->down), body->inner_radius};
    float distance = vec3_length(moved), allowed = DEVIATION_SHARE * body->inner_radius;
    motion->moved = moved;
    motion->swung = swing_of(body, turn);
    outcome->deviated =
        body->def.motion == PHYS_LOOSE && (vec3_length_squared(vec3_sub(moved, motion->shift)) > allowed * allowed ||
                                           (motion->swung > body->inner_radius && distance > allowed));
    body->force = body->torque = VEC3_ZERO;
    motion_predict(physics, index);
    body->box_slack -= distance + motion->swung;
    float left = body->box_slack - motion->swing;
    if (outcome->deviated || body->stretched || left <= 0 || left * left <= vec3_length_squared(motion->shift))
        outcome->new_boxes = boxes_fit(physics, index, outcome->deviated || distance > allowed);
    physics->events.moves.items[physics->statuses.items[index].place] = (PhysMove){body->def.user, body->pose, false};
}

static inline void end_loose_step(PhysWorld *physics, uint32_t index, Vec3 moved, Vec3 turn, BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
    shift_center(body, moved);
    if (!body->joint_count) damp(body);
    body->velocity.linear = vec3_limit_length(body->velocity.linear, PHYS_MAX_SPEED * physics->def.length_unit);
    body->velocity.angular = vec3_limit_length(body->velocity.angular, PHYS_MAX_SPIN);
    end_step(physics, index, moved, turn, outcome);
    outcome->rests = body_rests(physics, body);
}

static void calm_sway(const PhysWorld *physics, Body *body) {
    float slow = SWAY_SPEED * physics->def.length_unit;
    if (vec3_length_squared(body->velocity.linear) < slow * slow)
        body->velocity.linear = vec3_scale(body->velocity.linear, 1 - SWAY_DAMPING * physics->def.step_seconds);
}

void motion_leave_slot(PhysWorld *physics, uint32_t index, const Solver *solver, uint32_t slot, bool turns,
                       BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
    const SolverBody *solved = &solver->bodies[slot];
    const SolverForces *forces = &solver->forces[slot];
    float dt = physics->def.step_seconds;
    Vec3 moved = solved->travel.linear, turn = solved->travel.angular;
    /* Whatever the solver was asked, nothing leaves it beyond the caps, or as NaN. */
    float farthest = 2 * PHYS_MAX_SPEED * physics->def.length_unit * dt;
    if (!(vec3_length_squared(moved) <= farthest * farthest) ||
        !isfinite(vec3_length_squared(turn) + vec3_length_squared(solved->velocity.linear) +
                  vec3_length_squared(solved->velocity.angular))) {
        body->velocity = (PhysVelocity){0};
        end_loose_step(physics, index, VEC3_ZERO, VEC3_ZERO, outcome);
        outcome->failed = true;
        return;
    }
    body->velocity = (PhysVelocity){solved->velocity.linear, solved->velocity.angular};
    body->flying = !body->joint_count && vec3_is_zero(forces->contact_sum.linear) &&
                   vec3_is_zero(forces->contact_sum.angular) &&
                   vec3_equal(solved->velocity.linear, forces->base.linear);
    if (physics->statuses.items[index].stacked && !body->flying) calm_sway(physics, body);
    if (turns)
        body->pose.orientation = quat_mul(solver->masses[slot].axes, quat_inverse(body->principal));
    else if (body->flying)
        turn_freely(body, turn, dt);
    else
        turn_in_contact(body, turn);
    if (turns && has_gyroscope(body) && solver->spins[slot].inertia.x == 0) catch_up_spin(body);
    end_loose_step(physics, index, moved, turn, outcome);
}

static void follow_goal(PhysWorld *physics, uint32_t index, BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
    bool moves = body->has_goal;
    body->previous_pose = body->pose;
    body->previous_velocity = body->velocity = velocity_to_goal(physics, body);
    if (moves) body->pose = body->goal;
    body->center = pose_apply(body->pose, body->local_center);
    body->has_goal = false;
    float dt = physics->def.step_seconds;
    end_step(physics, index, vec3_scale(body->velocity.linear, dt), vec3_scale(body->velocity.angular, dt), outcome);
    outcome->rests = !moves;
}

void motion_step_alone(PhysWorld *physics, uint32_t index, BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
    if (body->def.motion != PHYS_LOOSE) {
        follow_goal(physics, index, outcome);
        return;
    }
    float dt = physics->def.step_seconds;
    begin_step(body);
    body->flying = true;
    Vec3 gained = vec3_scale(acceleration_of(physics, body, true), dt),
         spun = vec3_scale(angular_acceleration_of(body), dt);
    Vec3 moved = vec3_scale(vec3_add_scaled(body->velocity.linear, gained, 0.5f), dt);
    Vec3 turn = vec3_scale(vec3_add_scaled(body->velocity.angular, spun, 0.5f), dt);
    body->velocity = (PhysVelocity){vec3_add(body->velocity.linear, gained), vec3_add(body->velocity.angular, spun)};
    turn_freely(body, turn, dt);
    end_loose_step(physics, index, moved, turn, outcome);
}
