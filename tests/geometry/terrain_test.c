#include "tests/geometry/worlds.h"
#include "world/assembly.h"

/* Level, with cells of 2, at (100, 5, 0). */
static Terrain *add_terrain(World *world) {
    Terrain *terrain = (Terrain *)add_part(world, &terrain_class, vec3(64, 10, 64), vec3(100, 5, 0));
    set(world, terrain, "resolution", value_integer(33));
    return terrain;
}

static float height(World *world, const Terrain *terrain, float x, float z) {
    float y = NAN;
    world_terrain_height(world, terrain, x, z, &y);
    return y;
}

Test(terrain, its_height_is_where_a_ray_lands_when_it_is_turned_and_sculpted) {
    World *world = world_create(&(WorldDef){.simulated = true});
    Terrain *terrain = add_terrain(world);
    set(world, terrain, "rotation", value_vector(vec3(0, 30, 0)));
    expect(world_terrain_generate(world, terrain, 7, 0.3f, NULL));
    Random random = {15};
    for (int run = 0; run < 1000; run++) {
        Vec3 p = vec3_add(random_vec3(&random, -45, 45), vec3(100, 100, 0));
        if (run % 10 == 0) expect(world_terrain_sculpt(world, terrain, p.x, p.z, 9, 6, run / 10 % 4, NULL));
        QueryHit hit = ray(world, p, vec3(0, -200, 0), NULL);
        expect(isnan(height(world, terrain, p.x, p.z)) == !hit.instance);
        if (hit.instance) expect_near(hit.position.y, height(world, terrain, p.x, p.z), 1e-3);
    }
    world_free(world);
}

Test(terrain, brushes_fade_to_their_rim_and_stay_within_its_size) {
    World *world = world_create(&(WorldDef){0});
    Terrain *terrain = add_terrain(world);
    world_terrain_sculpt(world, terrain, 100, 0, 8, 4, SCULPT_RAISE, NULL);
    for (int i = 0; i < 3; i++) expect_near(height(world, terrain, 100 + 4 * i, 0), 9 - 2 * i, 1e-5);
    world_terrain_sculpt(world, terrain, 100, 0, 8, 1, SCULPT_SMOOTH, NULL);
    float top = height(world, terrain, 100, 0);
    expect(top > 7 && top < 8.9f);
    world_terrain_sculpt(world, terrain, 100, 0, 1e5f, 1, SCULPT_FLATTEN, NULL);
    expect_near(height(world, terrain, 132, 32), top, 1e-3);
    world_terrain_sculpt(world, terrain, 100, 0, 8, 1e30f, SCULPT_LOWER, NULL);
    expect_near(height(world, terrain, 100, 0), 5 - 10, 0);
    expect(world_terrain_sculpt(world, terrain, -500, 0, 8, 1, SCULPT_RAISE, NULL));
    expect(!world_terrain_sculpt(world, terrain, 100, 0, -1, 1, SCULPT_RAISE, NULL));
    expect(!world_terrain_sculpt(world, terrain, NAN, 0, 1, 1, SCULPT_RAISE, NULL));
    world_free(world);
}

Test(terrain, a_hit_names_the_paint) {
    World *world = world_create(&(WorldDef){.simulated = true});
    Terrain *terrain = add_terrain(world);
    Error err;
    expect(world_terrain_paint(world, terrain, 110, -10, 5, "ice", NULL));
    expect(!world_terrain_paint(world, terrain, 110, -10, 5, "snov", &err) && strstr(err.text, "did you mean"));
    QueryHit painted = ray(world, vec3(112, 9, -12), vec3(0, -9, 0), NULL);
    QueryHit bare = ray(world, vec3(90, 9, 10), vec3(0, -9, 0), NULL);
    expect(strcmp(query_hit_material(world, &painted), "ice") == 0);
    expect(strcmp(query_hit_material(world, &bare), "grass") == 0);
    world_free(world);
}

