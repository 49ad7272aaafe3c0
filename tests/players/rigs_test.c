/* Clients pose limbs and motors as the server does, from tracks alone. */
#include "tests/players/game.h"

#include "world/character/crowd.h"

#include <string.h>

#define SCRIPT(source) "{'class': 'Script', 'source': 'local V = Vector3.new " source "'}"
#define ON_SPAWN(source) SCRIPT("Players.spawned:connect(function(p) local c = p.character " source " end)")
#define CHANNEL(joint, end)                                                                                            \
    "{'class': 'AnimationChannel', 'name': '" joint "', 'times': [0, 4], 'rotations': [0, 0, 0, " end "]}"
#define MILL                                                                                                           \
    "{'class': 'Part', 'name': 'Post', 'position': [0, 30, 0]}, {'class': 'Part', 'name': 'Sail', 'anchored': false, " \
    "'position': [5, 30, 0]}, "                                                                                        \
    "{'class': 'Part', 'name': 'Tip', 'anchored': false, 'position': [10, 30, 0]}, {'class': 'WeldConstraint', "       \
    "'part0': 'Sail', 'part1': 'Tip'}, "                                                                               \
    "{'class': 'Motor6D', 'name': 'Axle', 'part0': 'Post', 'part1': 'Sail', 'c1': [-5, 0, 0, 0, 0, 0, 1]}"
#define SPIN                                                                                                           \
    "{'class': 'Animation', 'name': 'Spin', 'looped': true, 'children': [" CHANNEL("Axle", "0, 0, 360") ", " CHANNEL(  \
        "RightShoulder", "360, 0, 0") "]}"
#define WAND "local t = p.backpack:add(`Tool`) t:add(`Part`, {name = `Handle`, size = V(1, 1, 1)}) c:equip(t) "

static const LinkFaults slow_link = {.latency = 0.06};

static Vec3 on_circle(double seconds) {
    double angle = 2 * 3.14159265358979 * seconds / 4;
    return vec3((float)(10 * cos(angle)), (float)(30 + 10 * sin(angle)), 0);
}

static double bytes_in(Game *game, const Contestant *player, uint32_t ticks) {
    double before = tumble_stat(player->client, TUMBLE_STAT_BYTES_RECEIVED);
    game_run(game, ticks);
    return tumble_stat(player->client, TUMBLE_STAT_BYTES_RECEIVED) - before;
}

static Pose limb_pose(const Contestant *player, TumbleId character, const char *name) {
    TumbleLimb limbs[8];
    Pose pose;
    cr_assert_eq(tumble_limbs(player->client, character, limbs, COUNT_OF(limbs)), 6);
    const TumbleLimb *limb = limbs;
    while (strcmp(limb->name, name) != 0) limb++;
    memcpy(&pose, &limb->pose, sizeof pose);
    return pose;
}

Test(rigs, a_late_joiner_draws_an_animated_motor_in_phase_and_is_sent_nothing_for_it) {
    double bytes[2];
    for (int plays = 0; plays < 2; plays++) {
        Game *game = game_create("",
                                 plays ? FLOOR ", " MILL ", " SPIN ", " SCRIPT(
                                             "workspace:add(`Animator`):loadAnimation(workspace:find(`Spin`)):play(0)")
                                       : FLOOR ", " MILL,
                                 NULL, 1);
        game_run(game, 333);
        Contestant *player = game_join(game, slow_link, vec3(0, 3, 20));
        for (int tick = 0; plays && tick < 100; tick++) {
            game_run(game, 1);
            expect_vec3(drawn_pose(player, id_named(game, "Tip")).position,
                        on_circle(tumble_render_time(player->client)), 0.01);
        }
        bytes[plays] = bytes_in(game, player, 120);
        game_destroy(game);
    }
    cr_assert_leq(bytes[1], 1.02 * bytes[0]);
}

Test(rigs, a_scripts_transform_is_drawn_smoothly_at_the_render_time) {
    Game *game =
        game_create("",
                    FLOOR ", " MILL ", " SCRIPT("game.stepped:connect(function() workspace:find(`Axle`).transform = "
                                                "CFrame.angles(0, 0, (game.tick + 1) / 240 * 2 * math.pi) end)"),
                    NULL, 1);
    Contestant *player = game_join(game, slow_link, vec3(0, 3, 20));
    for (int tick = 0; tick < 200; tick++) {
        game_run(game, 1);
        expect_vec3(drawn_pose(player, id_named(game, "Tip")).position, on_circle(tumble_render_time(player->client)),
                    0.02);
    }
    game_destroy(game);
}

