/* Client-moved characters over a bad link. */
#include "tests/players/controller.h"

#include "world/assembly.h"

#include <string.h>

#define RULES(more)                                                                                                    \
    "{'class': 'Script', 'source': 'StarterPlayer.movement = `client` Players.spawned:connect(function(player) "       \
    "local me = player.character me.pulledBack:connect(function(reason) print(reason) end) " more " end)'}"
#define EAST ((Vec3){1, 0, 0})

enum { HALF_A_SECOND = TICKS_PER_SECOND / 2 };

static void begin(Controller *controller, const char *workspace, const char *objects, Vec3 position, uint64_t seed) {
    Game *game = game_create(workspace, objects, NULL, seed);
    game_run(game, 1);
    controller_begin(controller, game_join(game, BAD_LINK, position));
}

static const char *printed(const Controller *controller) { return controller->player->game->printed; }
static Vec3 on_server(const Controller *controller) { return character_of(controller->player)->state.position; }

static void run_honestly(Controller *controller, uint32_t ticks) {
    while (ticks--) {
        Vec3 at = on_server(controller);
        controller_run(controller, 1);
        for (const char *const *foul = (const char *[]){"speed", "flight", "wall", NULL}; *foul; foul++)
            if (count_printed(controller->player->game, *foul))
                cr_assert_fail("pulled back for %s at %g, %g, %g in tick %d, reporting every %u", *foul, at.x, at.y,
                               at.z, (int)sim_world(controller->player->game->server.sim)->tick,
                               controller->frame_ticks);
    }
}

static void expect_caught(Controller *controller, const char *reason) {
    uint32_t before = count_printed(controller->player->game, reason);
    for (int tick = 0; tick < HALF_A_SECOND && count_printed(controller->player->game, reason) == before; tick++)
        controller_run(controller, 1);
    cr_assert(count_printed(controller->player->game, reason), "expected %s, found: %s", reason, printed(controller));
}

static void romp(Controller *controller, uint32_t ticks, Vec3 middle, float range, Random *random) {
    for (uint32_t tick = 0; tick < ticks; tick += 15) {
        Vec3 goal = vec3(random_between(random, -range, range), 0, random_between(random, -range, range));
        controller_steer(
            controller, vec3_unit(level(vec3_sub(vec3_add(middle, goal), controller->state.position))),
            (uint8_t)((random_below(random, 3) ? TUMBLE_SPRINT : 0) | (random_below(random, 3) ? 0 : TUMBLE_JUMP)));
        run_honestly(controller, 15);
    }
}

/* ---- The sample course ---- */

static void begin_course(Controller *controller, uint64_t seed) {
    Game *game = game_open(SOURCE_ROOT "/configs/course/course.json", seed);
    World *world = (World *)sim_world(game->server.sim);
    cr_assert(world_set_named(world, &world_starter_player(world)->settings.instance, "movement",
                              value_string("client"), NULL));
    controller_begin(controller, game_join(game, BAD_LINK, vec3(-40, 7, 120)));
}

static void run_course(Controller *controller, uint32_t ticks) {
    while (ticks--) {
        Vec3 at = on_server(controller);
        controller_run(controller, 1);
        if (sim_players(controller->player->game->server.sim)->characters.pull_backs)
            cr_assert_fail("pulled back at %g, %g, %g, reporting every %u", at.x, at.y, at.z, controller->frame_ticks);
    }
}

static Pose drawn_part(const Controller *controller, const char *path) {
    TumbleClient *client = controller->player->client;
    TumblePose drawn;
    Pose pose;
    cr_assert(tumble_pose(client, tumble_find(client, tumble_workspace(client), path), &drawn), "%s", path);
    memcpy(&pose, &drawn, sizeof pose);
    return pose;
}

static bool is_ray_clear(const Controller *controller, Vec3 from, Vec3 way) {
    TumbleHit hit = {sizeof hit};
    TumbleClient *client = controller->player->client;
    return !tumble_raycast(client, (float[]){from.x, from.y, from.z}, (float[]){way.x, way.y, way.z}, &hit) ||
           strcmp(tumble_name(client, hit.instance), "Lake") == 0;
}

