/* One body's step: into the solver's slots and out again, or in free flight. */
#include "base/rotation.h"
#include "physics/dynamics/sleep.h"
#include "physics/solver/spin.h"

/* How far off its expected path a body may end, as a share of its inner radius. */
#define DEVIATION_SHARE 0.5f

/* A tall stack is elastic, and would sway for minutes. Bodies in one lose this share of a slow motion each second. */
#define SWAY_DAMPING 3.0f
#define SWAY_SPEED 0.5f /* studs/s */

static Quat renormalized(Quat q) {
    float scale = 1.5f - 0.5f * quat_dot(q, q);
    return (Quat){q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}

static Vec3 angular_acceleration_of(const Body *body) {
    return vec3_is_zero(body->torque) ? VEC3_ZERO : mat3_apply(body_inverse_inertia(body), body->torque);
}

static void damp(Body *body) {
    body->velocity.linear = vec3_scale(body->velocity.linear, body->linear_keep);
    body->velocity.angular = vec3_scale(body->velocity.angular, body->angular_keep);
}

/* Damping comes half before the step and half after, but all before for what a motor may hold to a speed. */
void motion_begin(Body *body) {
    body->previous_pose = body->pose;
    body->previous_velocity = body->velocity;
    body->followed = false;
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
    motion_begin(body);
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

static void tumble(Body *body, float dt) {
    Quat axes = inertia_axes(body);
    spin_freely(body->inertia, &axes, &body->velocity.angular, dt);
    body->pose.orientation = quat_mul(axes, quat_inverse(body->principal));
}

/* For a body that has turned with its inertia held still. */
static void catch_up_spin(Body *body) {
    Quat before = quat_mul(body->previous_pose.orientation, body->principal);
    body->velocity.angular = body_spin_turned(body, body->velocity.angular, before, inertia_axes(body));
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

static inline void end_step(PhysWorld *physics, uint32_t index, Vec3 moved, Vec3 turn, BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
    BodyMotion *motion = &physics->motions.items[index];
    *outcome = (BodyOutcome){-vec3_dot(body->center, physics->down), body->inner_radius};
    float distance = vec3_length(moved), allowed = DEVIATION_SHARE * body->inner_radius;
    if (body->towed) allowed = min_f(allowed, physics->tolerances.margin);
    motion->moved = moved;
    motion->swung = swing_of(body, turn);
    outcome->deviated =
        body->def.motion == PHYS_LOOSE && (vec3_length_squared(vec3_sub(moved, motion->shift)) > allowed * allowed ||
                                           (motion->swung > body->inner_radius && distance > allowed));
    body->force = body->torque = VEC3_ZERO;
    if (body->wet) {
        body->force = physics->buoyancies.items[index].force;
        body->torque = physics->buoyancies.items[index].torque;
    }
    motion_predict(physics, index);
    body->box_slack -= distance + motion->swung;
    float left = body->box_slack - motion->swing;
    if (outcome->deviated || body->stretched || left <= 0 || left * left <= vec3_length_squared(motion->shift))
        outcome->new_boxes = boxes_fit(physics, index, outcome->deviated || distance > allowed);
    physics->events.moves.items[physics->statuses.items[index].place] = (PhysMove){body->def.user, body->pose, false};
}

static inline void end_loose_step(PhysWorld *physics, uint32_t index, Vec3 moved, Vec3 turn, BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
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

/* Whatever a solver was asked, nothing leaves it beyond the caps, or as NaN. */
static bool give_up_if_lost(PhysWorld *physics, uint32_t index, Vec3 moved, Vec3 turn, BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
    float farthest = 2 * PHYS_MAX_SPEED * physics->def.length_unit * physics->def.step_seconds;
    if (vec3_length_squared(moved) <= farthest * farthest &&
        isfinite(vec3_length_squared(turn) + vec3_length_squared(body->velocity.linear) +
                 vec3_length_squared(body->velocity.angular) + body->pose.orientation.w))
        return false;
    body->pose = body->previous_pose;
    body->center = pose_apply(body->pose, body->local_center);
    body->center_residual = VEC3_ZERO;
    body->velocity = (PhysVelocity){0};
    end_loose_step(physics, index, VEC3_ZERO, VEC3_ZERO, outcome);
    outcome->failed = true;
    return true;
}

void motion_end(PhysWorld *physics, uint32_t index, Vec3 moved, Vec3 turn, BodyOutcome *outcome) {
    if (!give_up_if_lost(physics, index, moved, turn, outcome)) end_loose_step(physics, index, moved, turn, outcome);
}

void motion_leave_slot(PhysWorld *physics, uint32_t index, const Solver *solver, uint32_t slot, bool turns,
                       BodyOutcome *outcome) {
    Body *body = &physics->bodies.items[index];
    const SolverBody *solved = &solver->bodies[slot];
    const SolverForces *forces = &solver->forces[slot];
    float dt = physics->def.step_seconds;
    /* scatter_result says why 0 is added. */
    Vec3 moved = vec3_add(solved->travel.linear, VEC3_ZERO), turn = vec3_add(solved->travel.angular, VEC3_ZERO);
    body->velocity =
        (PhysVelocity){vec3_add(solved->velocity.linear, VEC3_ZERO), vec3_add(solved->velocity.angular, VEC3_ZERO)};
    if (give_up_if_lost(physics, index, moved, turn, outcome)) return;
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
    body_shift_center(body, moved);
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
    motion_begin(body);
    body->flying = true;
    Vec3 gained = vec3_scale(acceleration_of(physics, body, true), dt),
         spun = vec3_scale(angular_acceleration_of(body), dt);
    Vec3 moved = vec3_scale(vec3_add_scaled(body->velocity.linear, gained, 0.5f), dt);
    Vec3 turn = vec3_scale(vec3_add_scaled(body->velocity.angular, spun, 0.5f), dt);
    body->velocity = (PhysVelocity){vec3_add(body->velocity.linear, gained), vec3_add(body->velocity.angular, spun)};
    turn_freely(body, turn, dt);
    body_shift_center(body, moved);
    end_loose_step(physics, index, moved, turn, outcome);
}
