/* Shared modules at both ends, over a bad link. A client without Lua must reach the same ends, later. */
#include "tests/players/match.h"

#include <string.h>

#define EXAMPLE(name) SOURCE_ROOT "/configs/shared/" name ".json"
#define SHARED(source) "{'class': 'ModuleScript', 'name': 'Logic', 'shared': true, 'source': '" source "'}"

static Contestant *join_predicting(Match *match, Vec3 position) {
    Contestant *player = match_join(match, BAD_LINK, position);
    tumble_predict(player->client);
    match_run(match, 60);
    return player;
}

/* Until the client has made one input with it. */
static void press(Contestant *player, const char *action) {
    uint64_t before = player->client->play.newest;
    tumble_set_action(player->client, action, 1);
    while (player->client->play.newest == before) match_run(player->match, 1);
    tumble_set_action(player->client, action, 0);
}

static void look_east(Contestant *player) {
    tumble_set_input(player->client, &(TumbleInput){sizeof(TumbleInput), .look = {1, 0, 0}});
}

static int64_t attribute(const Contestant *player, TumbleId id, const char *name) {
    TumbleValue value;
    return tumble_attribute(player->client, id, name, &value) ? (int64_t)value.number : -1;
}

static uint32_t find_all(const Contestant *player, const char *name, TumbleId *last) {
    uint32_t count = 0;
    for (TumbleId id = 0; (id = tumble_next(player->client, id));)
        if (strcmp(tumble_name(player->client, id), name) == 0) count++, *last = id;
    return count;
}

static void expect_no_error(const Contestant *player) {
    cr_assert_null(tumble_script_error(player->client), "%s", tumble_script_error(player->client));
}

Test(shared, a_dash_starts_at_once_and_is_never_corrected) {
    Match *match = match_open(EXAMPLE("dash"), 1);
    Contestant *player = join_predicting(match, vec3(0, 3, 0));
    press(player, "dash");
    match_run(match, 2);
    expect_no_error(player);
    expect_near(character_of(player)->state.position.z, 0, 1e-3);
    cr_assert_eq(drawn_position(player).z < -1.5f, CLIENT_LUA);
    cr_assert_eq(attribute(player, tumble_character(player->client), "dashedAt") > 0, CLIENT_LUA);
    tumble_set_action(player->client, "dash", 1);
    match_run(match, 290); /* held, it repeats once a second */
    tumble_set_action(player->client, "dash", 0);
    match_run(match, 90);
    cr_assert_lt(character_of(player)->state.position.z, -5 * 10);
    expect_vec3(drawn_position(player), character_of(player)->state.position, 1e-3);
    cr_assert_eq(tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS) == 0, CLIENT_LUA);
    match_destroy(match);
}

static void note_merge(void *merged, const TumbleEvent *event) {
    if (event->kind == TUMBLE_EVENT_MERGED) *(TumbleEvent *)merged = *event;
}

Test(shared, a_thrown_ball_appears_at_once_and_merges_with_the_servers) {
    Match *match = match_open(EXAMPLE("throw"), 2);
    Contestant *player = join_predicting(match, vec3(0, 3, 0));
    TumbleEvent merged = {0};
    player->listener = (Listener){note_merge, &merged};
    look_east(player);
    char name[32];
    snprintf(name, sizeof name, "Ball%lld", (long long)player->client->play.own.user_id);
    for (int throws = 0; throws < 8; throws++) {
        TumbleId first = 0, ball = 0;
        press(player, "throw");
        expect_no_error(player);
        cr_assert_eq(find_all(player, name, &first), CLIENT_LUA);
        while (!find_all(player, name, &ball)) match_run(match, 1);
        cr_assert_eq(tumble_parent(player->client, ball), tumble_workspace(player->client));
        for (int tick = 0; tick < 40; tick++) {
            Vec3 before = drawn_pose(player, ball).position;
            match_run(match, 1);
            cr_assert_eq(find_all(player, name, &ball), 1);
            if (CLIENT_LUA)
                expect_near(drawn_pose(player, ball).position.x - before.x, 1,
                            0.35); /* 70 studs a second, less a bounce */
        }
        cr_assert(ball == id_named(match, name) && tumble_is_predicted(player->client, ball));
        if (CLIENT_LUA) cr_assert(merged.instance == first && merged.other == ball);
        match_run(match, 250);
        cr_assert_eq(find_all(player, name, &ball), 0);
    }
    match_destroy(match);
}

