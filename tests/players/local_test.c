/* Parts that only one client has, and instances that it owns. */
#include "tests/players/game.h"

#include <string.h>

static TumbleId ray_east(TumbleClient *client, float z, float *distance) {
    TumbleHit hit = {sizeof hit};
    tumble_raycast(client, (float[]){5, 2, z}, (float[]){100, 0, 0}, &hit);
    *distance = hit.distance;
    return hit.instance;
}

static bool resize(TumbleClient *client, TumbleId part, float size) {
    return tumble_set_property(client, part, "size", &(TumbleValue){TUMBLE_VECTOR, .floats = {size, size, size}});
}

static bool put(TumbleClient *client, TumbleId part, float x, float z) {
    return tumble_set_pose(client, part, &(TumblePose){{x, 2, z}, {0, 0, 0, 1}});
}

Test(local, a_part_is_read_listed_and_hit_but_never_sent_or_collided_with) {
    Game *game = game_create("", FLOOR, NULL, 1);
    Contestant *player = game_join(game, (LinkFaults){.latency = 0.075}, vec3(0, 2.5f, 0));
    TumbleClient *client = player->client;
    tumble_predict(client);
    tumble_set_checking(client, 1);
    uint32_t instances = sim_world(game->server.sim)->instances.count, listed = 0;
    TumbleId part = tumble_add_part(client), ids[8];
    TumblePose poses[8];
    float distance;
    cr_assert(resize(client, part, 6) && put(client, part, 20, 0) && tumble_is_a(client, part, "Part"));
    cr_assert(ray_east(client, 0, &distance) == part && fabsf(distance - 12) < 1e-3f);
    cr_assert(tumble_set_property(client, part, "shape", &(TumbleValue){TUMBLE_STRING, .text = "sphere"}));
    cr_assert(ray_east(client, 1.8f, &distance) == part && fabsf(distance - 12.6f) < 1e-3f);
    for (TumbleId id = 0; (id = tumble_next(client, id));) listed += id == part;
    cr_assert(listed == 1 && tumble_poses(client, TUMBLE_POSES_ALL, ids, poses, 8) == 3 && ids[2] == part);

    steer(player, 1, 0, 0);
    game_run(game, 150);
    cr_assert(drawn_position(player).x > 35 && tumble_stat(client, TUMBLE_STAT_CORRECTIONS) == 0);
    cr_assert(tumble_stat(client, TUMBLE_STAT_CHECKS) > 0 && tumble_stat(client, TUMBLE_STAT_CHECKS_FAILED) == 0);
    cr_assert(sim_world(game->server.sim)->instances.count == instances);

    cr_assert(tumble_remove_part(client, part) && !tumble_remove_part(client, part) && !ray_east(client, 0, &distance));
    for (int i = 0; i < 1000; i++) cr_assert(tumble_remove_part(client, tumble_add_part(client)));
    cr_assert(tumble_add_part(client) != part && !tumble_class(client, part) && client->overrides.proxies.count < 10);
    game_destroy(game);
}

Test(local, rays_do_not_meet_a_changed_part_that_is_in_storage) {
    Game *game = game_create("",
                             FLOOR ", {'class': 'Script', 'source': 'storage:add(`Part`, {name = `Sign`, shared = "
                                   "true, position = Vector3.new(20, 2, 0)}):setOwner(Players.playerAdded:wait())'}",
                             NULL, 1);
    TumbleClient *client = game_join(game, BAD_LINK, vec3(0, 2.5f, 0))->client;
    float distance;
    cr_assert(resize(client, tumble_find(client, tumble_storage(client), "Sign"), 6));
    cr_assert_not(ray_east(client, 0, &distance));
    game_destroy(game);
}

