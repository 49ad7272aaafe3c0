#include "base/rotation.h"
#include "physics/dynamics/state.h"

void phys_world_step(PhysWorld *physics) {
    float dt = physics->def.step_seconds;
    physics->moves.count = 0;
    for (uint32_t i = GROUND + 1; i < physics->bodies.count; i++) {
        if (!ids_in_use(&physics->body_ids, i)) continue;
        Body *body = &physics->bodies.items[i];
        Vec3 gained = vec3_scale(physics->def.gravity, body->def.gravity_scale * dt);
        body->center = vec3_add_scaled(body->center, vec3_add_scaled(body->velocity.linear, gained, 0.5f), dt);
        body->velocity.linear = vec3_add(body->velocity.linear, gained);
        Quat turn = quat_from_rotation_vector(vec3_scale(body->velocity.angular, dt));
        body->pose = (Pose){body->center, quat_unit(quat_mul(turn, body->pose.orientation))};
        array_push(&physics->moves, (PhysMove){body->def.user, body->pose, false});
    }
}
