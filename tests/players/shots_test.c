/* Lag compensation. */
#include "tests/players/game.h"

/* Prints the name of what each shot hits, with and without rewinding. */
#define RANGE_SCRIPT                                                                                                   \
    "{'class': 'Script', 'source': 'Players.playerAdded:connect(function(p) p.actionBegan:connect(function() "         \
    "for mark, seen in pairs({past = p, now = false}) do "                                                             \
    "local hit = workspace:raycast(p.cameraPosition, p.look * 500, {ignore = p.character, asSeenBy = seen or nil}) "   \
    "print(mark .. ` ` .. (hit and hit.instance.name or `nothing`)) end end) end)'}"

static void shoot(Contestant *shooter, const char *target) {
    TumbleClient *client = shooter->client;
    TumblePose seen;
    cr_assert(tumble_pose_at(client, tumble_find(client, tumble_workspace(client), target), tumble_render_time(client),
                             &seen));
    Vec3 eye = vec3_add(drawn_position(shooter), vec3(0, 2, 0));
    tumble_set_focus(client, eye.x, eye.y, eye.z);
    tumble_set_input(
        client, &(TumbleInput){sizeof(TumbleInput),
                               .look = {seen.position[0] - eye.x, seen.position[1] - eye.y, seen.position[2] - eye.z}});
    tumble_set_action(client, "fire", 1);
    tumble_set_action(client, "fire", 0);
}

/* A hundred shots at someone who sprints to and fro 60 studs away, and jumps. */
static Game *duel(const char *workspace, uint64_t seed) {
    Game *game = game_create(workspace, FLOOR ", " RANGE_SCRIPT, NULL, seed);
    Contestant *shooter = game_join(game, BAD_LINK, vec3(0, 2.5f, 0)),
               *target = game_join(game, BAD_LINK, vec3(-20, 2.5f, -60));
    for (int tick = 0; tick < 100 * 13 + 60; tick++) {
        steer(target, tick / 110 % 2 ? -1 : 1, 0, TUMBLE_SPRINT | (tick % 170 ? 0 : TUMBLE_JUMP));
        if (tick >= 60 && tick % 13 == 8) shoot(shooter, "B");
        game_run(game, 1);
    }
    game_run(game, 30);
    return game;
}

Test(shots, at_a_running_target_hit_as_the_shooter_saw_it) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        Game *game = duel("", seed);
        cr_assert(count_printed(game, "past B") >= 99, "%u hit", count_printed(game, "past B"));
        cr_assert(count_printed(game, "now B") < 20);
        game_destroy(game);
    }
}

Test(shots, are_rewound_no_further_than_the_limit) {
    Game *game = duel("'maxRewind': 0.1", 1);
    cr_assert(count_printed(game, "past B") < 20);
    game_destroy(game);
}

Test(shots, hit_a_part_welded_to_a_moving_one_where_it_was_seen) {
    Game *game = game_create(
        "'gravity': 0",
        RANGE_SCRIPT
        ", {'class': 'Part', 'name': 'Hub', 'position': [-70, 9, -60], 'anchored': false, 'velocity': [20, 0, 0]}, "
        "{'class': 'Part', 'name': 'Mark', 'size': [1, 1, 1], 'position': [-70, 15, -60], 'anchored': false, "
        "'velocity': [20, 0, 0]}, "
        "{'class': 'WeldConstraint', 'part0': 'Hub', 'part1': 'Mark'}",
        NULL, 1);
    Contestant *shooter = game_join(game, BAD_LINK, vec3(0, 2.5f, 0));
    for (int shot = 0; shot < 10; shot++) {
        shoot(shooter, "Mark");
        game_run(game, 20);
    }
    cr_assert(count_printed(game, "past Mark") == 10 && count_printed(game, "now nothing") == 10, "%s", game->printed);
    game_destroy(game);
}

Test(shots, an_overlap_finds_a_runner_where_the_player_saw_them) {
    Game *game = game_create(
        "",
        FLOOR
        ", {'class': 'Script', 'source': 'Players.playerAdded:connect(function(p) p.actionBegan:connect(function() "
        "local function count(seen) return #workspace:getPartsInRadius(p.cameraPosition, 0.2, {hitCharacters = true, "
        "asSeenBy = seen}) end "
        "print(count(p), count()) end) end)'}",
        NULL, 1);
    Contestant *watcher = game_join(game, BAD_LINK, vec3(0, 2.5f, 0)),
               *runner = game_join(game, BAD_LINK, vec3(0, 2.5f, -30));
    steer(runner, 1, 0, TUMBLE_SPRINT);
    game_run(game, 90);
    Vec3 seen = drawn_pose(watcher, id_named(game, "B")).position;
    tumble_set_focus(watcher->client, seen.x, seen.y, seen.z);
    tumble_set_action(watcher->client, "swing", 1);
    game_run(game, 30);
    cr_assert_str_eq(game->printed, "1\t0\n");
    game_destroy(game);
}
