/* Prediction over a bad link. */
#include "tests/players/game.h"

#include <string.h>

static const char pyramid[] = "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv 0 1 0\nf 1 5 2\nf 2 5 3\nf 3 5 4\nf 4 5 1\n";
static const TumbleMesh pyramid_mesh = {sizeof(TumbleMesh),
                                        5,
                                        4,
                                        0,
                                        (const float[]){-1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1, 0, 1, 0},
                                        (const uint32_t[]){0, 4, 1, 1, 4, 2, 2, 4, 3, 3, 4, 0}};

#define MOUND                                                                                                          \
    "{'class': 'MeshPart', 'size': [24, 6, 24], 'position': [15, 3, 0], 'collisionMesh': 'shape.obj', "                \
    "'collisionFidelity': 'mesh'}"
#define DECK(motion)                                                                                                   \
    "{'class': 'Part', 'name': 'Deck', 'size': [60, 2, 60], 'position': [0, -1, 0]}, {'class': 'Script', 'source': "   \
    "'local p = workspace:find(`Deck`) game.stepped:connect(function() " motion " end)'}"

static double stat(const Contestant *player, int32_t which) { return tumble_stat(player->client, which); }

/* It keeps within `range` of the middle. Returns the longest way that it was drawn moving in one frame. */
static float wander(Contestant *player, uint32_t ticks, float range, Random *random) {
    float longest = 0;
    Vec3 way = VEC3_ZERO;
    for (uint32_t tick = 0, sprint = 0; tick < ticks; tick++) {
        Vec3 before = drawn_position(player);
        if (tick % 20 == 0) {
            Vec3 goal = vec3(random_between(random, -range, range), 0, random_between(random, -range, range));
            way = vec3_unit(level(vec3_sub(goal, before)));
            sprint = random_below(random, 3) ? 0 : TUMBLE_SPRINT;
        }
        steer(player, way.x, way.z, sprint | (random_below(random, 50) ? 0 : TUMBLE_JUMP));
        game_run(player->game, 1);
        longest = max_f(longest, vec3_distance(before, drawn_position(player)));
    }
    return longest;
}

static Contestant *join_predicting(Game *game, Vec3 position) {
    Contestant *player = game_join(game, BAD_LINK, position);
    tumble_predict(player->client);
    game_run(game, 30);
    return player;
}

Test(prediction, is_never_corrected_in_a_still_world_while_no_input_is_late) {
    static const char *const workspaces[] = {"", "", "", "'units': 'meters'", "'dimensions': 2"};
    uint32_t clean_seconds = 0;
    for (uint32_t seed = 0; seed < COUNT_OF(workspaces); seed++) {
        Game *game = game_create(workspaces[seed], CLUTTER ", " MOUND, pyramid, seed);
        Contestant *player = game_join(game, BAD_LINK, vec3(0, 15, 0));
        /* The others fetch it. */
        if (seed % 2 == 0) cr_assert(tumble_add_mesh(player->client, "shape.obj", &pyramid_mesh));
        tumble_predict(player->client);
        game_run(game, 30);
        uint64_t late_before = player->session->inputs->late_ticks;
        for (int second = 0; second < 60; second++) {
            uint64_t late = player->session->inputs->late_ticks;
            double corrections = stat(player, TUMBLE_STAT_CORRECTIONS);
            wander(player, 60, 45, &game->random);
            cr_assert(player->client->play.prediction->valid && !player->session->inputs->dropped);
            /* The news of a late input may take until the next second to come back. */
            bool clean = player->session->inputs->late_ticks == late_before;
            late_before = late;
            clean_seconds += clean;
            if (clean && stat(player, TUMBLE_STAT_CORRECTIONS) != corrections)
                cr_assert_fail("seed %u, second %d: corrected by up to %g", seed, second,
                               stat(player, TUMBLE_STAT_LARGEST_CORRECTION));
        }
        game_destroy(game);
    }
    cr_assert(clean_seconds > 270, "only %u of 300 seconds had no late input", clean_seconds);
}

static void expect_small_corrections(const char *objects) {
    uint32_t runs = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        Game *game = game_create("'fallenPartsDestroyHeight': -1e5", objects, NULL, seed);
        Contestant *player = join_predicting(game, vec3(10, 2.5f, 0));
        uint64_t late = player->session->inputs->late_ticks;
        float longest = wander(player, 900, 12, &game->random);
        if (player->session->inputs->late_ticks == late) {
            runs++;
            expect_near(stat(player, TUMBLE_STAT_LARGEST_CORRECTION), 0, 0.1);
            /* A sprinting jump with the deck's motion, which the render time may hurry by a quarter. */
            expect_near(longest, 0, 1.6);
        }
        /* It is drawn on the deck as that is drawn. */
        steer(player, 0, 0, 0);
        game_run(game, 90);
        TumblePose deck;
        TumbleClient *client = player->client;
        cr_assert(tumble_pose_at(client, tumble_find(client, tumble_workspace(client), "Deck"),
                                 tumble_render_time(client), &deck));
        expect_near(drawn_position(player).y - deck.position[1], 3.5, 0.1);
        game_destroy(game);
    }
    cr_assert(runs >= 3);
}

Test(prediction, errs_by_under_a_tenth_of_a_stud_on_a_steady_lift) {
    expect_small_corrections(DECK("p.position = Vector3.new(0, game.tick / 4 - 1, 0)"));
    expect_small_corrections(DECK("p.position = Vector3.new(0, -game.tick / 4 - 1, 0)"));
}

