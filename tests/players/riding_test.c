/* What a predicting player sees of what rides on, is attached to, or is hit by what they predict. */
#include "tests/players/game.h"

#include "world/assembly.h"

#include <string.h>

#define SCRIPT(source) "{'class': 'Script', 'source': 'local V = Vector3.new " source "'}"
#define ON_SPAWN(source) SCRIPT("Players.spawned:connect(function(p) local c = p.character " source " end)")
#define LOOSE(name, rest) "{'class': 'Part', 'name': '" name "', 'anchored': false, " rest "}"
/* A deck that speeds up to 30 along X from the third second on, with its first player at the helm. */
#define SLED                                                                                                           \
    "{'class': 'Part', 'size': [4000, 2, 200], 'position': [0, -1, 0], 'friction': 0, 'frictionCombine': "             \
    "'min'}, " LOOSE("Hull", "'size': [20, 1, 20], 'position': [0, 0.5, 0], 'friction': 1, 'angularFactor': [0, 0, "   \
                             "0]") ", "                                                                                \
                                   "{'class': 'VehicleSeat', 'name': 'Seat', 'size': [2, 1, 2], 'position': [0, 1.5, " \
                                   "8], 'anchored': false}, "                                                          \
                                   "{'class': 'WeldConstraint', 'part0': 'Hull', 'part1': 'Seat'}, "                   \
                                   "{'class': 'LinearVelocity', 'name': 'Go', 'part0': 'Hull', "                       \
                                   "'velocityConstraintMode': 'line', 'maxForce': 16000}, " ON_SPAWN(                  \
                                       "if p.name ~= `A` then return end workspace:find(`Seat`):sit(c) task.wait(3) "  \
                                       "workspace:find(`Go`).lineVelocity = 30")

static const LinkFaults slow_link = {.latency = 0.06};

static Contestant *join_predicting(Game *game, Vec3 position, uint32_t ticks) {
    Contestant *player = game_join(game, slow_link, position);
    tumble_predict(player->client);
    game_run(game, ticks);
    return player;
}

static double corrections_of(const Contestant *player) { return tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS); }

/* For two seconds it is drawn where it is on the server, relative to the hull, and nothing is corrected. */
static void expect_aboard(Game *game, const Contestant *player, const char *name, Vec3 place) {
    double before = corrections_of(player);
    for (int tick = 0; tick < 120; tick++) {
        game_run(game, 1);
        Pose hull = drawn_pose(player, id_named(game, "Hull"));
        expect_vec3(pose_unapply(hull, drawn_pose(player, id_named(game, name)).position), place, 0.1);
    }
    cr_assert_gt(true_pose(game, id_named(game, "Hull")).position.x, 50);
    cr_assert_eq(corrections_of(player), before);
}

Test(riding, a_passenger_and_their_hat_are_drawn_on_the_deck) {
    Game *game = game_create("",
                             SLED ", {'class': 'Character', 'name': 'G', 'position': [2, 3.5, -3]}, " LOOSE(
                                 "Hat", "'size': [1, 1, 1], 'position': [2, 6.5, -3]") ", {'class': 'WeldConstraint', "
                                                                                       "'part0': 'G', 'part1': 'Hat'}",
                             NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 9, 50), 180);
    expect_aboard(game, player, "G", vec3(2, 3, -3));
    expect_aboard(game, player, "Hat", vec3(2, 6, -3));
    game_destroy(game);
}

Test(riding, cargo_is_predicted_and_what_does_not_fit_is_still_drawn_aboard) {
    Game *game = game_create(
        "",
        SLED ", " SCRIPT("for i = 0, 19 do workspace:add(`Part`, {name = `C` .. i, anchored = false, friction = 2, "
                         "size = V(2, 2, 2), position = V(i % 5 * 3 - 6, 2, i // 5 * 3 - 8)}) end"),
        NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 9, 50), 240);
    uint32_t predicted = 0;
    for (int i = 0; i < 20; i++) {
        char name[8];
        snprintf(name, sizeof name, "C%d", i);
        predicted += tumble_is_predicted(player->client, id_named(game, name));
        if (i % 3 == 0)
            expect_aboard(game, player, name, vec3((float)(i % 5 * 3 - 6), 1.5f, (float)(i - i % 5) * 0.6f - 8));
    }
    cr_assert(predicted > 0 && predicted < 20);
    game_destroy(game);
}

/* The stock car with a crate on its back, and a light bollard in its way. */
static Game *laden_car(void) {
    char text[8192] = {0}, objects[2 * sizeof text];
    FILE *car = fopen(SOURCE_ROOT "/configs/players/skid_car.json", "r");
    cr_assert(car && fread(text, 1, sizeof text - 1, car));
    fclose(car);
    *strrchr(text, ']') = 0;
    snprintf(objects, sizeof objects,
             "%s, " FLOOR
             ", " LOOSE("Crate", "'size': [1.5, 1.5, 1.5], 'position': [0, 2.75, 2.8], 'friction': 2") ", " LOOSE(
                 "Bollard", "'size': [1, 3, 1], 'position': [0, 1.5, -100]"),
             strchr(text, '[') + 1);
    return game_create("", objects, NULL, 1);
}

