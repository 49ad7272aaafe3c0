/* The mover among parts thrown together at random. */
#include "base/random.h"
#include "base/rotation.h"
#include "tests/expect.h"
#include "world/assembly.h"
#include "world/character/character.h"
#include "world/character/probe.h"

static void add_part(World *world, PartShape shape, Vec3 size, Pose pose) {
    Part *part = (Part *)world_new(world, &part_class, NULL);
    part->shape = shape, part->size = size, part->pose = pose;
    world_set_parent(world, &part->instance, world->workspace, NULL);
}

static Vec3 any_vector(Random *random, float low, float high) {
    float x = random_between(random, low, high), y = random_between(random, low, high);
    return vec3(x, y, random_between(random, low, high));
}

/* A closed room with thin walls, 40 studs wide. */
static World *cluttered_room(Vec3 center, Random *random) {
    World *world = world_create(&(WorldDef){.simulated = true});
    for (int side = 0; side < 6; side++) {
        Vec3 axis = vec3(side / 2 == 0, side / 2 == 1, side / 2 == 2);
        add_part(world, SHAPE_BOX, vec3_add_scaled(vec3_splat(41), axis, -40.9f),
                 (Pose){vec3_add_scaled(center, axis, side % 2 ? 20 : -20), QUAT_IDENTITY});
    }
    for (int i = 0; i < 40; i++) {
        Vec3 place = vec3_add(vec3_mul(any_vector(random, -20, 20), vec3(1, 0.2f, 1)), vec3(0, -17, 0));
        Quat turn = quat_from_degrees(vec3_mul(any_vector(random, -180, 180), vec3(i % 3 == 0, 1, i % 3 == 0)));
        add_part(world, (PartShape)(i % 6), any_vector(random, 0.2f, 8), (Pose){vec3_add(center, place), turn});
    }
    world_prepare(world);
    return world;
}

Test(mover, never_enters_a_part_leaves_a_room_or_hangs_in_the_air) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        Random random = {seed};
        Vec3 center = vec3_splat(seed % 4 == 3 ? 20000 : 0);
        World *world = cluttered_room(center, &random);
        const MoverParams *params = &world_starter_player(world)->settings.params;
        Mover mover = {world};
        MoverState state = {center, .facing = {0, 0, -1}};
        MoverInput input = {0};
        for (int tick = 0, hung = 0; tick < 3000; tick++) {
            if (tick % 40 == 0) input_set_move(&input, any_vector(&random, -2, 2));
            if (tick % 500 == 499) mover_set_velocity(&state, any_vector(&random, -3000, 3000));
            input.buttons = random_below(&random, 90) ? 0 : BUTTON_JUMP;
            Vec3 before = state.position;
            mover_step(&mover, NO_INSTANCE, params, &input, NULL, &state);
            Bump bumps[MOVER_MAX_PLANES];
            float depth = 0;
            for (uint32_t i = probe_overlaps(&mover, state.position, bumps); i--;)
                depth = max_f(depth, -bumps[i].distance);
            hung = !state.grounded && vec3_distance(before, state.position) < 1e-3f ? hung + 1 : 0;
            if (depth > 0.06f || hung > 20 || !(vec3_greatest(vec3_abs(vec3_sub(state.position, center))) < 19.1f))
                cr_assert_fail("seed %d, tick %d: %g deep, hung for %d, at %g %g %g", (int)seed, tick, depth, hung,
                               state.position.x, state.position.y, state.position.z);
        }
        mover_free(&mover);
        world_free(world);
    }
}