Test(shared, a_ball_does_not_merge_with_one_thrown_beside_it, .disabled = !CLIENT_LUA) {
    Match *match = match_open(EXAMPLE("throw"), 7);
    Contestant *player = join_predicting(match, vec3(0, 3, 0)), *other = join_predicting(match, vec3(0, 3, 4));
    TumbleEvent merged = {0};
    player->listener = (Listener){note_merge, &merged};
    look_east(player);
    press(other, "throw");
    match_run(match, 4);
    press(player, "throw");
    match_run(match, 40);
    cr_assert(merged.other && tumble_is_predicted(player->client, merged.other));
    match_destroy(match);
}

Test(shared, a_kick_moves_the_football_at_once_and_scores_one_goal_for_all) {
    Match *match = match_open(EXAMPLE("football"), 3);
    Contestant *player = join_predicting(match, vec3(-4, 3, 0)), *other = join_predicting(match, vec3(0, 3, 30));
    TumbleId ball = id_named(match, "Ball"), pitch = id_named(match, "Pitch");
    look_east(player);
    press(player, "kick");
    match_run(match, 2);
    expect_near(true_pose(match, ball).position.x, 0, 1e-3);
    cr_assert_eq(drawn_pose(player, ball).position.x > 2, CLIENT_LUA);
    for (int tick = 0; tick < 300; tick++) {
        match_run(match, 1);
        cr_assert_leq(attribute(player, pitch, "west"), 1);
    }
    for (const Contestant *each = player; each <= other; each++) {
        expect_no_error(each);
        cr_assert(attribute(each, pitch, "west") == 1 && attribute(each, pitch, "east") == 0);
        expect_vec3(drawn_pose(each, ball).position, vec3(0, 1.5f, 0), 0.05);
    }
    match_destroy(match);
}

Test(shared, only_shared_source_reaches_clients) {
    Match *match = match_create(
        "",
        FLOOR
        ", " SHARED("return `open`") ", {'class': 'ModuleScript', 'name': 'Private', 'source': 'return `secret`'}, "
                                     "{'class': 'Script', 'name': 'Main', 'shared': true, 'source': '"
                                     "print(pcall(game.bindToSimulation, game, print) or "
                                     "require(workspace:find(`Private`))) task.wait(4) "
                                     "local logic = workspace:find(`Logic`) logic.shared = false logic.source = "
                                     "`return 1 -- secret`'}",
        NULL, 4);
    Contestant *player = join_predicting(match, vec3(0, 3, 0));
    TumbleId id = 0;
    TumbleValue source;
    cr_assert_str_eq(match->printed, "secret\n");
    cr_assert(!find_all(player, "Private", &id) && !find_all(player, "Main", &id) && find_all(player, "Logic", &id));
    tumble_property(player->client, id, "source", &source);
    cr_assert_str_eq(source.text, "return 'open'");
    for (int tick = 0; tick < 90; tick++) {
        match_run(match, 1);
        if (tumble_property(player->client, id, "source", &source)) cr_assert_null(strstr(source.text, "secret"));
    }
    cr_assert_not(find_all(player, "Logic", &id));
    match_destroy(match);
}

Test(shared, what_the_server_did_not_do_is_undone, .disabled = !CLIENT_LUA) {
    Match *match = match_create(
        "",
        FLOOR ", " SHARED(
            "game:bindToSimulation(function() local player, floor = Players:getPlayers()[1], workspace:find(`Floor`) "
            "floor:setAttribute(`ticks`, (floor:getAttribute(`ticks`) or 0) + 1) "
            "if game.isServer or player:getAction(`cheat`) == 0 then return end "
            "workspace:setAttribute(`gold`, 5) player.character.walkSpeed = 100 floor.anchored = false floor:destroy() "
            "for _ = 1, 70 do workspace:add(`Part`, {name = `Loot`, position = Vector3.new(0, 50, 0)}) end end)"),
        NULL, 5);
    Contestant *player = join_predicting(match, vec3(0, 3, 0));
    TumbleId loot, workspace = tumble_workspace(player->client);
    press(player, "cheat");
    cr_assert_eq(attribute(player, workspace, "gold"), 5);
    cr_assert_eq(find_all(player, "Loot", &loot), 64);
    match_run(match, 60);
    cr_assert(attribute(player, workspace, "gold") == -1 && !find_all(player, "Loot", &loot));
    double corrections = tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS);
    steer(player, 1, 0, 0);
    for (int tick = 0; tick < 120; tick++) {
        match_run(match, 1);
        const Play *play = &player->client->play; /* however often a tick is replayed, it counts once */
        cr_assert_eq(attribute(player, id_named(match, "Floor"), "ticks"),
                     (int64_t)(play->own.tick + play->newest - play->own.used));
    }
    cr_assert_eq(tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS), corrections);
    match_destroy(match);
}

