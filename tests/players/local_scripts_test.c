/* What runs on a player's device: the bindings of keys, and LocalScripts. */
#include "tests/players/game.h"

#include <string.h>

#define SCRIPT(source) "{'class': 'Script', 'source': 'local V = Vector3.new " source "'}"
#define LOCAL(source) "{'class': 'LocalScript', 'name': 'L', 'source': 'local V = Vector3.new " source "'}"
#define ON_JOIN(source) SCRIPT("Players.playerAdded:connect(function(p) " source " end)")
#define TELL_ACTIONS                                                                                                   \
    ON_JOIN("p.actionBegan:connect(function(a) print(`+` .. a) end) p.actionEnded:connect(function(a) print(`-` .. "   \
            "a) end)")
#define RELOAD                                                                                                         \
    "{'class': 'InputContext', 'name': 'Combat', 'children': [{'class': 'InputAction', 'name': 'reload', 'keys': 'R, " \
    "buttonx'}]}"

static const LinkFaults slow_link = {.latency = 0.06};

static void tap(Game *game, const Contestant *player, const char *key) {
    cr_assert(tumble_set_key(player->client, key, 1) && tumble_set_key(player->client, key, 0));
    game_run(game, 20);
}

Test(keys, move_the_character_relative_to_the_camera_and_nothing_is_held_while_typing) {
    Game *game = game_create(
        "", FLOOR ", " RELOAD ", " TELL_ACTIONS ", " ON_JOIN("task.wait(3) print(p.fieldOfView, p.viewportSize)"), NULL,
        1);
    Contestant *player = game_join(game, slow_link, vec3(0, 3, 0));
    tumble_set_camera(player->client,
                      &(TumbleCamera){sizeof(TumbleCamera), {{0, 9, 0}, {0, 1, 0, 1}}, 62.5f, 800, 600});
    tumble_set_key(player->client, "w", 1);
    tumble_set_key(player->client, "leftshift", 1);
    game_run(game, 60);
    expect_vec3(character_velocity(character_of(player)), vec3(-16 * 1.3f, 0, 0), 0.01);
    tap(game, player, "r");
    tumble_set_typing(player->client, 1);
    tap(game, player, "r");
    game_run(game, 20);
    expect_vec3(character_velocity(character_of(player)), VEC3_ZERO, 0.01);
    tumble_set_typing(player->client, 0);
    tap(game, player, "mousebutton1");
    cr_assert_str_eq(game->printed, "62.5\t800, 600, 0\n+reload\n-reload\n+attack\n-attack\n");
    cr_assert(!tumble_set_key(player->client, "hyperspace", 1));
    game_destroy(game);
}

Test(keys, a_context_turns_actions_off_and_a_declared_action_replaces_a_built_in_one) {
    Game *game = game_create("",
                             FLOOR ", " RELOAD ", {'class': 'InputAction', 'name': 'use', 'keys': 'g'}, " TELL_ACTIONS
                                   ", " SCRIPT("task.wait(3) workspace:find(`Combat`).enabled = false"),
                             NULL, 1);
    Contestant *player = game_join(game, slow_link, vec3(0, 3, 0));
    cr_assert_eq(tumble_actions(player->client, NULL, 0), 10);
    tumble_set_key(player->client, "r", 1);
    game_run(game, 60);
    cr_assert_eq(tumble_actions(player->client, NULL, 0), 9);
    tap(game, player, "e");
    tap(game, player, "g");
    cr_assert_str_eq(game->printed, "+reload\n-reload\n+use\n-use\n");
    game_destroy(game);
}

#if CLIENT_LUA
typedef struct Heard {
    char text[1 << 12];
} Heard;

static void hear(void *context, const TumbleEvent *event) {
    Heard *heard = context;
    size_t length = strlen(heard->text);
    if (event->kind >= TUMBLE_EVENT_PRINT)
        snprintf(heard->text + length, sizeof heard->text - length, "%s%.*s\n",
                 event->kind == TUMBLE_EVENT_ERROR ? "! " : "", (int)strcspn(event->name, "\n"), event->name);
}

