/* Shared modules at both ends, over a bad link. A client without Lua must reach the same ends, later. */
#include "tests/players/game.h"

#include <string.h>

#define EXAMPLE(name) SOURCE_ROOT "/configs/shared/" name ".json"
#define SHARED(source) "{'class': 'ModuleScript', 'name': 'Logic', 'shared': true, 'source': '" source "'}"

static Contestant *join_predicting(Game *game, Vec3 position) {
    Contestant *player = game_join(game, BAD_LINK, position);
    tumble_predict(player->client);
    game_run(game, 60);
    return player;
}

/* Until the client has made one input with it. */
static void press(Contestant *player, const char *action) {
    uint64_t before = player->client->play.newest;
    tumble_set_action(player->client, action, 1);
    while (player->client->play.newest == before) game_run(player->game, 1);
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
    Game *game = game_open(EXAMPLE("dash"), 1);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    press(player, "dash");
    game_run(game, 2);
    expect_no_error(player);
    expect_near(character_of(player)->state.position.z, 0, 1e-3);
    cr_assert_eq(drawn_position(player).z < -1.5f, CLIENT_LUA);
    cr_assert_eq(attribute(player, tumble_character(player->client), "dashedAt") > 0, CLIENT_LUA);
    tumble_set_action(player->client, "dash", 1);
    game_run(game, 290); /* held, it repeats once a second */
    tumble_set_action(player->client, "dash", 0);
    game_run(game, 90);
    cr_assert_lt(character_of(player)->state.position.z, -5 * 10);
    expect_vec3(drawn_position(player), character_of(player)->state.position, 1e-3);
    cr_assert_eq(tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS) == 0, CLIENT_LUA);
    game_destroy(game);
}

static void note_merge(void *merged, const TumbleEvent *event) {
    if (event->kind == TUMBLE_EVENT_MERGED) *(TumbleEvent *)merged = *event;
}

Test(shared, a_thrown_ball_appears_at_once_and_merges_with_the_servers) {
    Game *game = game_open(EXAMPLE("throw"), 2);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    TumbleEvent merged = {0};
    player->listener = (Listener){note_merge, &merged};
    look_east(player);
    const char *name = "Ball";
    for (int throws = 0; throws < 8; throws++) {
        TumbleId first = 0, ball = 0;
        press(player, "throw");
        expect_no_error(player);
        cr_assert_eq(find_all(player, name, &first), CLIENT_LUA);
        while (!find_all(player, name, &ball)) game_run(game, 1);
        cr_assert_eq(tumble_parent(player->client, ball), tumble_workspace(player->client));
        for (int tick = 0; tick < 40; tick++) {
            Vec3 before = drawn_pose(player, ball).position;
            game_run(game, 1);
            cr_assert_eq(find_all(player, name, &ball), 1);
            if (CLIENT_LUA)
                expect_near(drawn_pose(player, ball).position.x - before.x, 1,
                            0.35); /* 70 studs a second, less a bounce */
        }
        cr_assert(ball == id_named(game, name) && tumble_is_predicted(player->client, ball));
        if (CLIENT_LUA) cr_assert(merged.instance == first && merged.other == ball);
        game_run(game, 250);
        cr_assert_eq(find_all(player, name, &ball), 0);
    }
    game_destroy(game);
}

Test(shared, a_ball_does_not_merge_with_one_thrown_beside_it, .disabled = !CLIENT_LUA) {
    Game *game = game_open(EXAMPLE("throw"), 7);
    Contestant *player = join_predicting(game, vec3(0, 3, 0)), *other = join_predicting(game, vec3(0, 3, 4));
    TumbleEvent merged = {0};
    player->listener = (Listener){note_merge, &merged};
    look_east(player);
    press(other, "throw");
    game_run(game, 4);
    press(player, "throw");
    game_run(game, 40);
    cr_assert(merged.other && tumble_is_predicted(player->client, merged.other));
    game_destroy(game);
}

typedef struct Merges {
    const Contestant *player;
    struct {
        TumbleId id;
        int64_t mark;
    } predicted[64];
    uint32_t predicted_count, count;
} Merges;

/* The attribute `mark` tells every instance from all others, so the two of a merge must agree on it. */
static void check_merge(void *context, const TumbleEvent *event) {
    Merges *merges = context;
    if (event->kind == TUMBLE_EVENT_ADDED && replica_is_provisional(instance_id_unpack(event->instance))) {
        cr_assert_lt(merges->predicted_count, COUNT_OF(merges->predicted));
        merges->predicted[merges->predicted_count].id = event->instance;
        merges->predicted[merges->predicted_count++].mark = attribute(merges->player, event->instance, "mark");
    }
    for (uint32_t i = 0; event->kind == TUMBLE_EVENT_MERGED && i < merges->predicted_count; i++) {
        if (merges->predicted[i].id != event->instance) continue;
        cr_assert_eq(attribute(merges->player, event->other, "mark"), merges->predicted[i].mark);
        merges->count++;
    }
}