Test(prediction, errs_by_under_a_tenth_of_a_stud_on_a_turntable) {
    expect_small_corrections(DECK("p.rotation = Vector3.new(0, game.tick, 0)"));
}

Test(prediction, answers_an_input_at_once) {
    Game *game = game_create("", FLOOR, NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 2.5f, 0));
    steer(player, 1, 0, 0);
    game_run(game, 4);
    cr_assert(drawn_position(player).x > 0.1f && character_of(player)->state.position.x == 0);
    game_destroy(game);
}

Test(prediction, a_knockback_is_counted_and_eased_and_a_teleport_is_neither) {
    Game *game = game_create("",
                             FLOOR ", {'class': 'Script', 'source': 'task.wait(4) local c = workspace:find(`A`) "
                                   "c:applyImpulse(Vector3.new(40, 0, 0)) task.wait(2) "
                                   "c:teleport(Vector3.new(0, 2.5, 8))'}",
                             NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 2.5f, 0));
    float longest = 0;
    for (int tick = 0; tick < 170; tick++) {
        Vec3 before = drawn_position(player);
        game_run(game, 1);
        longest = max_f(longest, vec3_distance(before, drawn_position(player)));
    }
    float slid = character_of(player)->state.position.x;
    expect_near(slid, 40.0 * 40 / (2 * 190), 0.4);
    expect_near(drawn_position(player).x, slid, 1e-3);
    expect_near(longest, 0, slid / 4);
    expect_near(stat(player, TUMBLE_STAT_CORRECTIONS), 1, 0);
    TumbleCorrection correction = {sizeof correction};
    cr_assert(!tumble_correction(player->client, 1, &correction) && tumble_correction(player->client, 0, &correction));
    cr_assert(strcmp(correction.cause, "server") == 0 && correction.instance == tumble_character(player->client));
    expect_near(correction.distance, correction.position[0], 1e-3);
    while (drawn_position(player).z == 0) game_run(game, 1);
    expect_vec3(drawn_position(player), vec3(0, 2.5f, 8), 0.01);
    expect_near(stat(player, TUMBLE_STAT_CORRECTIONS), 1, 0);
    game_destroy(game);
}

Test(prediction, a_correction_names_the_unpredicted_part_that_struck) {
    Game *game =
        game_create("",
                    FLOOR ", {'class': 'Script', 'source': 'task.wait(4) workspace:add(`Part`, {name = `Rock`, "
                          "anchored = false, size = Vector3.one * 4, position = Vector3.new(-5, 2.1, 0), "
                          "velocity = Vector3.new(30, 0, 0), predictionMode = `off`})'}",
                    NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 2.5f, 0));
    game_run(game, 170);
    TumbleCorrection first = {sizeof first};
    cr_assert(tumble_correction(player->client, (uint32_t)stat(player, TUMBLE_STAT_CORRECTIONS) - 1, &first));
    cr_assert_str_eq(first.cause, "contact");
    cr_assert_eq(first.other, tumble_find(player->client, tumble_workspace(player->client), "Rock"));
    game_destroy(game);
}

Test(colliders, rays_follow_the_world_as_it_is_drawn) {
    Game *game = game_create("",
                             FLOOR ", {'class': 'Part', 'name': 'Wall', 'size': [2, 9, 9], 'position': [21, 4, 0]}, "
                                   "{'class': 'Script', 'source': 'task.wait(6) workspace:find(`Wall`):destroy()'}",
                             NULL, 1);
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 2.5f, 0)),
               *other = game_join(game, BAD_LINK, vec3(40, 2.5f, 0));
    TumbleHit hit = {sizeof hit};
    const float from[] = {-5, 2.5f, 0}, way[] = {100, 0, 0};
    cr_assert(tumble_raycast(player->client, from, way, &hit) &&
              !strcmp(tumble_name(player->client, hit.instance), "Wall"));
    expect_near(hit.distance, 25, 1e-4);
    game_run(game, 120);
    cr_assert(tumble_raycast(player->client, from, way, &hit) && hit.instance == tumble_character(other->client));
    expect_near(hit.position[0], 39, 0.01);
    cr_assert(!tumble_raycast(player->client, from, (float[]){NAN, 0, 0}, &hit));
    game_destroy(game);
}

Test(prediction, survives_garbled_states) {
    Game *game = game_create("", DECK("p.rotation = Vector3.new(0, game.tick, 0)"), NULL, 1);
    Contestant *player = join_predicting(game, vec3(10, 2.5f, 0));
    Bytes message = {0};
    uint32_t taken = 0;
    for (int round = 0; round < 3000; round++) {
        OwnState own = own_state_of(player->session->inputs, sim_world(game->server.sim),
                                    character_of(player)->settings.instance.id);
        Wire w = wire_writer(&message);
        message.count = 0;
        wire_own_state(&w, &own);
        for (int i = 0; i < 2; i++)
            message.items[random_below(&game->random, message.count)] = (uint8_t)random_bits(&game->random);
        Play *play = &player->client->play;
        play->own.tick = 0;
        w = wire_reader(message.items, message.count);
        play_read_own_state(player->client, play->now, &w);
        taken += play->own_is_new;
        play_advance(player->client, play->now);
    }
    cr_assert(taken > 500);
    player->client->play.own.tick = 0;
    game_run(game, 120);
    expect_near(drawn_position(player).y, 2.5, 0.1);
    array_free(&message);
    game_destroy(game);
}