/* It jumps at edges, and over what is in its way. False if the lake sent it back. */
static bool go(Controller *controller, float x, float z, bool jumps) {
    uint32_t teleports = controller->teleports;
    for (int tick = 0; tick < 20 * TICKS_PER_SECOND && controller->teleports == teleports; tick++) {
        Vec3 at = controller->state.position, way = level(vec3_sub(vec3(x, 0, z), at)), ahead = vec3_unit(way);
        if (vec3_length(way) < 0.6f && controller->state.grounded)
            return controller_steer(controller, VEC3_ZERO, 0), true;
        bool jump = jumps && controller->state.grounded && vec3_length(way) > 2 &&
                    (is_ray_clear(controller, vec3_add_scaled(at, ahead, 0.8f), vec3(0, -6, 0)) ||
                     vec3_dot(controller->state.velocity, ahead) < 1 ||
                     !is_ray_clear(controller, vec3_add_scaled(at, UP, -0.7f), vec3_scale(ahead, 4)));
        controller_steer(controller, vec3_length(way) < 0.6f ? VEC3_ZERO : ahead, jump && tick > 10 ? TUMBLE_JUMP : 0);
        run_course(controller, 1);
    }
    return false;
}

static bool await(Controller *controller, const char *path, int axis, float low, float high) {
    for (int tick = 0; tick < 10 * TICKS_PER_SECOND; tick++, run_course(controller, 1)) {
        float at = vec3_at(drawn_part(controller, path).position, axis);
        if (at > low && at < high) return true;
    }
    return false;
}

static bool run_stage(Controller *g, int stage) {
    switch (stage) {
    case 0:
        return go(g, -40, 103, true) && go(g, -40, 93, true) && go(g, -44, 83, true) && go(g, -37, 73.5f, true) &&
               go(g, -41, 63.5f, true) && go(g, -40, 50, true);
    case 1: return go(g, -33, 27, true) && go(g, -40, 4, true);
    case 2:
        return go(g, -40, -0.5f, false) && await(g, "Lifts/Lift", 1, 0, 8) && go(g, -40, -9, false) &&
               await(g, "Lifts/Lift", 1, 25, 30) && go(g, -40, -21, false) && await(g, "Lifts/Ferry", 2, -29, 0) &&
               go(g, -40, -30, false) && await(g, "Lifts/Ferry", 2, -60, -48) && go(g, -40, -60, false);
    case 3: return go(g, 8, -60, false);
    case 4: return go(g, 48, -60, false);
    case 5: return go(g, 48, 18, false);
    case 6: return go(g, 48, 62, false);
    default: return go(g, 48, 106, true);
    }
}

Test(referee, never_pulls_back_an_honest_runner_on_the_sample_course) {
    for (uint32_t seed = 1; seed <= 3; seed++) {
        Controller controller = {.frame_ticks = seed};
        begin_course(&controller, seed);
        for (int stage = 0, tries = 0; stage < 8; tries++) {
            cr_assert(tries < 60, "stuck at stage %d", stage);
            if (run_stage(&controller, stage)) stage++;
            controller_steer(&controller, VEC3_ZERO, 0);
            run_course(&controller, 7);
        }
        run_course(&controller, 30);
        cr_assert(strstr(printed(&controller), "A finished in"), "the gates and checkpoints were touched");
        controller_end(&controller);
    }
}

Test(referee, never_pulls_back_one_that_romps_about_each_obstacle) {
    static const Vec3 spots[] = {{-40, 12, 35}, {-40, 12, 2},  {-40, 30, -55}, {-20, 30, -60},
                                 {20, 30, -60}, {48, 30, -45}, {48, 28, -15},  {48, 10, 38},
                                 {48, 10, 80},  {4, 8, 115},   {134, 12, -15}, {220, 90, 200}};
    Controller controller = {0};
    Random random = {7};
    begin_course(&controller, 7);
    for (uint32_t round = 0; round < 4 * COUNT_OF(spots); round++) {
        Vec3 spot = spots[round % COUNT_OF(spots)];
        controller.frame_ticks = 1 + round / COUNT_OF(spots);
        character_teleport((World *)sim_world(controller.player->game->server.sim),
                           (Character *)character_of(controller.player), spot);
        for (int turn = 0; turn < 16; turn++) {
            Vec3 goal = vec3(spot.x + random_between(&random, -6, 6), 0, spot.z + random_between(&random, -12, 12));
            controller_steer(&controller, vec3_unit(level(vec3_sub(goal, controller.state.position))),
                             TUMBLE_SPRINT | (random_below(&random, 3) ? 0 : TUMBLE_JUMP));
            run_course(&controller, 15);
        }
    }
    controller_end(&controller);
}