/* Two neighbours press "go" in the same tick. `body` runs in each tick, and `ball(user, n)` makes one at a fixed spot.
 */
static void expect_merges(const char *body, uint32_t first_count, uint32_t second_count) {
    char objects[2048];
    snprintf(objects, sizeof objects,
             FLOOR ", " SHARED("local function ball(user, n, parent) return (parent or workspace):add(`Part`, "
                               "{name = `Ball`, anchored = false, position = Vector3.new(9, 50, 0), "
                               "attributes = {mark = 100 * user + n}}) end "
                               "local function goes(p) return p:getAction(`go`) ~= 0 end "
                               "game:bindToSimulation(function() %s end)"),
             body);
    Game *game = game_create("", objects, NULL, 11);
    Merges merges[2] = {0};
    for (int i = 0; i < 2; i++) game_join(game, (LinkFaults){.latency = 0.075}, vec3(0, 3, 4 * (float)i));
    for (int i = 0; i < 2; i++) {
        tumble_predict(game->players[i].client);
        merges[i].player = &game->players[i];
        game->players[i].listener = (Listener){check_merge, &merges[i]};
    }
    game_run(game, 200);
    for (int i = 0; i < 2; i++) game->players[i].client->play.phase = 0.5; /* so that each frame makes one input */
    /* A client's newest input is used in tick `own.tick + newest - own.used`. */
    for (uint64_t tick = 530; sim_world(game->server.sim)->tick < 580; game_run(game, 1)) {
        for (int i = 0; i < 2; i++) {
            const Play *play = &game->players[i].client->play;
            tumble_set_action(game->players[i].client, "go", play->own.tick + play->newest - play->own.used == tick);
        }
    }
    for (int i = 0; i < 2; i++) expect_no_error(&game->players[i]);
    cr_assert(merges[0].count == first_count && merges[1].count == second_count, "%u and %u merged of: %s",
              merges[0].count, merges[1].count, body);
    game_destroy(game);
}

#define EACH_WHO_GOES(body) "for _, p in ipairs(Players:getPlayers()) do if goes(p) then " body " end end "

Test(shared, what_neighbours_make_in_one_tick_merges_with_each_ones_own, .disabled = !CLIENT_LUA) {
    expect_merges(EACH_WHO_GOES("ball(p.userId, 0) workspace:setAttribute(`at`, workspace:getAttribute(`at`) or "
                                "game.tick) assert(not game.isServer or workspace:getAttribute(`at`) == game.tick)"),
                  1, 1);
    expect_merges(EACH_WHO_GOES("for n = 1, 5 do ball(p.userId, n) end"), 5, 5);
    expect_merges(EACH_WHO_GOES("local m = workspace:add(`Model`, {attributes = {mark = p.userId}}) "
                                "ball(p.userId, 1, m) ball(p.userId, 2, m)"),
                  3, 3);
    expect_merges(EACH_WHO_GOES("local target = Players:getPlayers()[1] ball(p.userId, 0):setNetworkOwner(target)"), 1,
                  1);
    expect_merges(EACH_WHO_GOES("if game.isServer then workspace:add(`Part`, {name = `Flash`}) end ball(p.userId, 0)"),
                  1, 1);
}

Test(shared, the_maker_is_also_found_from_a_character_or_a_network_owner, .disabled = !CLIENT_LUA) {
#define QUEUE "local queue = {} " EACH_WHO_GOES("table.insert(queue, {id = p.userId, player = p})")
    expect_merges(QUEUE "for _, q in ipairs(queue) do local c = q.player.character ball(q.id, 0) end", 1, 1);
    expect_merges(QUEUE "for _, q in ipairs(queue) do ball(q.id, 0):setNetworkOwner(q.player) end", 1, 1);
    expect_merges(QUEUE "for _, q in ipairs(queue) do ball(q.id, 0) end", 0, 0); /* nothing says whose they are */
}

Test(shared, what_the_server_refused_does_not_merge_with_a_neighbours, .disabled = !CLIENT_LUA) {
    expect_merges(EACH_WHO_GOES("if not game.isServer or p.userId == 2 then ball(p.userId, 0) end"), 0, 1);
}

Test(shared, what_is_made_for_nobody_merges_in_every_client, .disabled = !CLIENT_LUA) {
    expect_merges(EACH_WHO_GOES("ball(p.userId, 0)") "if game.tick == 530 then ball(0, 1) ball(0, 2) end", 3, 3);
}