Test(rigs, a_shot_at_a_drawn_limb_hits_that_limb_on_the_server) {
    Game *game = game_create(
        "",
        FLOOR ", " SPIN ", {'class': 'Character', 'name': 'G', 'rigged': true, 'position': [-60, 2.5, -10]}, " SCRIPT(
            "local g = workspace:find(`G`) g:move(V(0.5, 0, 0)) "
            "g.animator:loadAnimation(workspace:find(`Spin`)):play(0, 1, 3) "
            "Players.playerAdded:wait().actionBegan:connect(function() local p = Players:getPlayers()[1] "
            "local hit = workspace:raycast(p.cameraPosition, p.look * 200, {asSeenBy = p}) print(hit and hit.limb) "
            "end)"),
        NULL, 1);
    Contestant *player = game_join(game, slow_link, vec3(0, 3, 20));
    char expected[512] = "";
    for (int shot = 0; shot < 24; shot++) {
        const char *name = (const char *[]){"Head", "RightArm", "RightLeg"}[shot % 3];
        Vec3 at = pose_apply(limb_pose(player, id_named(game, "G"), name), vec3(0, shot % 3 ? -0.6f : 0, 0));
        TumbleHit hit = {sizeof hit};
        cr_assert(tumble_raycast(player->client, (float[]){at.x, at.y, 10}, (float[]){0, 0, -200}, &hit));
        cr_assert(shot % 3 == 2 || strcmp(hit.limb, name) == 0 || strcmp(hit.limb, "RightArm") == 0);
        snprintf(expected + strlen(expected), sizeof expected - strlen(expected), "%s\n", hit.limb);
        tumble_set_camera(player->client, &(TumbleCamera){sizeof(TumbleCamera), {{at.x, at.y, 10}, {0, 0, 0, 1}}, 70});
        tumble_set_key(player->client, "f", 1);
        tumble_set_key(player->client, "f", 0);
        game_run(game, 17);
    }
    cr_assert_str_eq(game->printed, expected);
    game_destroy(game);
}

Test(rigs, a_tool_is_drawn_in_the_predicted_and_animated_hand_and_corrects_nothing) {
    Game *game = game_create("",
                             FLOOR ", " SPIN ", " ON_SPAWN("c.rigged = true " WAND
                                                           "c.animator:loadAnimation(workspace:find(`Spin`)):play(0)"),
                             NULL, 1);
    Contestant *player = game_join(game, slow_link, vec3(0, 3, 20));
    tumble_predict(player->client);
    game_run(game, 60);
    steer(player, 1, 0, 0);
    game_run(game, 2);
    TumbleTrack tracks[8];
    TumbleId own = tumble_character(player->client);
    cr_assert_eq(character_of(player)->gaits.gaits[0], GAIT_IDLE);
    game_run(game, 1);
    cr_assert_eq(tumble_tracks(player->client, own, tracks, COUNT_OF(tracks)), 4);
    cr_assert_str_eq(tracks[0].name, "walk");
    cr_assert_str_eq(tracks[3].name, "Spin");
    for (int tick = 0; tick < 120; tick++) {
        game_run(game, 1);
        expect_vec3(drawn_pose(player, id_named(game, "A/Tool/Handle")).position,
                    pose_apply(limb_pose(player, own, "RightArm"), vec3(0, -0.9f, 0)), 1e-3);
    }
    cr_assert_eq(tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS), 0);
    game_destroy(game);
}

Test(rigs, only_its_player_is_sent_a_backpack) {
    Game *game = game_create("", FLOOR ", " ON_SPAWN("p.backpack:add(`Tool`, {name = p.name})"), NULL, 1);
    Contestant *players[] = {game_join(game, slow_link, vec3(0, 3, 0)), game_join(game, slow_link, vec3(9, 3, 0))};
    for (int i = 0; i < 2; i++) {
        const TumbleClient *client = players[i]->client;
        uint32_t tools = 0;
        for (TumbleId id = tumble_next(client, 0); id; id = tumble_next(client, id))
            tools += tumble_is_a(client, id, "Tool");
        cr_assert_eq(tools, 1);
        cr_assert(tumble_find(client, tumble_storage(client), i ? "Backpack/B" : "Backpack/A"));
    }
    game_destroy(game);
}