Test(riding, a_crate_on_the_stock_car_corrects_nothing) {
    Game *game = laden_car();
    Contestant *player = join_predicting(game, vec3(0, 6, 0), 90);
    double before = corrections_of(player);
    tumble_set_input(player->client, &(TumbleInput){sizeof(TumbleInput), .throttle = 0.6f});
    game_run(game, 180);
    cr_assert(tumble_is_predicted(player->client, id_named(game, "Crate")));
    cr_assert_lt(true_pose(game, id_named(game, "Crate")).position.z, -40);
    cr_assert_leq(corrections_of(player) - before, 3, "%g", corrections_of(player) - before);
    game_destroy(game);
}

Test(riding, a_car_that_hits_a_small_thing_is_not_seen_to_crash) {
    Game *game = laden_car();
    Contestant *player = join_predicting(game, vec3(0, 6, 0), 90);
    tumble_set_input(player->client, &(TumbleInput){sizeof(TumbleInput), .throttle = 1});
    game_run(game, 300);
    cr_assert_lt(true_pose(game, id_named(game, "Bollard")).position.z, -110);
    cr_assert_lt(tumble_stat(player->client, TUMBLE_STAT_LARGEST_CORRECTION), 0.3, "%g",
                 tumble_stat(player->client, TUMBLE_STAT_LARGEST_CORRECTION));
    game_destroy(game);
}

Test(riding, a_driven_boat_is_predicted_like_a_car) {
    if (!CLIENT_LUA) cr_skip_test("its engine is a shared module");
    Game *game = game_open(SOURCE_ROOT "/configs/players/boat.json", 1);
    Contestant *player = join_predicting(game, vec3(0, 6, 0), 90);
    double before = corrections_of(player);
    for (int turn = 0; turn < 6; turn++) {
        tumble_set_input(player->client,
                         &(TumbleInput){sizeof(TumbleInput), .throttle = 1, .steer = (float)(turn % 3 - 1)});
        game_run(game, 60);
    }
    cr_assert_gt(vec3_length(true_pose(game, id_named(game, "Hull")).position), 60);
    cr_assert_leq(corrections_of(player) - before, 3, "%g", corrections_of(player) - before);
    game_destroy(game);
}

Test(riding, a_held_part_is_drawn_in_its_place_and_corrects_nothing) {
    Game *game = game_create("",
                             FLOOR ", " LOOSE("Shield", "'size': [3, 3, 0.5], 'position': [0, 2, 50]") ", " ON_SPAWN(
                                 "local s = workspace:find(`Shield`) s.cframe = c.cframe * CFrame.new(0, 0, -1.5) "
                                 "s:add(`WeldConstraint`, {part0 = c, part1 = s})"),
                             NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 3, 0), 30);
    for (int tick = 0; tick < 300; tick++) {
        steer(player, tick / 70 % 2 ? -1 : 1, 0.5f, tick % 50 ? 0 : TUMBLE_JUMP);
        game_run(game, 1);
        Pose own = drawn_pose(player, tumble_character(player->client));
        expect_vec3(pose_unapply(own, drawn_pose(player, id_named(game, "Shield")).position), vec3(0, 0, -1.5f), 1e-3);
    }
    cr_assert_eq(corrections_of(player), 0);
    game_destroy(game);
}

Test(riding, a_swing_on_a_rope_is_predicted) {
    Game *game =
        game_create("",
                    "{'class': 'Part', 'name': 'Hook', 'position': [0, 30, 0]}, " ON_SPAWN(
                        "workspace:add(`RopeConstraint`, {part0 = c, part1 = workspace:find(`Hook`), length = 20})"),
                    NULL, 1);
    Contestant *player = join_predicting(game, vec3(12, 14, 0), 60);
    player->client->play.prediction->corrections.largest = 0;
    for (int tick = 0; tick < 240; tick++) {
        steer(player, 0, tick / 60 % 2 ? 0.3f : -0.3f, 0);
        game_run(game, 1);
        expect_near(vec3_distance(drawn_position(player), vec3(0, 30, 0)), 20, 0.1);
    }
    cr_assert_lt(tumble_stat(player->client, TUMBLE_STAT_LARGEST_CORRECTION), 0.01);
    game_destroy(game);
}