Test(local, unfit_values_and_instances_are_refused) {
    Game *game = game_create("", FLOOR, NULL, 1);
    TumbleClient *client = game_join(game, BAD_LINK, vec3(0, 2.5f, 0))->client;
    TumbleId part = tumble_add_part(client), floor = tumble_find(client, tumble_workspace(client), "Floor");
    cr_assert(!resize(client, floor, 1) && !put(client, floor, 0, 0) && !tumble_remove_part(client, floor));
    cr_assert(!resize(client, part, NAN) && !put(client, part, INFINITY, 0) && !resize(client, 0, 1));
    cr_assert(!tumble_set_pose(client, part, &(TumblePose){0}));
    static const struct {
        const char *name;
        TumbleValue value;
    } unfit[] = {{"size", {TUMBLE_BOOL}},       {"shape", {TUMBLE_STRING, .text = "blob"}},
                 {"name", {TUMBLE_STRING}},     {"nothing", {TUMBLE_BOOL}},
                 {"ownerId", {TUMBLE_INTEGER}}, {"size", {TUMBLE_LIST}},
                 {NULL, {TUMBLE_BOOL}},         {"size", {99}}};
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        cr_assert(!tumble_set_property(client, part, unfit[i].name, &unfit[i].value), "%zu", i);
    TumbleValue value;
    cr_assert(resize(client, part, 1e9f) && tumble_property(client, part, "size", &value));
    cr_assert(value.floats[0] == (float)PART_MAX_SIZE);
    game_destroy(game);
}

Test(local, an_owner_changes_its_copy_until_the_server_writes_there) {
    Game *game = game_create(
        "",
        FLOOR ", {'class': 'Part', 'name': 'Sign', 'size': [2, 2, 2], 'position': [20, 2, 0], 'attributes': {'n': 1}}, "
              "{'class': 'Script', 'source': 'local sign = workspace:find(`Sign`) "
              "sign:setOwner(Players.playerAdded:wait()) task.wait(6) sign.size = sign.size task.wait(1) "
              "sign.position = sign.position task.wait(1) sign:setAttribute(`n`, 1) task.wait(1) sign:setOwner(nil)'}",
        NULL, 1);
    TumbleClient *owner = game_join(game, BAD_LINK, vec3(0, 2.5f, 0))->client;
    TumbleClient *other = game_join(game, BAD_LINK, vec3(0, 2.5f, 9))->client;
    TumbleId sign = tumble_find(owner, tumble_workspace(owner), "Sign");
    TumbleValue value;
    float distance;
    tumble_set_checking(owner, 1);
    cr_assert(!resize(other, sign, 6) && !tumble_remove_part(owner, sign));
    cr_assert(resize(owner, sign, 6) && put(owner, sign, 40, 0));
    cr_assert(tumble_set_attribute(owner, sign, "n", &(TumbleValue){TUMBLE_NIL}));
    cr_assert(tumble_set_property(owner, sign, "name", &(TumbleValue){TUMBLE_STRING, .text = "Mine"}));
    game_run(game, 40);
    cr_assert(ray_east(owner, 0, &distance) == sign && fabsf(distance - 32) < 1e-3f);
    cr_assert(ray_east(other, 0, &distance) == sign && fabsf(distance - 14) < 1e-3f);
    game_run(game, 60);
    cr_assert(ray_east(owner, 0, &distance) == sign && fabsf(distance - 34) < 1e-3f, "the size is the server's");
    game_run(game, 60);
    cr_assert(ray_east(owner, 0, &distance) == sign && fabsf(distance - 14) < 1e-3f, "and now the pose");
    cr_assert(!tumble_attribute(owner, sign, "n", &value) && !tumble_attribute_name(owner, sign, 0));
    game_run(game, 60);
    cr_assert(tumble_attribute(owner, sign, "n", &value) && value.number == 1);
    cr_assert_str_eq(tumble_name(owner, sign), "Mine");
    game_run(game, 60);
    cr_assert_str_eq(tumble_name(owner, sign), "Sign");
    cr_assert(!resize(owner, sign, 6));
    cr_assert(tumble_stat(owner, TUMBLE_STAT_CHECKS) > 0 && tumble_stat(owner, TUMBLE_STAT_CHECKS_FAILED) == 0);
    game_destroy(game);
}