/* ---- Other worlds ---- */

Test(referee, never_pulls_back_one_that_romps_through_clutter) {
    static const char *const workspaces[] = {"", "", "", "'units': 'meters'", "'dimensions': 2"};
    for (uint32_t seed = 0; seed < COUNT_OF(workspaces); seed++) {
        Controller controller = {.frame_ticks = 1 + seed % 3};
        begin(&controller, workspaces[seed], CLUTTER ", " RULES(""), vec3(0, 15, 0), seed);
        romp(&controller, 60 * TICKS_PER_SECOND, VEC3_ZERO, 40, &(Random){seed});
        controller_end(&controller);
    }
}

Test(referee, shows_a_rider_on_its_platform_and_not_where_that_was) {
    Controller controller = {0};
    begin(&controller, "",
          "{'class': 'Part', 'name': 'Deck', 'size': [30, 2, 30], 'position': [0, -1, 0]}, " RULES(
              "local deck = workspace:find(`Deck`) task.wait(4) local t = 0 game.stepped:connect(function(dt) "
              "t = t + dt deck.position = deck.position + Vector3.new(60, 15, 0) * math.min(t, 1) * dt end)"),
          vec3(0, 2.5f, 0), 1);
    run_honestly(&controller, 180);
    const World *world = sim_world(controller.player->game->server.sim);
    Vec3 deck = world_part_pose(world, (const Part *)world_find(world, world->workspace, "Deck")).position;
    cr_assert(vec3_distance(on_server(&controller), vec3_add(deck, vec3(0, 3.5f, 0))) < 0.1f);
    cr_assert(deck.x - controller.state.position.x > 9, "the client sees it at least 150 ms ago");
    controller_steer(&controller, VEC3_ZERO, TUMBLE_JUMP);
    run_honestly(&controller, 120);
    controller_end(&controller);
}

Test(referee, allows_for_all_that_scripts_do) {
    Controller controller = {0};
    begin(
        &controller, "",
        FLOOR ", " RULES(
            "local V = Vector3.new task.wait(5) me:teleport(V(300, 40, 0)) task.wait(1) me:setVelocity(V(90, 120, 0)) "
            "task.wait(2) me.walkSpeed = 60 task.wait(1) me.walkSpeed = 4 task.wait(1) me.walkSpeed = 16 "
            "task.wait(1) local wall = workspace:add(`Part`, {size = V(1, 20, 20), position = me.position + V(3, 0, "
            "0)}) "
            "task.wait(1) wall:destroy() me:teleport(V(0, 103, 0)) "
            "local shelf = workspace:add(`Part`, {size = V(200, 1, 9), position = V(0, 100, 0)}) task.wait(1) "
            "shelf:destroy() task.wait(2) print(`done`)"),
        vec3(0, 2.5f, 0), 1);
    controller_steer(&controller, EAST, TUMBLE_SPRINT);
    run_honestly(&controller, 13 * TICKS_PER_SECOND);
    cr_assert(count_printed(controller.player->game, "done") && controller.teleports == 3 && controller.launches == 1);
    cr_assert(fabsf(on_server(&controller).y - 2.5f) < 0.05f);
    controller_end(&controller);
}

Test(referee, rides_out_a_blackout_and_lets_a_silent_one_fall) {
    Controller controller = {0};
    begin(&controller, "", FLOOR ", " RULES(""), vec3(0, 2.5f, 0), 1);
    controller_steer(&controller, EAST, TUMBLE_SPRINT | TUMBLE_JUMP);
    for (uint32_t ticks = 5; ticks <= 45; ticks += 8) {
        controller.player->up->faults.loss = 1;
        run_honestly(&controller, ticks);
        controller.player->up->faults.loss = 0.05;
        run_honestly(&controller, 100);
    }
    cr_assert(controller.teleports == 1);
    while (on_server(&controller).y < 6) run_honestly(&controller, 1);
    steer(controller.player, 0, 0, 0);
    game_run(controller.player->game, 2 * TICKS_PER_SECOND);
    cr_assert(!character_of(controller.player)->client_moved && fabsf(on_server(&controller).y - 2.5f) < 0.05f);
    run_honestly(&controller, TICKS_PER_SECOND);
    cr_assert(character_of(controller.player)->client_moved && controller.teleports == 2);
    controller_end(&controller);
}