Test(rigs, a_ragdoll_is_not_predicted_and_one_that_gets_up_is_again) {
    Game *game = game_create("", FLOOR ", " ON_SPAWN("c.rigged = true task.wait(4) c:ragdoll() task.wait(2) c:getUp()"),
                             NULL, 1);
    Contestant *player = game_join(game, slow_link, vec3(0, 3, 20));
    TumbleId own = tumble_character(player->client);
    tumble_predict(player->client);
    steer(player, 1, 0, 0);
    game_run(game, 180);
    cr_assert(!tumble_is_predicted(player->client, own) && !tumble_limbs(player->client, own, NULL, 0));
    expect_vec3(drawn_position(player), drawn_pose(player, id_named(game, "A/Ragdoll/Torso")).position, 0.1);
    game_run(game, 90);
    cr_assert(tumble_is_predicted(player->client, own) && tumble_limbs(player->client, own, NULL, 0));
    game_destroy(game);
}

Test(rigs, a_driven_vehicle_with_a_turning_turret_stays_predicted) {
    Game *game = game_create(
        "",
        "{'class': 'Part', 'size': [4000, 2, 200], 'position': [0, -1, 0], 'friction': 0, 'frictionCombine': "
        "'min'}, " SPIN ", {'class': 'VehicleSeat', 'name': 'Post', 'size': [20, 1, 20], 'position': [0, 0.5, 0], "
        "'anchored': false, 'velocity': [10, 0, 0]}, "
        "{'class': 'Part', 'name': 'Sail', 'anchored': false, 'massless': true, 'canCollide': false}, "
        "{'class': 'Motor6D', 'name': 'Axle', 'part0': 'Post', 'part1': 'Sail', 'c1': [-5, 0, 0, 0, 0, 0, "
        "1]}, " ON_SPAWN(
            "workspace:find(`Post`):sit(c) workspace:add(`Animator`):loadAnimation(workspace:find(`Spin`)):play(0)"),
        NULL, 1);
    Contestant *player = game_join(game, slow_link, vec3(0, 9, 50));
    tumble_predict(player->client);
    game_run(game, 120);
    double before = tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS);
    for (int tick = 0; tick < 120; tick++) {
        game_run(game, 1);
        cr_assert(tumble_is_predicted(player->client, id_named(game, "Post")));
        cr_assert_float_eq(vec3_distance(drawn_pose(player, id_named(game, "Post")).position,
                                         drawn_pose(player, id_named(game, "Sail")).position),
                           5, 0.01);
    }
    cr_assert_eq(tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS), before);
    game_destroy(game);
}

#if CLIENT_LUA
Test(rigs, a_track_that_a_shared_module_plays_starts_at_once_and_is_undone_if_the_server_differs) {
    Game *game = game_create(
        "",
        FLOOR ", " SPIN ", " ON_SPAWN(
            "c.animator:loadAnimation(workspace:find(`Spin`))") ", {'class': 'ModuleScript', 'shared': true, 'source': "
                                                                "'game:bindToSimulation(function() for _, p in "
                                                                "ipairs(Players:getPlayers()) do "
                                                                "local track = p.character and p.character.animator "
                                                                "and p.character.animator:getTrack(`Spin`) "
                                                                "if track and not track.isPlaying and "
                                                                "(p:getAction(`real`) > 0 or (p:getAction(`wrong`) > 0 "
                                                                "and not game.isServer)) then track:play(0) end end "
                                                                "end)'}",
        NULL, 1);
    Contestant *player = game_join(game, slow_link, vec3(0, 3, 20));
    TumbleId own = tumble_character(player->client);
    TumbleTrack track;
    tumble_predict(player->client);
    game_run(game, 60);
    for (int real = 0; real < 2; real++) {
        cr_assert_eq(tumble_tracks(player->client, own, &track, 1), 0);
        tumble_set_action(player->client, real ? "real" : "wrong", 1);
        tumble_set_action(player->client, real ? "real" : "wrong", 0);
        game_run(game, 2);
        for (int tick = 0; tick < 60; tick++) {
            if (real || tick < 3) cr_assert_eq(tumble_tracks(player->client, own, &track, 1), 1, "tick %d", tick);
            if (real) cr_assert_float_eq(track.time, (tick + 1) / 60.0, 0.04);
            game_run(game, 1);
        }
    }
    game_destroy(game);
}
#endif