Test(shared, a_module_sees_nothing_of_what_the_game_made_or_changed, .disabled = !CLIENT_LUA) {
    Game *game = game_create(
        "",
        FLOOR ", {'class': 'Part', 'name': 'Sign', 'size': [2, 2, 2], 'position': [20, 2, 0], 'children': ["
              "{'class': 'Part', 'name': 'Post', 'size': [2, 2, 2], 'position': [20, 2, 30]}]}, "
              "{'class': 'Script', 'source': 'workspace:find(`Sign`):setOwner(Players.playerAdded:wait())'}, " SHARED(
                  "game:bindToSimulation(function() local parts = 0 "
                  "for _, each in ipairs(workspace:getDescendants()) do "
                  "if each:isA(`Part`) then parts = parts + 1 end end "
                  "local hit = workspace:raycast(Vector3.new(5, 2, 0), Vector3.new(100, 0, 0)) "
                  "if game.isServer then return end workspace:setAttribute(`parts`, parts) "
                  "workspace:setAttribute(`near`, #workspace:getPartsInRadius(Vector3.new(20, 12, 0), 10)) "
                  "workspace:setAttribute(`distance`, hit.distance + 0.5) end)"),
        NULL, 12);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    TumbleClient *client = player->client;
    TumbleId workspace = tumble_workspace(client), sign = id_named(game, "Sign"), preview = tumble_add_part(client);
    cr_assert(tumble_set_property(client, sign, "size", &(TumbleValue){TUMBLE_VECTOR, .floats = {6, 6, 6}}));
    cr_assert(tumble_set_pose(client, preview, &(TumblePose){{20, 12, 0}, {0, 0, 0, 1}}));
    for (int tick = 0; tick < 20; tick++) {
        TumbleHit hit = {sizeof hit};
        tumble_raycast(client, (float[]){5, 2, 0}, (float[]){100, 0, 0}, &hit);
        cr_assert(hit.instance == sign && fabsf(hit.distance - 12) < 1e-3f);
        tumble_raycast(client, (float[]){5, 2, 30}, (float[]){100, 0, 0}, &hit);
        cr_assert_eq(hit.instance, id_named(game, "Sign/Post"));
        game_run(game, 1);
        expect_no_error(player);
        cr_assert_eq(attribute(player, workspace, "parts"), 3);
        cr_assert_eq(attribute(player, workspace, "near"), 1);
        cr_assert_eq(attribute(player, workspace, "distance"), 14);
    }
    game_destroy(game);
}

Test(shared, a_kick_moves_the_football_at_once_and_scores_one_goal_for_all) {
    Game *game = game_open(EXAMPLE("football"), 3);
    Contestant *player = join_predicting(game, vec3(-4, 3, 0)), *other = join_predicting(game, vec3(0, 3, 30));
    TumbleId ball = id_named(game, "Ball"), pitch = id_named(game, "Pitch");
    look_east(player);
    press(player, "kick");
    game_run(game, 2);
    expect_near(true_pose(game, ball).position.x, 0, 1e-3);
    cr_assert_eq(drawn_pose(player, ball).position.x > 2, CLIENT_LUA);
    for (int tick = 0; tick < 300; tick++) {
        game_run(game, 1);
        cr_assert_leq(attribute(player, pitch, "west"), 1);
    }
    for (const Contestant *each = player; each <= other; each++) {
        expect_no_error(each);
        cr_assert(attribute(each, pitch, "west") == 1 && attribute(each, pitch, "east") == 0);
        expect_vec3(drawn_pose(each, ball).position, vec3(0, 1.5f, 0), 0.05);
    }
    game_destroy(game);
}

Test(shared, only_shared_source_reaches_clients) {
    Game *game = game_create(
        "",
        FLOOR
        ", " SHARED("return `open`") ", {'class': 'ModuleScript', 'name': 'Private', 'source': 'return `secret`'}, "
                                     "{'class': 'Script', 'name': 'Main', 'shared': true, 'source': '"
                                     "print(pcall(game.bindToSimulation, game, print) or "
                                     "require(workspace:find(`Private`))) task.wait(4) "
                                     "local logic = workspace:find(`Logic`) logic.shared = false logic.source = "
                                     "`return 1 -- secret`'}",
        NULL, 4);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    TumbleId id = 0;
    TumbleValue source;
    cr_assert_str_eq(game->printed, "secret\n");
    cr_assert(!find_all(player, "Private", &id) && !find_all(player, "Main", &id) && find_all(player, "Logic", &id));
    tumble_property(player->client, id, "source", &source);
    cr_assert_str_eq(source.text, "return 'open'");
    for (int tick = 0; tick < 90; tick++) {
        game_run(game, 1);
        if (tumble_property(player->client, id, "source", &source)) cr_assert_null(strstr(source.text, "secret"));
    }
    cr_assert_not(find_all(player, "Logic", &id));
    game_destroy(game);
}

