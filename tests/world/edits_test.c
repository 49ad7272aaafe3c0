/* Random edits, checked against assemblies and touches worked out from scratch. */
#include "base/random.h"
#include "base/rotation.h"
#include "server/game/events.h"
#include "tests/world/build.h"

enum { PARTS = 14, CONSTRAINTS = 18, EDITS = 2500 };

typedef struct Scene {
    World *world;
    Random random;
    Part *parts[PARTS];
    Instance *constraints[CONSTRAINTS];
    GameEvents events;
    Map touches;
} Scene;

static uint32_t below(Scene *scene, uint32_t count) { return random_below(&scene->random, count); }
static Vec3 somewhere(Scene *scene) {
    Vec3 at;
    at.x = (float)below(scene, 90) / 10;
    at.y = (float)below(scene, 90) / 10;
    at.z = (float)below(scene, 40) / 10;
    return at;
}

static Instance *any_constraint(Scene *scene) {
    static const ConstraintClass *const others[] = {&hinge_class,
                                                    &rope_class,
                                                    &rod_class,
                                                    &spring_class,
                                                    &ball_socket_class,
                                                    &prismatic_class,
                                                    &cylindrical_class,
                                                    &universal_class,
                                                    &rigid_class,
                                                    &no_collision_class,
                                                    &linear_velocity_class,
                                                    &align_position_class,
                                                    &vector_force_class,
                                                    &align_orientation_class,
                                                    &line_force_class};
    const ConstraintClass *kind = below(scene, 3) ? &weld_class : others[below(scene, COUNT_OF(others))];
    Part *a = scene->parts[below(scene, PARTS)];
    Instance *constraint = join(scene->world, kind, a, scene->parts[below(scene, PARTS)]);
    if (class_find_property(&kind->class, "breakForce", NULL) && below(scene, 2))
        set(scene->world, constraint, "breakForce", value_number(below(scene, 20000)));
    return constraint;
}

static void edit(Scene *scene) {
    World *world = scene->world;
    Part **part = &scene->parts[below(scene, PARTS)];
    Instance **constraint = &scene->constraints[below(scene, CONSTRAINTS)];
    Vec3 at = somewhere(scene);
    switch (below(scene, 11)) {
    case 0:
        world_destroy(world, &(*part)->instance);
        *part = cube(world, at, !below(scene, 4));
        break;
    case 1: set(world, *part, "anchored", value_bool(!below(scene, 4))); break;
    case 2: world_set_parent(world, &(*part)->instance, below(scene, 4) ? world->workspace : NULL, NULL); break;
    case 3: world_part_move(world, *part, (Pose){at, quat_from_degrees(vec3_scale(somewhere(scene), 40))}); break;
    case 4: set(world, *part, "massless", value_bool(below(scene, 2))); break;
    case 5: world_part_apply_impulse(world, *part, vec3_scale(somewhere(scene), 20), &at); break;
    case 6: set(world, *constraint, "enabled", value_bool(below(scene, 3))); break;
    case 7: set(world, *part, "size", value_vector(vec3_add_scaled(vec3_splat(1), at, 0.3f))); break;
    default: world_destroy(world, *constraint); *constraint = any_constraint(scene);
    }
}

static int index_of(const Scene *scene, InstanceId id) {
    for (int i = 0; i < PARTS; i++)
        if (instance_id_equal(scene->parts[i]->instance.id, id) && scene->parts[i]->instance.active) return i;
    return -1;
}

/* An anchored part outranks a loose one, and then an older a younger. */
static bool outranks(const Part *a, const Part *b) {
    return a->anchored != b->anchored ? a->anchored : a->instance.age < b->instance.age;
}

static void check_assemblies(Scene *scene) {
    const Part *roots[PARTS];
    for (int i = 0; i < PARTS; i++) roots[i] = scene->parts[i];
    for (int round = 0; round < PARTS * CONSTRAINTS; round++) {
        const Constraint *weld = (const Constraint *)scene->constraints[round % CONSTRAINTS];
        int ends[2] = {index_of(scene, weld->part0), index_of(scene, weld->part1)};
        if (constraint_kind(weld) != &weld_class || !weld->enabled || ends[0] < 0 || ends[1] < 0) continue;
        for (int end = 0; end < 2; end++)
            if (!scene->parts[ends[end]]->anchored && outranks(roots[ends[!end]], roots[ends[end]]))
                roots[ends[end]] = roots[ends[!end]];
    }
    for (int i = 0; i < PARTS; i++) {
        const Part *part = scene->parts[i];
        expect(root_of(scene->world, part) == roots[i]);
        expect(vec3_is_finite(velocity_of(scene->world, part)));
        if (!part->instance.active) continue;
        Pose pose = world_part_pose(scene->world, part);
        double tolerance =
            1e-3 + 1e-5 * (vec3_length(pose.position) + vec3_length(position_of(scene->world, roots[i])));
        expect_vec3(phys_collider_pose(scene->world->physics, part->collider).position,
                    world_flatten(scene->world, pose.position), tolerance);
        expect_vec3(pose_mul(world_part_pose(scene->world, roots[i]), world_part_offset(scene->world, part)).position,
                    pose.position, tolerance);
    }
}

static void tick(Scene *scene) {
    game_events_begin(&scene->events, scene->world);
    world_step(scene->world);
    game_events_gather(&scene->events, scene->world);
    array_each(GameEvent, event, &scene->events.queue) {
        expect(world_remains(scene->world, event->instance));
        if (event->kind != EVENT_TOUCHED && event->kind != EVENT_TOUCH_ENDED) continue;
        uint64_t key = map_key(event->instance.index, event->other.index);
        expect((map_get(&scene->touches, key) == NO_INDEX) == (event->kind == EVENT_TOUCHED));
        if (event->kind == EVENT_TOUCHED)
            map_put(&scene->touches, key, 0);
        else
            map_remove(&scene->touches, key);
    }
}

static void run_edits(uint64_t seed, bool flat) {
    Scene scene = {world_create(&(WorldDef){.simulated = true, .flat = flat}), {seed}};
    set(scene.world, scene.world->workspace, "fallenPartsDestroyHeight", value_number(-1e12));
    for (int i = 0; i < PARTS; i++) scene.parts[i] = cube(scene.world, somewhere(&scene), i % 4 == 0);
    for (int i = 0; i < CONSTRAINTS; i++) scene.constraints[i] = any_constraint(&scene);
    for (int i = 0; i < EDITS; i++) {
        edit(&scene);
        if (below(&scene, 4)) continue;
        tick(&scene);
        check_assemblies(&scene);
    }
    for (int i = 0; i < PARTS; i++) world_destroy(scene.world, &scene.parts[i]->instance);
    tick(&scene);
    expect(scene.touches.count == 0);
    map_free(&scene.touches);
    game_events_free(&scene.events);
    world_free(scene.world);
}

Test(edits, leave_the_right_assemblies_and_end_every_touch_once) {
    for (uint64_t seed = 1; seed <= 4; seed++) run_edits(seed, seed == 4);
}