Test(rigs, any_order_of_edits_leaves_clients_with_the_servers_tree_and_sound_poses) {
    for (uint32_t seed = 1; seed <= 3; seed++) {
        Game *game = game_open(SOURCE_ROOT "/tests/players/rig_chaos.json", seed);
        Contestant *player = game_join(game, BAD_LINK, vec3((float)seed, 3, 0));
        TumbleClient *client = player->client;
        tumble_predict(client);
        tumble_set_checking(client, 1);
        for (int tick = 0; tick < 300; tick++) {
            tumble_set_key(client, (const char *[]){"w", "f", "a", "space"}[tick % 4], (float)(tick / 20 % 2));
            game_run(game, 1);
            array_each(Character *, member, &sim_world(game->server.sim)->crowd->members)
                cr_assert(vec3_is_finite((*member)->state.velocity), "seed %u", seed);
            for (TumbleId id = tumble_next(client, 0); id; id = tumble_next(client, id)) {
                TumblePose pose;
                tumble_limbs(client, id, &(TumbleLimb){0}, 1);
                cr_assert(!tumble_pose(client, id, &pose) || isfinite(pose.position[0] + pose.orientation[3]));
            }
        }
        cr_assert(tumble_stat(client, TUMBLE_STAT_CHECKS) > 0 && !tumble_stat(client, TUMBLE_STAT_CHECKS_FAILED),
                  "seed %u", seed);
        game_destroy(game);
    }
}

Test(queries, a_client_casts_shapes_and_finds_overlaps_with_options) {
    Game *game = game_create(
        "",
        FLOOR ", {'class': 'Model', 'name': 'M', 'children': [{'class': 'Part', 'name': 'Near', 'size': [2, 2, 2], "
              "'position': [0, 20, -10]}]}, "
              "{'class': 'Part', 'name': 'Ghost', 'size': [2, 2, 2], 'position': [0, 20, -5], 'canCollide': false}, "
              "{'class': 'Part', 'name': 'Far', 'size': [2, 2, 2], 'position': [0, 20, -20]}",
        NULL, 1);
    TumbleClient *client = game_join(game, slow_link, vec3(0, 3, 20))->client;
    TumbleId model = id_named(game, "M"), found[4];
    const float way[3] = {0, 0, -50};
    const struct {
        TumbleQuery query;
        const char *name;
        float distance;
    } cases[] = {
        {{.radius = 0}, "M/Near", 9},
        {{.radius = 0.5f}, "M/Near", 8.5f},
        {{.box = {1, 1, 4}}, "M/Near", 7},
        {{.flags = TUMBLE_QUERY_NON_COLLIDING}, "Ghost", 4},
        {{.ignore = &model, .ignore_count = 1}, "Far", 19},
        {{.flags = TUMBLE_QUERY_NON_COLLIDING, .include = &model, .include_count = 1}, "M/Near", 9},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TumbleQuery query = cases[i].query;
        TumbleHit hit = {sizeof hit};
        query.size = sizeof query, query.pose.position[1] = 20;
        cr_assert(tumble_cast(client, &query, way, &hit) && hit.instance == id_named(game, cases[i].name), "case %zu",
                  i);
        cr_assert_float_eq(hit.distance, cases[i].distance, 0.01);
    }
    TumbleId own = tumble_add_part(client);
    tumble_set_pose(client, own, &(TumblePose){{0, 20, -7}, {0, 0, 0, 1}});
    TumbleQuery ball = {sizeof ball, TUMBLE_QUERY_NON_COLLIDING, {{0, 20, 0}}, .radius = 12};
    cr_assert_eq(tumble_overlap(client, &ball, found, COUNT_OF(found)), 3);
    cr_assert(found[0] == id_named(game, "Ghost") && found[1] == own && found[2] == id_named(game, "M/Near"));
    ball.radius = NAN;
    cr_assert_eq(tumble_overlap(client, &ball, NULL, 0), 0);
    game_destroy(game);
}