Test(terrain, a_seed_gives_the_same_hills_in_every_release_and_at_any_resolution) {
    World *world = world_create(&(WorldDef){0});
    Terrain *coarse = add_terrain(world), *fine = add_terrain(world);
    set(world, fine, "resolution", value_integer(65));
    world_terrain_generate(world, coarse, 7, 0.5f, NULL);
    world_terrain_generate(world, fine, 7, 0.5f, NULL);
    float low = 5, high = 0;
    for (uint32_t i = 0; i < coarse->heights.count; i++) {
        low = min_f(low, coarse->heights.items[i]), high = max_f(high, coarse->heights.items[i]);
        expect(coarse->heights.items[i] == fine->heights.items[i / 33 * 130 + i % 33 * 2]);
    }
    expect(low >= 0 && high <= 5 && high - low > 1);
    /* Recorded from the first release: saved worlds rely on it. */
    uint64_t hash = hash_bytes(HASH_START, coarse->heights.items, coarse->heights.count * sizeof(float));
    cr_assert_eq(hash, UINT64_C(0x1839834dcd3c3da8), "%llx", (unsigned long long)hash);
    world_terrain_generate(world, fine, 8, 0.5f, NULL);
    expect(height(world, fine, 100, 0) != height(world, coarse, 100, 0));
    world_free(world);
}

Test(terrain, a_new_resolution_or_size_keeps_the_ground) {
    World *world = world_create(&(WorldDef){.simulated = true});
    Terrain *terrain = add_terrain(world);
    world_terrain_sculpt(world, terrain, 110, 0, 8, 4, SCULPT_RAISE, NULL);
    world_terrain_paint(world, terrain, 110, 0, 8, "mud", NULL);
    set(world, terrain, "resolution", value_integer(65));
    expect_near(ray(world, vec3(110, 20, 0), vec3(0, -50, 0), NULL).position.y, 9, 1e-4);
    set(world, terrain, "size", value_vector(vec3(128, 10, 64)));
    QueryHit hit = ray(world, vec3(120, 20, 0), vec3(0, -50, 0), NULL);
    expect_near(hit.position.y, 9, 1e-4);
    expect(strcmp(query_hit_material(world, &hit), "mud") == 0);
    expect(!try_set(world, terrain, "resolution", value_integer(1026), NULL));
    expect(!try_set(world, terrain, "anchored", value_bool(false), NULL));
    world_free(world);
}

typedef struct Copy {
    World *world;
    Terrain *terrain;
    uint32_t numbers_sent;
} Copy;

static void send_to_copy(void *context, const World *world, const Change *change) {
    Copy *copy = context;
    Value whole = world_get(world, change->instance, change->property);
    if (change->kind == CHANGE_PROPERTY) {
        set(copy->world, copy->terrain, change->property->name, whole);
        return;
    }
    ListPatch p = change->patch;
    float numbers[33 * 33];
    for (uint32_t i = 0; i < p.columns * p.rows; i++)
        numbers[i] = whole.numbers.items[(p.row + i / p.columns) * p.stride + p.column + i % p.columns];
    NumberList list = {numbers, p.columns * p.rows};
    expect(world_terrain_patch(copy->world, copy->terrain, change->property, p, list, NULL));
    p.column += 34 - p.columns;
    expect(!world_terrain_patch(copy->world, copy->terrain, change->property, p, list, NULL));
    copy->numbers_sent += list.count;
}

Test(terrain, small_patches_keep_a_copy_exact) {
    World *world = world_create(&(WorldDef){.simulated = true});
    Terrain *terrain = add_terrain(world);
    Copy copy = {world_create(&(WorldDef){0})};
    copy.terrain = add_terrain(copy.world);
    world_flush(world);
    world_observe(world, (WorldObserver){send_to_copy, &copy});
    Random random = {16};
    for (int run = 0; run < 100; run++) {
        Vec3 p = random_vec3(&random, -35, 35);
        world_terrain_sculpt(world, terrain, 100 + p.x, p.z, 4, 1, run % 4, NULL);
        world_terrain_paint(world, terrain, 100 + p.y, p.x, 4, terrain_materials[run % 6], NULL);
        expect(height(world, terrain, 100 + p.x / 2, p.z / 2) ==
               height(copy.world, copy.terrain, 100 + p.x / 2, p.z / 2));
    }
    expect(copy.numbers_sent > 0 && copy.numbers_sent <= 200 * 25);
    for (int row = TERRAIN_PROPERTY_HEIGHTS; row <= TERRAIN_PROPERTY_MATERIALS; row++)
        expect(value_equal(world_get(world, &terrain->part.instance, &terrain_class.properties[row]),
                           world_get(copy.world, &copy.terrain->part.instance, &terrain_class.properties[row])));
    world_free(world);
    world_free(copy.world);
}

