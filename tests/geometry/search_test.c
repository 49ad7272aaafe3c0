/* The physics world's queries, against trying every collider. */
#include "physics/narrowphase/collide.h"
#include "tests/geometry/solids.h"

enum { COLLIDERS = 140 };
#define SLOP 0.02f

typedef struct Scene {
    PhysWorld *physics;
    PhysShape shapes[COLLIDERS];
    Pose poses[COLLIDERS];
    bool found[COLLIDERS];
} Scene;

static const PhysQuery anything = {UINT32_MAX, -1};

/* Every convex kind; a third are carried by bodies, which have been moved since. */
static Scene random_scene(Random *random) {
    Scene scene = {phys_world_create(&(PhysWorldDef){.length_unit = 1, .step_seconds = 1 / 60.0f})};
    for (uint32_t i = 0; i < COLLIDERS; i++) {
        PhysColliderDef def = phys_collider_defaults();
        PhysBodyDef body_def = phys_body_defaults();
        def.shape = scene.shapes[i] = random_solid(random, i % (PHYS_HULLS + 1));
        def.user = i;
        scene.poses[i] = random_pose(random, 25);
        BodyId body = i % 3 ? (BodyId){0} : phys_body_create(scene.physics, &body_def, POSE_IDENTITY);
        phys_collider_create(scene.physics, &def, body, i % 3 ? scene.poses[i] : POSE_IDENTITY);
        phys_cast_ray(scene.physics, VEC3_ZERO, vec3(1, 0, 0), &anything, &(PhysHit){0});
        if (i % 3 == 0) phys_body_teleport(scene.physics, body, scene.poses[i]);
    }
    return scene;
}

static void scene_free(Scene *scene) {
    phys_world_destroy(scene->physics);
    for (uint32_t i = 0; i < COLLIDERS; i++) phys_geometry_release(scene->shapes[i].geometry);
}

static float distance_to(const Scene *scene, uint32_t i, const PhysShape *shape, Pose pose) {
    const PhysShape *other = &scene->shapes[i];
    return collide_distance(other->kind >= shape->kind
                                ? &(ShapePair){other, shape, pose_within(scene->poses[i], pose), SLOP}
                                : &(ShapePair){shape, other, pose_within(pose, scene->poses[i]), SLOP},
                            1);
}

Test(search, a_ray_finds_the_nearest_of_all_colliders) {
    Random random = {12};
    Scene scene = random_scene(&random);
    for (int run = 0; run < 2000; run++) {
        Vec3 origin = random_vec3(&random, -30, 30), motion = random_vec3(&random, -50, 50);
        PhysHit best = {.fraction = 2}, hit = best;
        for (uint32_t i = 0; i < COLLIDERS; i++) {
            Pose pose = scene.poses[i];
            ShapeHit one;
            if (shape_cast_ray(&scene.shapes[i], pose_unapply(pose, origin), quat_unrotate(pose.orientation, motion), 1,
                               &one) &&
                one.fraction < best.fraction)
                best = (PhysHit){i, vec3_add_scaled(origin, motion, one.fraction),
                                 quat_rotate(pose.orientation, one.normal), one.fraction};
        }
        expect(phys_cast_ray(scene.physics, origin, motion, &anything, &hit) == (best.fraction <= 1) &&
               hit.user == best.user);
        expect_vec3(hit.point, best.point, 1e-3);
        expect_vec3(hit.normal, best.normal, 1e-3);
    }
    scene_free(&scene);
}

static bool note_found(void *context, uint64_t user) {
    Scene *scene = context;
    expect(!scene->found[user]);
    return scene->found[user] = true;
}

Test(search, an_overlap_finds_all_within_its_margin) {
    Random random = {13};
    Scene scene = random_scene(&random);
    for (int run = 0; run < 350; run++) {
        PhysShape shape = random_solid(&random, run % (PHYS_HULLS + 1));
        Pose pose = random_pose(&random, 25);
        float margin = random_between(&random, -0.5f, 0.9f);
        phys_overlap(scene.physics, &shape, pose, margin, &anything, note_found, &scene);
        for (uint32_t i = 0; i < COLLIDERS; i++) {
            float distance = distance_to(&scene, i, &shape, pose);
            expect(scene.found[i] == (distance <= margin) || fabsf(distance - margin) < SLOP);
            scene.found[i] = false;
        }
        phys_geometry_release(shape.geometry);
    }
    scene_free(&scene);
}

/* Marches the shape to where the cast says that it stops: it is clear all the way, and touches there. */
static bool compare_cast(const Scene *scene, PhysShape shape, float last_scale, Pose start, Vec3 motion) {
    PhysHit hit = {.fraction = 1};
    Vec3 half = shape.half;
    bool found =
        phys_cast_growing(scene->physics, &shape, vec3_scale(half, last_scale), start, motion, &anything, &hit);
    for (uint32_t i = 0; i < COLLIDERS; i++)
        for (int step = 0; step <= 30; step++) {
            float t = hit.fraction * (float)step / 30;
            Pose pose = {vec3_add_scaled(start.position, motion, t), start.orientation};
            shape.half = vec3_scale(half, 1 + (last_scale - 1) * t);
            bool last = found && hit.user == i && step == 30;
            if (!last && vec3_distance(pose.position, scene->poses[i].position) > 14) continue;
            float distance = distance_to(scene, i, &shape, pose);
            if (step == 0 && distance < 0) break;
            expect(distance > -2 * SLOP);
            if (!last) continue;
            expect(distance < 2 * SLOP);
            expect_near(solid_depth(&scene->shapes[i], pose_unapply(scene->poses[i], hit.point)), 0, 2 * SLOP);
            expect_near(solid_depth(&shape, pose_unapply(pose, hit.point)), 0, 3 * SLOP);
            expect(solid_depth(&scene->shapes[i], pose_unapply(scene->poses[i], vec3_add(hit.point, hit.normal))) > 0);
        }
    return found;
}

Test(search, a_cast_stops_where_a_march_first_touches) {
    Random random = {14};
    Scene scene = random_scene(&random);
    int hits = 0;
    for (int run = 0; run < 420; run++) {
        PhysShape shape = random_solid(&random, run % (PHYS_HULLS + 1));
        Pose start = random_pose(&random, 30);
        float last_scale = run % 2 || shape.geometry ? 1 : random_between(&random, 0.3f, 2);
        hits += compare_cast(&scene, shape, last_scale, start, random_vec3(&random, -30, 30));
        phys_geometry_release(shape.geometry);
    }
    expect(hits > 100);
    scene_free(&scene);
}