static Contestant *join_hearing(Game *game, Heard *heard) {
    *heard = (Heard){0};
    game->listener = (Listener){hear, heard};
    return game_join(game, slow_link, vec3(0, 3, 0));
}

static TumbleId find(const Contestant *player, const char *path) {
    return tumble_find(player->client, tumble_workspace(player->client), path);
}

Test(local_scripts, make_tween_weld_and_destroy_parts_that_nobody_else_has) {
    Game *game = game_create(
        "",
        FLOOR
        ", " LOCAL("local c = Players.localPlayer.character local m = workspace:add(`Model`, {name = `Own`}) "
                   "local spark = m:add(`Part`, {name = `Spark`, position = V(0, 10, 0), anchored = false}) "
                   "local halo = m:add(`Part`, {name = `Halo`, position = c.position + V(0, 4, 0), anchored = false}) "
                   "halo:add(`WeldConstraint`, {part0 = c, part1 = halo}) "
                   "game:tween(spark, {seconds = 0.5}, {position = V(8, 10, 0), transparency = 0.5}).completed:wait() "
                   "print(workspace:raycast(V(8, 20, 0), V(0, -30, 0)).instance) task.wait(3) m:destroy()"),
        NULL, 1);
    Heard heard;
    Contestant *player = join_hearing(game, &heard);
    TumbleValue value;
    steer(player, 0, 1, 0);
    game_run(game, 30);
    cr_assert_str_eq(heard.text, "Spark\n");
    expect_vec3(drawn_pose(player, find(player, "Own/Spark")).position, vec3(8, 10, 0), 1e-4);
    expect_vec3(drawn_pose(player, find(player, "Own/Halo")).position, vec3_add(drawn_position(player), vec3(0, 4, 0)),
                0.01);
    cr_assert(tumble_property(player->client, find(player, "Own/Spark"), "transparency", &value) &&
              value.number == 0.5);
    const World *world = sim_world(game->server.sim);
    cr_assert(!world_find(world, world->workspace, "Own"));
    game_run(game, 120);
    cr_assert(!find(player, "Own"));
    game_destroy(game);
}

Test(local_scripts, talk_to_the_server_from_the_moment_of_joining_and_hear_of_changes) {
    Game *game = game_create(
        "",
        FLOOR ", {'class': 'RemoteEvent', 'name': 'R'}, " ON_JOIN(
            "local r = workspace:find(`R`) r:send(p, `hello`, {r}) "
            "print(r.received:wait()) workspace:setAttribute(`n`, 7) "
            "r:addTag(`t`) p.character.health = 40") ", " LOCAL("local r = workspace:find(`R`) "
                                                                "workspace.attributeChanged:connect(function(name) "
                                                                "print(workspace:getAttribute(name)) end) "
                                                                "workspace.tagAdded:connect(print) local word, list = "
                                                                "r.received:wait() print(word, list[1] == r) "
                                                                "r:send(workspace:find(`Floor`), 3) "
                                                                "local c = Players.localPlayer.character "
                                                                "print(c.changed:wait(), c.health)"),
        NULL, 1);
    Heard heard;
    join_hearing(game, &heard);
    cr_assert_str_eq(game->printed, "A\tFloor\t3\n");
    for (const char *const *line = (const char *const[]){"hello\ttrue\n", "7\n", "R\tt\n", "health\t40.0\n", NULL};
         *line; line++)
        cr_assert(strstr(heard.text, *line), "%s", heard.text);
    game_destroy(game);
}