Test(shared, a_runaway_in_the_client_is_stopped_and_new_source_starts_afresh, .disabled = !CLIENT_LUA) {
    Match *match = match_create("",
                                FLOOR ", " SHARED("game:bindToSimulation(function() while not game.isServer do end "
                                                  "end)") ", {'class': 'Script', 'source': 'task.wait(4) "
                                                          "workspace:find(`Logic`).source = "
                                                          "`game:bindToSimulation(function() "
                                                          "workspace:setAttribute([[end]], game.isServer and 1 or 2) "
                                                          "end)`'}",
                                NULL, 6);
    Contestant *player = join_predicting(match, vec3(0, 3, 0));
    cr_assert_not_null(tumble_script_error(player->client));
    cr_assert(tumble_is_predicted(player->client, tumble_character(player->client)));
    match_run(match, 90);
    cr_assert_eq(attribute(player, tumble_workspace(player->client), "end"), 2);
    cr_assert_eq(world_get_attribute(sim_world(match->sim)->workspace, "end").integer, 1);
    match_destroy(match);
}

Test(shared, new_source_restarts_the_modules_that_required_it_at_both_ends, .disabled = !CLIENT_LUA) {
    Match *match = match_create("",
                                FLOOR ", " SHARED("local tuning = require(workspace:find(`Tuning`)) "
                                                  "game:bindToSimulation(function() "
                                                  "workspace:setAttribute(game.isServer and `served` or `foreseen`, "
                                                  "tuning) end)") ", {'class': 'ModuleScript', 'name': 'Tuning', "
                                                                  "'shared': true, 'source': 'return 1'}, "
                                                                  "{'class': 'Script', 'source': 'task.wait(4) "
                                                                  "workspace:find(`Tuning`).source = `return 2`'}",
                                NULL, 8);
    Contestant *player = join_predicting(match, vec3(0, 3, 0));
    TumbleId workspace = tumble_workspace(player->client);
    cr_assert_eq(attribute(player, workspace, "foreseen"), 1);
    match_run(match, 120);
    cr_assert_eq(attribute(player, workspace, "foreseen"), 2);
    cr_assert_eq(attribute(player, workspace, "served"), 2);
    expect_no_error(player);
    match_destroy(match);
}

Test(shared, using_what_only_the_server_has_names_the_guard, .disabled = !CLIENT_LUA) {
    const char *worlds[] = {FLOOR ", " SHARED("return game.stepped"), FLOOR ", " SHARED("return Players.playerAdded")};
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        Match *match = match_create("", worlds[i], NULL, 9);
        const char *error = tumble_script_error(join_predicting(match, vec3(0, 3, 0))->client);
        cr_assert(error && strstr(error, "game.isServer"));
        match_destroy(match);
    }
}

Test(shared, a_clone_of_a_loose_model_flies_at_once_and_in_one_piece, .disabled = !CLIENT_LUA) {
    Match *match = match_create(
        "",
        FLOOR ", " SHARED("game:bindToSimulation(function() local player = Players:getPlayers()[1] "
                          "if not player or player:getAction(`make`) == 0 then return end "
                          "local copy = workspace:find(`Pair`):clone() copy.name = `Copy` copy.parent = workspace "
                          "copy:pivotTo(Vector3.new(0, 200, 0)) copy:find(`A`).velocity = Vector3.new(60, 0, 0) "
                          "end)") ", {'class': 'Model', 'name': 'Pair', 'children': ["
                                  "{'class': 'Part', 'name': 'A', 'anchored': false, 'position': [-2, 0.5, 20]}, "
                                  "{'class': 'Part', 'name': 'B', 'anchored': false, 'position': [2, 0.5, 20]}, "
                                  "{'class': 'WeldConstraint', 'part0': 'A', 'part1': 'B'}]}",
        NULL, 10);
    Contestant *player = join_predicting(match, vec3(0, 3, 0));
    press(player, "make");
    match_run(match, 3);
    expect_no_error(player);
    TumbleId copy = tumble_find(player->client, tumble_workspace(player->client), "Copy");
    float a = drawn_pose(player, tumble_find(player->client, copy, "A")).position.x;
    cr_assert_gt(a, -2 + 1.5f); /* a stud in each tick */
    expect_near(drawn_pose(player, tumble_find(player->client, copy, "B")).position.x - a, 4, 0.01);
    match_destroy(match);
}