Test(riding, a_fast_wall_is_predicted_to_push) {
    Game *game = game_create(
        "",
        FLOOR ", {'class': 'Part', 'name': 'Wall', 'size': [0.5, 8, 20], 'position': [-460, 4, 0]}, " SCRIPT(
            "local w = workspace:find(`Wall`) game.stepped:connect(function() w.position = w.position + V(1.5, 0, 0) "
            "end)"),
        NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 3, 0), 240);
    cr_assert_gt(character_of(player)->state.position.x, 50);
    cr_assert_gt(drawn_position(player).x, character_of(player)->state.position.x);
    game_destroy(game);
}

Test(riding, the_radius_and_the_mode_say_what_is_predicted) {
    static const struct {
        const char *workspace, *statement;
        bool near, far;
    } cases[] = {{"", "", true, false},
                 {"'predictionRadius': 0", "", false, false},
                 {"'predictionRadius': 60", "", true, true},
                 {"", "near:setPredictionMode(`off`) far:setPredictionMode(`on`)", false, true},
                 {"", "near:setNetworkOwner(p) near:setPredictionMode(`off`)", false, false},
                 {"", "near.density = 100", false, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char objects[1024];
        snprintf(
            objects, sizeof objects,
            FLOOR
            ", " LOOSE("Near", "'position': [5, 0.5, 0]") ", " LOOSE("Far", "'position': [50, 0.5, 0]") ", " ON_SPAWN(
                "local near, far = workspace:find(`Near`), workspace:find(`Far`) %s"),
            cases[i].statement);
        Game *game = game_create(cases[i].workspace, objects, NULL, 1);
        Contestant *player = join_predicting(game, vec3(0, 3, 0), 120);
        cr_assert_eq(tumble_is_predicted(player->client, id_named(game, "Near")), cases[i].near, "case %zu", i);
        cr_assert_eq(tumble_is_predicted(player->client, id_named(game, "Far")), cases[i].far, "case %zu", i);
        cr_assert_eq(corrections_of(player), 0);
        game_destroy(game);
    }
}

Test(riding, walking_among_and_over_sleeping_crates_corrects_next_to_nothing) {
    Game *game =
        game_create("",
                    FLOOR ", " SCRIPT("for i = 1, 12 do workspace:add(`Part`, {anchored = false, size = V(4, 1, 4), "
                                      "position = V(6 * i, 0.5, i % 3 * 2 - 2), rotation = V(0, 20 * i, 0)}) end"),
                    NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 3, 0), 60);
    steer(player, 1, 0, 0);
    game_run(game, 300);
    cr_assert_gt(character_of(player)->state.position.x, 70);
    cr_assert_lt(tumble_stat(player->client, TUMBLE_STAT_LARGEST_CORRECTION), 0.05, "%g of %g",
                 tumble_stat(player->client, TUMBLE_STAT_LARGEST_CORRECTION), corrections_of(player));
    game_destroy(game);
}

Test(riding, a_hat_streams_in_and_out_with_its_wearer) {
    Game *game = game_create(
        "'streamingRadius': 40",
        FLOOR ", {'class': 'Character', 'name': 'G', 'position': [-150, 2.5, 9]}, " LOOSE(
            "Hat",
            "'size': [1, 1, 1], 'position': [-150, 5.5, 9]") ", {'class': 'WeldConstraint', 'part0': 'G', 'part1': "
                                                             "'Hat'}, " SCRIPT("workspace:find(`G`):move(V(1, 0, 0))"),
        NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 3, 0), 1);
    TumbleId hat = id_named(game, "Hat");
    cr_assert_not(tumble_pose(player->client, hat, &(TumblePose){0}));
    game_run(game, 420);
    expect_vec3(vec3_sub(drawn_pose(player, hat).position, drawn_pose(player, id_named(game, "G")).position),
                vec3(0, 3, 0), 1e-3);
    game_run(game, 500);
    cr_assert_not(tumble_pose(player->client, hat, &(TumblePose){0}));
    game_destroy(game);
}

static void note_blast(void *context, const TumbleEvent *event) {
    Contestant *player = context;
    TumbleValue radius;
    if (event->kind == TUMBLE_EVENT_ADDED && tumble_is_a(player->client, event->instance, "Explosion") &&
        tumble_property(player->client, event->instance, "blastRadius", &radius) && radius.number == 30)
        strcpy(player->game->printed, "seen");
}

Test(riding, a_client_is_shown_a_blast) {
    Game *game = game_create(
        "", FLOOR ", " ON_SPAWN("task.wait(3) workspace:add(`Explosion`, {position = V(90, 0, 0), blastRadius = 30})"),
        NULL, 1);
    Contestant *player = join_predicting(game, vec3(0, 3, 0), 1);
    player->listener = (Listener){note_blast, player};
    game_run(game, 120);
    cr_assert_str_eq(game->printed, "seen");
    cr_assert_not(tumble_find(player->client, tumble_workspace(player->client), "Explosion"));
    game_destroy(game);
}