Test(local_scripts, change_only_what_their_player_owns_and_read_only_what_was_sent) {
    Game *game = game_create(
        "",
        FLOOR
        ", {'class': 'Model', 'name': 'M', 'children': [{'class': 'Part', 'name': 'P', "
        "'position': [0, 20, 0]}]}, "
        "{'class': 'Part', 'name': 'Loose', 'anchored': false, 'position': [30, 0.5, "
        "0]}, " ON_JOIN(
            "workspace:find(`M`):setOwner(p) task.wait(3) "
            "workspace:find(`M`):setOwner(nil)") ", " LOCAL("local f, p, c = workspace:find(`Floor`), "
                                                            "workspace:find(`M/P`), "
                                                            "Players.localPlayer.character "
                                                            "p.position = V(1, 2, 3) p.transparency = 0.25 "
                                                            "p:setAttribute(`a`, 1) "
                                                            "for i, deed in ipairs({function() f.color = `#ff0000` "
                                                            "end, function() f:destroy() "
                                                            "end, function() f.parent = nil end, function() "
                                                            "f:setAttribute(`a`, 1) end, "
                                                            "function() f:teleport(V()) end, function() "
                                                            "workspace:bulkMoveTo({f}, {V()}) end, "
                                                            "function() f:pivotTo(V()) end, function() game:tween(f, "
                                                            "{}, {size = V()}) end, "
                                                            "function() f:addTag(`a`) end, function() p:destroy() end, "
                                                            "function() "
                                                            "p:applyImpulse(V()) end, function() c.walkSpeed = 99 end, "
                                                            "function() c:teleport(V()) "
                                                            "end, "
                                                            "function() return c.respawnTime end, function() "
                                                            "workspace.gravity = 0 end, "
                                                            "function() p.velocity = V() end}) do if pcall(deed) then "
                                                            "print(i) end end "
                                                            "task.wait(0.5) print(workspace:find(`Loose`).anchored, "
                                                            "c.userId, p.position, "
                                                            "p.transparency)"),
        NULL, 1);
    Heard heard;
    Contestant *player = join_hearing(game, &heard);
    TumbleValue value;
    cr_assert_str_eq(heard.text, "false\t1\t1, 2, 3\t0.25\n");
    expect_vec3(drawn_pose(player, find(player, "M/P")).position, vec3(1, 2, 3), 0);
    cr_assert(tumble_attribute(player->client, find(player, "M/P"), "a", &value));
    game_run(game, 60);
    expect_vec3(drawn_pose(player, find(player, "M/P")).position, vec3(0, 20, 0), 0);
    cr_assert(tumble_property(player->client, find(player, "M/P"), "transparency", &value) && value.number == 0);
    game_destroy(game);
}

Test(local_scripts, hear_of_keys_and_frames_and_take_the_camera) {
    Game *game = game_create(
        "",
        FLOOR ", " RELOAD ", " LOCAL(
            "local frames = 0 game.frame:connect(function(dt) frames = frames + dt end) input.began:connect(print) "
            "workspace:find(`Combat/reload`).ended:connect(function() workspace:find(`Combat`).enabled = false "
            "print(input:down(`forward`), game.camera.viewportSize, frames > 1) game.camera.scriptable = true "
            "game.camera.cframe = CFrame.new(1, 2, 3) game.camera.fieldOfView = 30 end)"),
        NULL, 1);
    Heard heard;
    Contestant *player = join_hearing(game, &heard);
    TumbleCamera camera = {sizeof camera, {{0, 9, 0}, {0, 0, 0, 1}}, 70, 640, 480};
    tumble_set_camera(player->client, &camera);
    cr_assert(!tumble_scripted_camera(player->client, &camera));
    tumble_set_key(player->client, "up", 1);
    tap(game, player, "r");
    tap(game, player, "r");
    cr_assert_str_eq(heard.text, "forward\nreload\ntrue\t640, 480, 0\ttrue\n");
    cr_assert(tumble_scripted_camera(player->client, &camera) && camera.field_of_view == 30 &&
              camera.pose.position[2] == 3);
    game_destroy(game);
}

Test(local_scripts, that_fail_or_run_away_are_reported_and_start_again_with_new_source) {
    const char *sources[] = {"error(`oops`)",
                             "while true do end",
                             "local t = {} while true do t[#t + 1] = (`x`):rep(1000000) task.wait() end",
                             "while true do for i = 1, 999 do workspace:add(`Part`) end task.wait() end",
                             "print(io.open)",
                             "local function f() task.spawn(f) task.spawn(f) end f()",
                             "while true do script:clone().parent = workspace end"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        char objects[512];
        snprintf(objects, sizeof objects,
                 FLOOR ", " LOCAL("%s") ", " SCRIPT("task.wait(3) workspace:find(`L`).source = [[print(`again`)]]"),
                 sources[i]);
        Game *game = game_create("", objects, NULL, 1);
        Heard heard;
        Contestant *player = join_hearing(game, &heard);
        cr_assert(heard.text[0] == '!', "%s: %s", sources[i], heard.text);
        heard = (Heard){0};
        game_run(game, 60);
        cr_assert(strstr(heard.text, "again\n") && tumble_state(player->client) == TUMBLE_JOINED, "%s: %s", sources[i],
                  heard.text);
        game_destroy(game);
    }
}

