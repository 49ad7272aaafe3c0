#include "physics/dynamics/state.h"

PhysBodyDef phys_body_defaults(void) {
    return (PhysBodyDef){
        .linear_factor = {1, 1, 1}, .angular_factor = {1, 1, 1}, .gravity_scale = 1, .can_sleep = true};
}

BodyId phys_body_create(PhysWorld *physics, const PhysBodyDef *def, Pose pose) {
    uint32_t index = ids_take(&physics->body_ids);
    array_resize(&physics->bodies, physics->body_ids.generations.count);
    physics->bodies.items[index] =
        (Body){.pose = pose, .center = pose.position, .def = *def, .first_collider = NO_INDEX, .mass_dirty = true};
    return (BodyId){index, ids_generation(&physics->body_ids, index)};
}

void phys_body_destroy(PhysWorld *physics, BodyId body) { ids_release(&physics->body_ids, body.index); }
void phys_body_configure(PhysWorld *physics, BodyId body, const PhysBodyDef *def) {
    physics->bodies.items[body.index].def = *def;
}
Pose phys_body_pose(const PhysWorld *physics, BodyId body) { return physics->bodies.items[body.index].pose; }
bool phys_body_sleeping(const PhysWorld *physics, BodyId body) {
    return physics->bodies.items[body.index].def.motion != PHYS_LOOSE;
}

void phys_body_teleport(PhysWorld *physics, BodyId id, Pose pose) {
    Body *body = &physics->bodies.items[id.index];
    body->pose = pose;
    body->center = pose_apply(pose, body->local_center);
}

PhysVelocity phys_body_velocity(const PhysWorld *physics, BodyId id, Vec3 at) {
    const Body *body = &physics->bodies.items[id.index];
    PhysVelocity v = body->velocity;
    return (PhysVelocity){vec3_add(v.linear, vec3_cross(v.angular, vec3_sub(at, body->center))), v.angular};
}

void phys_body_set_velocity(PhysWorld *physics, BodyId id, PhysVelocity v, Vec3 at) {
    Body *body = &physics->bodies.items[id.index];
    body->velocity = (PhysVelocity){vec3_add(v.linear, vec3_cross(v.angular, vec3_sub(body->center, at))), v.angular};
}
