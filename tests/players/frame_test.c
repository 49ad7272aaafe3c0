/* What a game reads in each frame, whichever release of the header it was built with. */
#include "tests/players/game.h"

#include <stddef.h>
#include <string.h>

#define SCENE                                                                                                          \
    FLOOR ", {'class': 'Part', 'name': 'Ball', 'shape': 'sphere', 'anchored': false, 'position': [30, 9, 0]}, "        \
          "{'class': 'Part', 'name': 'Lift', 'position': [-30, 1, 0]}, {'class': 'Script', 'source': "                 \
          "'game.stepped:connect(function() workspace:find(`Lift`).position = Vector3.new(-30, game.time, 0) end)'}"

static bool same(TumblePose a, TumblePose b) {
    Pose both[2];
    memcpy(&both[0], &a, sizeof a), memcpy(&both[1], &b, sizeof b);
    return pose_equal(both[0], both[1]);
}

Test(frame, all_poses_are_those_to_draw) {
    Game *game = game_create("", SCENE, NULL, 1);
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 2.5f, 0));
    TumbleClient *client = player->client;
    tumble_predict(client);
    steer(player, 0, 1, 0);
    game_run(game, 60);

    TumbleId ids[5];
    TumblePose poses[5], one;
    TumbleCharacter own = {sizeof own};
    cr_assert(tumble_own_character(client, &own) && own.predicted);
    cr_assert_eq(tumble_poses(client, TUMBLE_POSES_ALL, ids, poses, 5), 4);
    for (int i = 0; i < 4; i++) {
        cr_assert(tumble_pose(client, ids[i], &one) && same(one, poses[i]));
        cr_assert(tumble_pose_at(client, ids[i], tumble_render_time(client), &one));
        bool predicted = ids[i] == tumble_character(client);
        cr_assert(same(predicted ? own.pose : one, poses[i]));
        cr_assert(!predicted || poses[i].position[2] > one.position[2] + 1);
    }
    cr_assert(!tumble_pose(client, tumble_workspace(client), &one) && !tumble_pose(client, 0, &one));

    cr_assert_eq(tumble_poses(client, TUMBLE_POSES_MOVING, ids, poses, 5), 3);
    for (int i = 0; i < 3; i++) cr_assert_str_neq(tumble_name(client, ids[i]), "Floor");
    ids[2] = 0;
    cr_assert_eq(tumble_poses(client, TUMBLE_POSES_ALL, ids, poses, 2), 4);
    cr_assert_eq(ids[2], 0);
    cr_assert_eq(tumble_poses(client, TUMBLE_POSES_ALL, NULL, NULL, 0), 4);
    game_destroy(game);
}

Test(frame, a_result_is_filled_in_as_far_as_both_sides_know_it) {
    Game *game = game_create("", FLOOR, NULL, 1);
    TumbleClient *client = game_join(game, (LinkFaults){0}, vec3(0, 2.5f, 0))->client;
    const float from[] = {9, 7, 0}, way[] = {0, -10, 0};
    TumbleHit older = {offsetof(TumbleHit, normal), .normal = {5, 5, 5}};
    cr_assert(tumble_raycast(client, from, way, &older));
    expect_near(older.distance, 7, 1e-4);
    cr_assert(older.size == offsetof(TumbleHit, normal) && older.normal[1] == 5);

    struct {
        TumbleHit hit;
        uint64_t later;
    } newer = {{sizeof newer}};
    cr_assert(tumble_raycast(client, from, way, &newer.hit));
    cr_assert(newer.hit.size == sizeof newer && newer.hit.normal[1] == 1 && newer.later == 0);
    game_destroy(game);
}
