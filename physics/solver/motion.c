#include "physics/solver/spin.h"

#define NEEDLE_RATIO 20.0f  /* of the greatest moment of inertia to the least */
#define SWEEPING_SWING 2.0f /* inner radii in a step */
#define SWEEPING_TURN 0.1f  /* radians in a step */
#define WOBBLE 0.03f        /* the change of that from one step to the next */

/* A top or a flywheel: it spins about an axis of inertia that the other two are alike about. */
static bool is_gyroscope(const Body *body, Vec3 spin) {
    Vec3 own = vec3_abs(quat_unrotate(inertia_axes(body), spin)), moments = body->inertia;
    float most = vec3_greatest(own), first = own.x == most ? moments.y : moments.x,
          second = own.z == most ? moments.y : moments.z;
    return most > 4 * middle_of(own) && max_f(first, second) < 1.5f * min_f(first, second);
}

/* Its spin changes its axis by itself, as that of anything does that is not thrown about an axis of inertia. */
static bool wobbles(const Body *body, Vec3 turn) {
    Vec3 own = quat_unrotate(inertia_axes(body), turn);
    Vec3 change = divided(vec3_cross(own, vec3_mul(own, body->inertia)), body->inertia);
    return vec3_length_squared(change) > WOBBLE * WOBBLE;
}

static uint8_t haste_of(const PhysWorld *physics, const Body *body, const BodyMotion *motion, Vec3 turn) {
    float squared = vec3_length_squared(turn), keep = physics->tolerances.keep;
    if (body->def.motion != PHYS_LOOSE)
        return squared > SWEEPING_TURN * SWEEPING_TURN && motion->swing > 4 * keep ? HASTE_IN_CONTACT : 0;
    bool needle = !body->isotropic && vec3_greatest(body->inertia) > NEEDLE_RATIO * vec3_least(body->inertia);
    if (needle && body->joint_count && !body->restricted) return HASTE_ALWAYS;
    uint8_t haste = 0;
    if (squared > FAST_TURN * FAST_TURN && has_gyroscope(body)) {
        float upright = vec3_dot(turn, physics->down);
        if (body->joint_count && (wobbles(body, turn) || is_gyroscope(body, turn))) haste = HASTE_UNPOWERED;
        if (2 * upright * upright > squared && is_gyroscope(body, turn)) return haste | HASTE_IN_CONTACT;
    }
    if (motion->swing > SWEEPING_SWING * body->inner_radius) return haste | HASTE_IN_CONTACT;
    bool moves = vec3_length_squared(motion->shift) > keep * keep || motion->swing > keep ||
                 squared > SWEEPING_TURN * SWEEPING_TURN;
    return needle && moves ? haste | HASTE_IN_CONTACT : haste;
}

void motion_predict(PhysWorld *physics, uint32_t index) {
    Body *body = &physics->bodies.items[index];
    BodyMotion *motion = &physics->motions.items[index];
    BodyStatus *status = &physics->statuses.items[index];
    float dt = physics->def.step_seconds;
    if (body->has_goal) body->velocity = velocity_to_goal(physics, body);
    PhysVelocity velocity = status->loose || body->has_goal ? body->velocity : (PhysVelocity){0};
    if (status->loose)
        velocity.linear =
            vec3_add_scaled(velocity.linear, acceleration_of(physics, body, body->flying || body->wet), dt / 2);
    physics->centers.items[index] = body->center;
    motion->shift = vec3_scale(velocity.linear, dt);
    motion->swing = swing_of(body, vec3_scale(velocity.angular, dt));
    bool fast = vec3_length_squared(velocity.angular) * dt * dt > FAST_TURN * FAST_TURN;
    bool turns = status->loose && (body->joint_count || (fast && has_gyroscope(body) && !is_slender(body)));
    uint8_t spin_level = fast && turns ? level_for_spin(physics, vec3_length(velocity.angular)) : 0;
    uint8_t haste = haste_of(physics, body, motion, vec3_scale(velocity.angular, dt));
    /* Every thread reads statuses, so a needless write would cost them all. */
    if (status->haste != haste) status->haste = haste;
    if (status->jointed != (status->loose && body->joint_count)) status->jointed = !status->jointed;
    if (status->turns != turns) status->turns = turns;
    if (status->spin_level != spin_level) status->spin_level = spin_level;
}