Test(referee, leaves_seats_and_death_to_the_server) {
    Controller controller = {0};
    begin(&controller, "",
          FLOOR ", {'class': 'Seat', 'size': [2, 1, 2], 'position': [10, 0.5, 0]}, " RULES(
              "me.respawnTime = 1 me.stateChanged:connect(function(state) print(state) end) "
              "if game.time < 1 then task.wait(8) me.health = 0 end"),
          vec3(0, 2.5f, 0), 1);
    controller_steer(&controller, EAST, 0);
    run_honestly(&controller, 90);
    cr_assert(count_printed(controller.player->game, "running") && count_printed(controller.player->game, "seated"));
    cr_assert(vec3_distance(on_server(&controller), vec3(10, 3.5f, 0)) < 0.01f);
    cr_assert(vec3_distance(drawn_position(controller.player), on_server(&controller)) < 0.01f);
    controller_steer(&controller, EAST, TUMBLE_JUMP);
    run_honestly(&controller, 5);
    controller_steer(&controller, EAST, 0);
    run_honestly(&controller, 90);
    cr_assert(character_of(controller.player)->client_moved && controller.teleports == 2);
    controller_steer(&controller, VEC3_ZERO, 0);
    run_honestly(&controller, 200);
    cr_assert(count_printed(controller.player->game, "dead") && character_of(controller.player)->client_moved &&
              controller.teleports == 3);
    controller_end(&controller);
}

/* ---- Cheats ---- */

Test(referee, catches_double_speed_within_half_a_second) {
    for (uint32_t seed = 0; seed < 12; seed++) {
        Controller controller = {0};
        begin(&controller, seed % 3 ? "" : "'units': 'meters'", FLOOR ", " RULES(""), vec3(0, 2.5f, 0), seed);
        controller_steer(&controller, vec3(0.6f, 0, 0.8f), seed % 2 ? TUMBLE_JUMP : 0);
        run_honestly(&controller, 60 + seed);
        Vec3 start = controller.state.position;
        float speed = character_of(controller.player)->settings.params.walk_speed;
        controller.haste = 2;
        controller.state.velocity.x = 1.2f * speed, controller.state.velocity.z = 1.6f * speed;
        expect_caught(&controller, "speed");
        controller_run(&controller, 570);
        cr_assert(vec3_distance(on_server(&controller), start) < 10 * 1.3f * speed, "it gains nothing on a sprinter");
        controller_end(&controller);
    }
}

Test(referee, catches_a_clock_that_runs_at_double_speed) {
    Controller controller = {0};
    begin(&controller, "", FLOOR ", " RULES(""), vec3(0, 2.5f, 0), 1);
    controller_steer(&controller, EAST, 0);
    run_honestly(&controller, 60);
    Contestant *player = controller.player;
    player->clock_start -= player->game->server.now;
    player->clock_rate = controller.haste = 2;
    expect_caught(&controller, "speed");
    controller_end(&controller);
}

Test(referee, catches_flying_within_half_a_second) {
    static const Vec3 glides[] = {{0, 32, 0}, {0, 16, 0}, {10, 10, 0}, {0, 200, 0}, {-16, 0, 0}, {-16, -4, 0}};
    for (uint32_t seed = 0; seed < 2 * COUNT_OF(glides); seed++) {
        Controller controller = {.glide = glides[seed / 2]};
        begin(&controller, "", FLOOR ", {'class': 'Part', 'size': [40, 30, 40], 'position': [20, 15, 0]}, " RULES(""),
              vec3(0, 32.5f, 0), seed);
        controller.ghostly = true;
        if (controller.glide.y < 0)
            controller.glide.y = 0, controller_run(&controller, 4), controller.glide = glides[seed / 2];
        while (controller.glide.x < 0 && controller.state.position.x > -1)
            controller_run(&controller, 1); /* off the edge */
        expect_caught(&controller, "flight");
        cr_assert(character_of(controller.player)->state.grounded, "it is put on the floor");
        controller_end(&controller);
    }
}