Test(shared, what_the_server_did_not_do_is_undone, .disabled = !CLIENT_LUA) {
    Game *game = game_create(
        "",
        FLOOR ", " SHARED(
            "game:bindToSimulation(function() local player, floor = Players:getPlayers()[1], workspace:find(`Floor`) "
            "floor:setAttribute(`ticks`, (floor:getAttribute(`ticks`) or 0) + 1) "
            "if game.isServer or player:getAction(`cheat`) == 0 then return end "
            "workspace:setAttribute(`gold`, 5) player.character.walkSpeed = 100 floor.anchored = false floor:destroy() "
            "for _ = 1, 70 do workspace:add(`Part`, {name = `Loot`, position = Vector3.new(0, 50, 0)}) end end)"),
        NULL, 5);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    TumbleId loot, workspace = tumble_workspace(player->client);
    press(player, "cheat");
    cr_assert_eq(attribute(player, workspace, "gold"), 5);
    cr_assert_eq(find_all(player, "Loot", &loot), 64);
    game_run(game, 60);
    cr_assert(attribute(player, workspace, "gold") == -1 && !find_all(player, "Loot", &loot));
    double corrections = tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS);
    steer(player, 1, 0, 0);
    for (int tick = 0; tick < 120; tick++) {
        game_run(game, 1);
        const Play *play = &player->client->play; /* however often a tick is replayed, it counts once */
        cr_assert_eq(attribute(player, id_named(game, "Floor"), "ticks"),
                     (int64_t)(play->own.tick + play->newest - play->own.used));
    }
    cr_assert_eq(tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS), corrections);
    game_destroy(game);
}

Test(shared, a_runaway_in_the_client_is_stopped_and_new_source_starts_afresh, .disabled = !CLIENT_LUA) {
    Game *game = game_create("",
                             FLOOR ", " SHARED("game:bindToSimulation(function() while not game.isServer do end "
                                               "end)") ", {'class': 'Script', 'source': 'task.wait(4) "
                                                       "workspace:find(`Logic`).source = "
                                                       "`game:bindToSimulation(function() "
                                                       "workspace:setAttribute([[end]], game.isServer and 1 or 2) "
                                                       "end)`'}",
                             NULL, 6);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    cr_assert_not_null(tumble_script_error(player->client));
    cr_assert(tumble_is_predicted(player->client, tumble_character(player->client)));
    game_run(game, 90);
    cr_assert_eq(attribute(player, tumble_workspace(player->client), "end"), 2);
    cr_assert_eq(world_get_attribute(sim_world(game->server.sim)->workspace, "end").integer, 1);
    game_destroy(game);
}

Test(shared, new_source_restarts_the_modules_that_required_it_at_both_ends, .disabled = !CLIENT_LUA) {
    Game *game = game_create("",
                             FLOOR ", " SHARED("local tuning = require(workspace:find(`Tuning`)) "
                                               "game:bindToSimulation(function() "
                                               "workspace:setAttribute(game.isServer and `served` or `foreseen`, "
                                               "tuning) end)") ", {'class': 'ModuleScript', 'name': 'Tuning', "
                                                               "'shared': true, 'source': 'return 1'}, "
                                                               "{'class': 'Script', 'source': 'task.wait(4) "
                                                               "workspace:find(`Tuning`).source = `return 2`'}",
                             NULL, 8);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    TumbleId workspace = tumble_workspace(player->client);
    cr_assert_eq(attribute(player, workspace, "foreseen"), 1);
    game_run(game, 120);
    cr_assert_eq(attribute(player, workspace, "foreseen"), 2);
    cr_assert_eq(attribute(player, workspace, "served"), 2);
    expect_no_error(player);
    game_destroy(game);
}

Test(shared, using_what_only_the_server_has_names_the_guard, .disabled = !CLIENT_LUA) {
    const char *worlds[] = {FLOOR ", " SHARED("return game.stepped"), FLOOR ", " SHARED("return Players.playerAdded")};
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        Game *game = game_create("", worlds[i], NULL, 9);
        const char *error = tumble_script_error(join_predicting(game, vec3(0, 3, 0))->client);
        cr_assert(error && strstr(error, "game.isServer"));
        game_destroy(game);
    }
}

Test(shared, a_clone_of_a_loose_model_flies_at_once_and_in_one_piece, .disabled = !CLIENT_LUA) {
    Game *game = game_create(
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
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    press(player, "make");
    game_run(game, 3);
    expect_no_error(player);
    TumbleId copy = tumble_find(player->client, tumble_workspace(player->client), "Copy");
    float a = drawn_pose(player, tumble_find(player->client, copy, "A")).position.x;
    cr_assert_gt(a, -2 + 1.5f); /* a stud in each tick */
    expect_near(drawn_pose(player, tumble_find(player->client, copy, "B")).position.x - a, 4, 0.01);
    game_destroy(game);
}
