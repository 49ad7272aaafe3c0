#include "base/rotation.h"
#include "tests/physics/scene.h"

Test(body, adds_up_its_colliders_by_the_parallel_axis_theorem) {
    PhysWorld *physics = scene_create(0, NULL, false);
    Thing first = scene_add(physics, scene_collider(PHYS_BOX, vec3_splat(1), 1), VEC3_ZERO);
    PhysColliderDef second = scene_collider(PHYS_BOX, vec3_splat(1), 2);
    second.mass = 24;
    phys_collider_create(physics, &second, first.body, (Pose){{4, 4, 0}, QUAT_IDENTITY});
    PhysMass mass = phys_body_mass(physics, first.body);
    float own = 32 * 8.0f / 12, apart = 8 * 9 + 24 * 1;
    expect_near(mass.mass, 32, 1e-4);
    expect_vec3(mass.center, vec3(3, 3, 0), 1e-5);
    expect_vec3(mass.inertia.x, vec3(own + apart, -apart, 0), 1e-3);
    expect_vec3(mass.inertia.z, vec3(0, 0, own + 2 * apart), 1e-3);
    phys_world_destroy(physics);
}

Test(body, keeps_slow_motion_far_from_the_origin) {
    PhysWorld *physics = scene_create(0, NULL, false);
    Thing ball = scene_add(physics, scene_collider(PHYS_SPHERE, vec3_splat(1), 1), vec3(50000, 0, 0));
    phys_body_set_velocity(physics, ball.body, (PhysVelocity){{0.06f, 0, 0}},
                           VEC3_ZERO); /* a quarter of a float's step */
    scene_run(physics, 1000);
    expect_near(scene_position(physics, ball).x, 50001, 0.005);
    phys_world_destroy(physics);
}

typedef struct Momentum {
    Vec3 linear, angular;
    float energy;
} Momentum;

static Momentum momentum_of(PhysWorld *physics, const Thing *things, int count) {
    Momentum sum = {0};
    for (int i = 0; i < count; i++) {
        PhysMass mass = phys_body_mass(physics, things[i].body);
        PhysVelocity velocity = phys_body_velocity(physics, things[i].body, mass.center);
        Vec3 linear = vec3_scale(velocity.linear, mass.mass), spin = mat3_apply(mass.inertia, velocity.angular);
        sum.linear = vec3_add(sum.linear, linear);
        sum.angular = vec3_add(sum.angular, vec3_add(spin, vec3_cross(mass.center, linear)));
        sum.energy += (vec3_dot(linear, velocity.linear) + vec3_dot(spin, velocity.angular)) / 2;
    }
    return sum;
}

static Vec3 half_of(PhysShapeKind kind) { return kind == PHYS_SPHERE ? vec3_splat(1) : vec3(1, 1.5f, 1); }

Test(collision, of_any_two_shapes_keeps_momentum_and_adds_no_energy) {
    Random random = {1};
    for (int round = 0; round < 360; round++) {
        PhysWorld *physics = scene_create(0, NULL, false);
        Thing things[2];
        for (int i = 0; i < 2; i++) {
            PhysShapeKind kind = (PhysShapeKind)((i ? round / 6 : round) % 6);
            PhysColliderDef def = scene_collider(kind, half_of(kind), 1 + i);
            def.surface.restitution = random_between(&random, 0, 0.8f);
            things[i] = scene_add(physics, def, VEC3_ZERO);
            Vec3 place = vec3_add(vec3(i ? 3 : -3, 0, 0), scene_random_vector(&random, 0.3f));
            phys_body_teleport(physics, things[i].body,
                               (Pose){place, quat_from_degrees(scene_random_vector(&random, 180))});
            phys_body_set_velocity(physics, things[i].body,
                                   (PhysVelocity){{i ? -10 : 10, 0, 0}, scene_random_vector(&random, 2)}, place);
        }
        Momentum before = momentum_of(physics, things, 2);
        Vec3 first_before = momentum_of(physics, things, 1).linear;
        scene_run(physics, 40);
        Momentum after = momentum_of(physics, things, 2);
        expect_vec3(after.linear, before.linear, 0.01);
        /* A contact's levers are held for a step, in which the bodies pass each other by up to 20 / 60. */
        float exchanged = vec3_distance(momentum_of(physics, things, 1).linear, first_before);
        expect_vec3(after.angular, before.angular, exchanged * 20 / 60);
        expect_near(after.energy / before.energy, 0.5, 0.499);
        phys_world_destroy(physics);
    }
}

Test(joint, of_any_kind_between_free_bodies_keeps_momentum_and_adds_no_energy) {
    Random random = {2};
    for (int round = 0; round < 10 * PHYS_DISTANCE; round++) {
        PhysWorld *physics = scene_create(0, NULL, false);
        Thing things[2] = {scene_add(physics, scene_collider(PHYS_BOX, vec3(1, 0.5f, 0.8f), 1), vec3(-2, 0, 0)),
                           scene_add(physics, scene_collider(PHYS_BOX, vec3(1, 1.5f, 0.6f), 2), vec3(2, 0, 0))};
        Quat frame = quat_from_degrees(scene_random_vector(&random, 180));
        phys_joint_create(physics, &(PhysJointDef){(PhysJointKind)(round % PHYS_DISTANCE),
                                                   things[0].collider,
                                                   things[1].collider,
                                                   {{2, 0, 0}, frame},
                                                   {{-2, 0, 0}, frame}});
        phys_colliders_exclude(physics, things[0].collider, things[1].collider);
        phys_body_apply_impulse(physics, things[0].body, scene_random_vector(&random, 20),
                                scene_random_vector(&random, 5));
        Momentum before = momentum_of(physics, things, 2);
        scene_run(physics, 120);
        Momentum after = momentum_of(physics, things, 2);
        expect_vec3(after.linear, before.linear, 0.01);
        expect_vec3(after.angular, before.angular, 0.03 * vec3_length(before.angular));
        expect_near(after.energy / before.energy, 0.5, 0.505);
        phys_world_destroy(physics);
    }
}
