#include "tests/geometry/worlds.h"
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"

#define EAST vec3(100, 0, 0)

/* Cubes of 2 at x = 10, 20 and 30. */
static World *row_of_cubes(WorldDef def, Part *cubes[3]) {
    def.simulated = true;
    World *world = world_create(&def);
    for (int i = 0; i < 3; i++) cubes[i] = add_part(world, &part_class, vec3_splat(2), vec3(10 * (i + 1), 0, 0));
    return world;
}

static Part *first_hit(World *world, const QueryOptions *options) {
    return (Part *)ray(world, VEC3_ZERO, EAST, options).instance;
}

Test(query, a_ray_reaches_its_length_and_sees_edits_at_once) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){0}, cubes);
    QueryHit hit = ray(world, VEC3_ZERO, vec3(1e30f, 0, 0), NULL);
    expect(hit.instance == &cubes[0]->instance && strcmp(query_hit_material(world, &hit), "plastic") == 0);
    expect_near(hit.distance, 9, 1e-4);
    expect_vec3(hit.normal, vec3(-1, 0, 0), 0);
    expect(!ray(world, VEC3_ZERO, vec3(8.9f, 0, 0), NULL).instance && !ray(world, VEC3_ZERO, VEC3_ZERO, NULL).instance);
    expect(ray(world, vec3(10, 0, 0), EAST, NULL).instance == &cubes[1]->instance);
    set(world, cubes[2], "position", value_vector(vec3(25, 0, 0)));
    expect_near(ray(world, vec3(22, 0, 0), EAST, NULL).distance, 2, 1e-4);
    world_destroy(world, &cubes[0]->instance);
    expect(first_hit(world, NULL) == cubes[1]);
    world_free(world);
}

Test(query, lists_cover_descendants_and_ignore_wins) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){0}, cubes);
    Instance *model = add(world, &model_class, NULL);
    for (int i = 1; i < 3; i++) world_set_parent(world, &cubes[i]->instance, model, NULL);
    InstanceId ignored[20] = {cubes[1]->instance.id};
    QueryOptions options = query_cast_options();
    options.only_included = true;
    expect(!first_hit(world, &options));
    options.include = (InstanceList){&model->id, 1};
    expect(first_hit(world, &options) == cubes[1]);
    for (uint32_t count = 1; count <= 20; count += 19) {
        options.ignore = (InstanceList){ignored, count};
        expect(first_hit(world, &options) == cubes[2]);
    }
    world_free(world);
}

Test(query, flags_groups_and_masks_choose_what_is_hit) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){0}, cubes);
    QueryOptions options = query_cast_options();
    set(world, cubes[0], "canCollide", value_bool(false));
    expect(first_hit(world, &options) == cubes[1]);
    options.hit_non_colliding = true;
    expect(first_hit(world, &options) == cubes[0]);
    set(world, cubes[0], "canQuery", value_bool(false));
    expect(first_hit(world, &options) == cubes[1]);
    set(world, cubes[1], "collisionLayers", value_integer(2));
    options.collision_mask = 1;
    expect(first_hit(world, &options) == cubes[2]);
    Instance *group = add(world, &collision_group_class, NULL);
    world_rename(world, group, "ghosts", NULL);
    set(world, group, "ignores", (Value){TYPE_STRINGS, .strings = {(const char *[]){"default"}, 1}});
    options.collision_group = "ghosts";
    expect(!first_hit(world, &options));
    Part *ground = add_part(world, &terrain_class, vec3_splat(10), vec3(0, -5, 0));
    expect(ray(world, VEC3_ZERO, vec3(0, -9, 0), &options).instance == &ground->instance);
    world_free(world);
}

Test(query, of_two_parts_in_one_place_the_first_made_is_hit) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){0}, cubes);
    for (int i = 0; i < 40; i++) {
        add_part(world, &part_class, vec3_splat(2), vec3(10, 0, 0));
        expect(first_hit(world, NULL) == cubes[0]);
    }
    world_free(world);
}

