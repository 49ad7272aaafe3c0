#include "physics/solver/motion.h"

void motion_predict(PhysWorld *physics, uint32_t index) {
    Body *body = &physics->bodies.items[index];
    BodyMotion *motion = &physics->motions.items[index];
    BodyStatus *status = &physics->statuses.items[index];
    float dt = physics->def.step_seconds;
    if (body->has_goal) body->velocity = velocity_to_goal(physics, body);
    PhysVelocity velocity = status->loose || body->has_goal ? body->velocity : (PhysVelocity){0};
    if (status->loose)
        velocity.linear = vec3_add_scaled(velocity.linear, acceleration_of(physics, body, body->flying), dt / 2);
    physics->centers.items[index] = body->center;
    motion->shift = vec3_scale(velocity.linear, dt);
    motion->swing = swing_of(body, vec3_scale(velocity.angular, dt));
    bool fast = vec3_length_squared(velocity.angular) * dt * dt > FAST_TURN * FAST_TURN;
    bool turns = status->loose && (body->joint_count || (fast && has_gyroscope(body) && !is_slender(body)));
    uint8_t spin_level = fast && turns ? level_for_spin(physics, vec3_length(velocity.angular)) : 0;
    /* Every thread reads statuses, so a needless write would cost them all. */
    if (status->turns != turns) status->turns = turns;
    if (status->spin_level != spin_level) status->spin_level = spin_level;
}