Test(local_scripts, one_that_is_stopped_takes_only_its_own_parts_and_camera_along) {
    Game *game =
        game_create("",
                    FLOOR ", " LOCAL("workspace:add(`Part`, {name = `Kept`}) task.wait(3) print(`alive`)") ", " LOCAL(
                        "workspace:add(`Part`, {name = `Lost`}) game.camera.scriptable = true local t = {} while true "
                        "do t[#t + 1] = (`x`):rep(1000000) task.wait() end"),
                    NULL, 1);
    Heard heard;
    Contestant *player = join_hearing(game, &heard);
    game_run(game, 60);
    cr_assert(heard.text[0] == '!' && strstr(heard.text, "alive\n"), "%s", heard.text);
    cr_assert(find(player, "Kept") && !find(player, "Lost"));
    cr_assert(!tumble_scripted_camera(player->client, &(TumbleCamera){sizeof(TumbleCamera)}));
    game_destroy(game);
}

Test(local_scripts, keep_a_pose_that_a_message_handler_gave_to_an_owned_part) {
    Game *game = game_create(
        "",
        FLOOR
        ", {'class': 'Part', 'name': 'P'}, {'class': 'RemoteEvent', 'name': "
        "'R'}, " ON_JOIN(
            "workspace:find(`P`):setOwner(p) task.wait(1.5) "
            "workspace:find(`R`):send(p)") ", " LOCAL("local p = workspace:find(`P`) "
                                                      "workspace:find(`R`).received:wait() p.color = "
                                                      "`#ff0000` p.position = V(0, 9, 9) for _ = 1, 9 do task.wait() "
                                                      "assert(p.position.y == 9) end"),
        NULL, 1);
    Heard heard;
    Contestant *player = join_hearing(game, &heard);
    cr_assert_str_empty(heard.text);
    expect_vec3(drawn_pose(player, find(player, "P")).position, vec3(0, 9, 9), 0);
    game_destroy(game);
}

Test(local_scripts, play_tracks_of_their_own_and_hear_of_the_servers_tracks_tools_and_deaths) {
    Game *game = game_create(
        "",
        FLOOR
        ", {'class': 'Animation', 'name': 'Slide', 'children': [{'class': 'AnimationMarker', 'name': 'Late', "
        "'time': 0.48}, "
        "{'class': 'AnimationChannel', 'name': 'Motor6D', 'times': [0, 0.5], 'positions': [0, 0, 0, 30, 0, "
        "0]}]}, " ON_JOIN(
            "p.character:equip(p.backpack:add(`Tool`)) local t = "
            "p.character.animator:loadAnimation(workspace:find(`Slide`)) task.wait(1.5) t:play() "
            "task.wait(2) p.character.health = 0") ", " LOCAL("local c, a = Players.localPlayer.character, "
                                                              "workspace:add(`Part`) local b = a:add(`Part`, {anchored "
                                                              "= false}) a:add(`Motor6D`, {part0 = a, part1 = b}) "
                                                              "local own = "
                                                              "a:add(`Animator`):loadAnimation(workspace:find(`Slide`))"
                                                              " own:play(0) "
                                                              "print(own.markerReached:wait(), b.position.x > 28) "
                                                              "own.stopped:wait() "
                                                              "local t = c:waitFor(`Animator/Slide`) "
                                                              "print(t.markerReached:wait()) t.stopped:wait() "
                                                              "print(c.tool.activated:wait()) c.died:wait() "
                                                              "print(`died`)"),
        NULL, 1);
    Heard heard;
    Contestant *player = join_hearing(game, &heard);
    tap(game, player, "f");
    game_run(game, 90);
    cr_assert_str_eq(heard.text, "Late\ttrue\nLate\n0, 0, -1\tA\ndied\n");
    game_destroy(game);
}
#endif