Test(query, shapes_margins_and_gradients_stop_where_geometry_says) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){0}, cubes);
    QueryHit hit;
    expect(world_spherecast(world, vec3(0, 4, 0), 5, EAST, NULL, &hit, NULL));
    expect_near(hit.distance, 9 - 4, 0.02);
    expect_vec3(hit.position, vec3(9, 1, 0), 0.02);
    expect_vec3(hit.normal, vec3(-0.8f, 0.6f, 0), 0.01);
    expect(world_blockcast(world, POSE_IDENTITY, vec3(4, 1, 1), EAST, NULL, &hit, NULL));
    expect_near(hit.distance, 7, 0.02);
    expect(world_shapecast(world, cubes[0], NULL, NULL, EAST, NULL, &hit, NULL));
    expect_near(hit.distance, 8, 0.02);
    expect(world_shapecast(world, cubes[0], &POSE_IDENTITY, &(Vec3){6, 1, 1}, EAST, NULL, &hit, NULL));
    expect_near(hit.distance, 16, 0.02);
    QueryOptions options = query_cast_options();
    options.margin = 0.5f;
    expect_near(ray(world, VEC3_ZERO, EAST, &options).distance, 8.5, 0.02);
    /* A box 3 above the cubes' tops that gains 0.15 each way for each unit comes down on the second at 20. */
    options.margin = 0, options.size_gradient = vec3(0, 0.3f, 0);
    expect(world_blockcast(world, at(0, 4.5f, 0), vec3_splat(1), EAST, &options, &hit, NULL));
    expect_near(hit.distance, 20, 0.1);
    expect_vec3(hit.normal, vec3(0, 1, 0), 0.01);
    world_free(world);
}

Test(query, overlaps_use_true_shapes_and_come_nearest_first) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){0}, cubes);
    add_part(world, &terrain_class, vec3_splat(100), VEC3_ZERO);
    set(world, cubes[1], "canCollide", value_bool(false));
    set(world, cubes[2], "shape", value_string("sphere"));
    FoundParts found = {0};
    QueryOptions options = query_overlap_options();
    expect(world_parts_in_radius(world, vec3(22, 0, 0), 11.1f, NULL, &found, NULL) && found.count == 3);
    for (int i = 0; i < 3; i++) expect(world_part(world, found.items[i]) == cubes[(i + 1) % 3]);
    options.max_parts = 1;
    expect(world_parts_in_radius(world, vec3(28, 0, 0), 50, &options, &found, NULL) && found.count == 1);
    expect(world_part(world, found.items[0]) == cubes[2]);
    expect(world_parts_in_box(world, at(31, 1, 1), vec3_splat(0.6f), NULL, &found, NULL) && found.count == 0);
    expect(world_parts_in_box(world, at(21, 1, 1), vec3_splat(0.6f), NULL, &found, NULL) && found.count == 1);
    Part *above = add_part(world, &part_class, vec3_splat(2), vec3(10, 2, 0));
    expect(world_parts_in_part(world, above, NULL, &found, NULL) && found.count == 0);
    options.margin = 0.1f;
    expect(world_parts_in_part(world, above, &options, &found, NULL) && found.count == 1);
    array_free(&found);
    world_free(world);
}

Test(query, a_flat_world_takes_no_notice_of_z) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){.flat = true}, cubes);
    set(world, cubes[0], "position", value_vector(vec3(10, 0, 50)));
    set(world, cubes[0], "size", value_vector(vec3(2, 2, 0.01f)));
    QueryHit hit = ray(world, vec3(0, 0, -7), vec3(20, 0, 99), NULL);
    expect_vec3(hit.position, vec3(9, 0, -7), 1e-4);
    expect_near(hit.distance, 9, 1e-4);
    FoundParts found = {0};
    expect(world_parts_in_box(world, at(10, 0, 3), vec3(1, 1, 0), NULL, &found, NULL) && found.count == 1);
    expect(world_parts_in_box(world, at(12, 0, 3), vec3(2, 2, 0), NULL, &found, NULL) && found.count == 0);
    expect(world_parts_in_radius(world, vec3(12, 0, -3), 1.1f, NULL, &found, NULL) && found.count == 1);
    array_free(&found);
    world_free(world);
}

Test(query, a_metric_world_tells_millimetres_apart) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){.metric = true}, cubes);
    FoundParts found = {0};
    expect(world_parts_in_box(world, at(8.005f, 0, 0), vec3_splat(2), NULL, &found, NULL) && found.count == 1);
    QueryHit hit;
    expect(world_spherecast(world, VEC3_ZERO, 0.01f, EAST, NULL, &hit, NULL));
    expect_near(hit.distance, 8.99, 0.002);
    array_free(&found);
    world_free(world);
}

Test(query, bad_arguments_get_a_reason) {
    Part *cubes[3];
    World *world = row_of_cubes((WorldDef){0}, cubes);
    QueryHit hit;
    Error err;
    expect(!world_raycast(world, vec3(NAN, 0, 0), EAST, NULL, &hit, &err) && strstr(err.text, "position"));
    expect(!world_raycast(world, VEC3_ZERO, vec3(0, INFINITY, 0), NULL, &hit, &err) && strstr(err.text, "direction"));
    expect(!world_spherecast(world, VEC3_ZERO, -1, EAST, NULL, &hit, &err) && strstr(err.text, "radius"));
    expect(!world_shapecast(world, add(world, &terrain_class, NULL), NULL, NULL, EAST, NULL, &hit, &err) &&
           strstr(err.text, "Terrain"));
    world_free(world);
}
