#include "tests/physics/scene.h"

PhysWorld *scene_create(float gravity, Jobs *jobs, bool portable) {
    return phys_world_create(&(PhysWorldDef){
        .gravity = {0, -gravity, 0}, .length_unit = 1, .step_seconds = 1.0f / 60, .portable = portable, .jobs = jobs});
}

PhysColliderDef scene_collider(PhysShapeKind kind, Vec3 half, uint64_t user) {
    PhysColliderDef def = phys_collider_defaults();
    def.shape = (PhysShape){kind, half};
    def.mass = phys_shape_mass(&def.shape).mass;
    def.user = user;
    return def;
}

Thing scene_add(PhysWorld *physics, PhysColliderDef def, Vec3 position) {
    PhysBodyDef body_def = phys_body_defaults();
    body_def.user = def.user;
    BodyId body = phys_body_create(physics, &body_def, (Pose){position, QUAT_IDENTITY});
    return (Thing){body, phys_collider_create(physics, &def, body, POSE_IDENTITY)};
}

ColliderId scene_add_floor(PhysWorld *physics) {
    PhysColliderDef def = scene_collider(PHYS_BOX, vec3(2000, 5, 2000), 0);
    return phys_collider_create(physics, &def, (BodyId){0}, (Pose){{0, -5, 0}, QUAT_IDENTITY});
}

void scene_run(PhysWorld *physics, int steps) {
    for (int step = 0; step < steps; step++) {
        phys_world_clear_touches(physics);
        phys_world_step(physics);
    }
}

Vec3 scene_position(const PhysWorld *physics, Thing thing) {
    return phys_collider_pose(physics, thing.collider).position;
}

Vec3 scene_random_vector(Random *random, float most) {
    float x = random_between(random, -most, most), y = random_between(random, -most, most);
    return vec3(x, y, random_between(random, -most, most));
}