Test(terrain, a_sleeper_follows_the_ground_down_and_up_while_a_far_one_sleeps_on) {
    World *world = world_create(&(WorldDef){.simulated = true});
    Terrain *terrain = add_terrain(world);
    world_terrain_sculpt(world, terrain, 70, 30, 2, 1, SCULPT_RAISE, NULL);
    Part *near = add_part(world, &part_class, vec3_splat(1), vec3(110, 5.5f, 0));
    Part *far = add_part(world, &part_class, vec3_splat(1), vec3(75, 5.5f, 0));
    set(world, near, "anchored", value_bool(false));
    set(world, far, "anchored", value_bool(false));
    for (int round = 0; round < 3; round++) {
        for (int tick = 0; tick < 240; tick++) world_step(world);
        expect(world_part_sleeping(world, near));
        expect_near(world_part_pose(world, near).position.y, round == 1 ? 3.5 : 5.5, 0.1);
        world_terrain_sculpt(world, terrain, 110, 0, 24, 2, round ? SCULPT_RAISE : SCULPT_LOWER, NULL);
        world_step(world);
        expect(!world_part_sleeping(world, near) && world_part_sleeping(world, far));
    }
    world_free(world);
}

Test(terrain, a_world_holds_only_so_many_points) {
    World *world = world_create(&(WorldDef){0});
    Terrain *terrains[8];
    for (int i = 0; i < 8; i++) {
        terrains[i] = add(world, &terrain_class, NULL);
        set(world, terrains[i], "resolution", value_integer(TERRAIN_MAX_RESOLUTION));
        expect(world_terrain_paint(world, terrains[i], 0, 0, 1, "ice", NULL) == (i < 7));
    }
    world_destroy(world, &terrains[0]->part.instance);
    world_collect(world);
    expect(world_terrain_paint(world, terrains[7], 0, 0, 1, "ice", NULL));
    world_free(world);
}

Test(terrain, in_a_flat_world_it_is_the_line_along_its_middle) {
    World *world = world_create(&(WorldDef){.simulated = true, .flat = true});
    Terrain *terrain = add_terrain(world);
    set(world, terrain, "position", value_vector(vec3(100, 5, 20)));
    world_terrain_sculpt(world, terrain, 110, -300, 8, 4, SCULPT_RAISE, NULL);
    world_terrain_paint(world, terrain, 110, 0, 8, "snow", NULL);
    QueryHit hit = ray(world, vec3(110, 20, 77), vec3(0, -50, 0), NULL);
    expect_vec3(hit.position, vec3(110, 9, 77), 1e-4);
    expect(strcmp(query_hit_material(world, &hit), "snow") == 0);
    expect_near(height(world, terrain, 110, 500), 9, 1e-4);
    world_free(world);
}

Test(terrain, a_cast_ball_stops_one_radius_from_the_hills) {
    World *world = world_create(&(WorldDef){.simulated = true});
    Terrain *terrain = add_terrain(world);
    world_terrain_generate(world, terrain, 3, 1, NULL);
    Random random = {18};
    for (int run = 0; run < 200; run++) {
        Vec3 start = vec3_add(random_vec3(&random, -10, 10), vec3(100, 30, 0));
        Vec3 way = vec3_unit(vec3_add(random_vec3(&random, -0.3f, 0.3f), vec3(0, -1, 0)));
        QueryOptions options = query_cast_options();
        options.size_gradient = vec3_splat(run % 2 ? 0.1f : 0);
        QueryHit hit;
        expect(world_spherecast(world, start, 1, vec3_scale(way, run % 4 < 2 ? 60 : 5000), &options, &hit, NULL) &&
               hit.instance);
        Vec3 center = vec3_add_scaled(start, way, hit.distance);
        float radius = 1 + options.size_gradient.x * hit.distance / 2;
        expect_near(vec3_distance(center, hit.position), radius, 0.05);
        expect_near(hit.position.y, height(world, terrain, hit.position.x, hit.position.z), 0.05);
        for (int i = 0; i < 100; i++) {
            Vec3 p = vec3_add_scaled(center, random_direction(&random), radius);
            expect(p.y > height(world, terrain, p.x, p.z) - 0.05f);
        }
    }
    world_free(world);
}