Test(referee, catches_passing_through_a_wall_within_half_a_second) {
    static const char *const walls[] = {
        "{'class': 'Part', 'size': [0.05, 20, 400], 'position': [10, 10, 0]}",
        "{'class': 'Part', 'size': [1, 4, 400], 'position': [10, 2, 0], 'rotation': [0, 35, 0]}",
        "{'class': 'Part', 'size': [8, 8, 8], 'position': [13, 4, 0], 'anchored': false, 'density': 1000}",
        "{'class': 'Part', 'shape': 'cylinder', 'size': [200, 30, 200], 'position': [109, 0, 0]}",
    };
    for (uint32_t seed = 0; seed < 2 * COUNT_OF(walls); seed++) {
        char objects[1024];
        snprintf(objects, sizeof objects, "%s, %s", FLOOR ", " RULES(""), walls[seed / 2]);
        Controller controller = {.glide = {seed % 2 ? 16 : 3, 0, 0}};
        begin(&controller, "", objects, vec3(0, 2.5f, 0), seed);
        controller.ghostly = true;
        while (controller.state.position.x < 8.8f) run_honestly(&controller, 1);
        expect_caught(&controller, "wall");
        for (int tick = 0; tick < 200; tick++) {
            controller_run(&controller, 1);
            cr_assert(on_server(&controller).x - (seed / 2 == 1 ? 0.7f * on_server(&controller).z : 0) < 10, "wall %u",
                      seed / 2);
        }
        controller_end(&controller);
    }
}

Test(referee, a_stop_a_hair_short_of_the_leeway_opens_no_wall) {
    Controller controller = {.ghostly = true};
    begin(&controller, "",
          FLOOR ", {'class': 'Part', 'shape': 'cylinder', 'size': [200, 30, 200], 'position': [109, 0, 0]}, " RULES(""),
          vec3(8, 2.5f, 0), 1);
    /* The wall is at 9, and the capsule's radius of 1 may be half in it. */
    for (const float *x = (const float[]){8.2f, 8.4f, 8.499999f, 0}; *x; x++) {
        controller.state.position.x = *x;
        controller_run(&controller, 5);
    }
    controller.glide.x = 3;
    expect_caught(&controller, "wall");
    controller_end(&controller);
}

Test(referee, ignores_claims_while_the_movement_is_the_servers) {
    Game *game = game_create("", FLOOR, NULL, 1);
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 2.5f, 0));
    for (int tick = 0; tick < 60; tick++, game_run(game, 1))
        cr_assert(!tumble_set_pose(player->client, tumble_character(player->client),
                                   &(TumblePose){{0.1f * (float)tick, 2.5f, 0}, {0, 0, 0, 1}}));
    cr_assert(character_of(player)->state.position.x == 0);
    game_destroy(game);
}

static void count_teleports(void *count, const TumbleEvent *event) {
    *(uint32_t *)count += event->kind == TUMBLE_EVENT_TELEPORTED;
}

Test(referee, a_game_whose_pose_starts_as_all_zero_is_told_where_to_begin) {
    Game *game = game_create("", FLOOR "," RULES(""), NULL, 1);
    game_run(game, 1);
    Contestant *player = game_join(game, BAD_LINK, vec3(30, 2.5f, 0));
    uint32_t teleports = 0;
    player->listener = (Listener){count_teleports, &teleports};
    for (int tick = 0; tick < 90 && !teleports; tick++) {
        tumble_set_pose(player->client, tumble_character(player->client), &(TumblePose){0});
        game_run(game, 1);
    }
    cr_assert(teleports == 1 && character_of(player)->state.position.x == 30, "%s", game->printed);
    game_destroy(game);
}

Test(referee, knocks_aside_one_that_its_client_moves) {
    Controller controller = {.frame_ticks = 1};
    begin(&controller, "",
          FLOOR ", " RULES("task.wait(5) workspace:add(`Part`, {anchored = false, size = Vector3.new(2, 6, 9), "
                           "position = Vector3.new(-9, 3, 0), velocity = Vector3.new(60, 0, 0), density = 5})"),
          vec3(0, 2.5f, 0), 1);
    run_honestly(&controller, 240);
    cr_assert(controller.launches > 0 && controller.state.position.x > 5);
    controller_end(&controller);
}
