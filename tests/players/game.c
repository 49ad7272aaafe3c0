#include "tests/players/game.h"

#include "world/assembly.h"

#include <string.h>
#include <unistd.h>

static void write_file(const char *path, const char *text) {
    FILE *to = fopen(path, "w");
    cr_assert(to);
    for (; *text; text++) fputc(*text == '\'' ? '"' : *text == '`' ? '\'' : *text, to);
    fclose(to);
}

Game *game_create(const char *workspace, const char *objects, const char *mesh, uint64_t seed) {
    char folder[] = "/tmp/tumble-test-XXXXXX", world[64], shape[64];
    cr_assert(mkdtemp(folder));
    snprintf(world, sizeof world, "%s/world.json", folder);
    snprintf(shape, sizeof shape, "%s/shape.obj", folder);
    size_t size = strlen(workspace) + strlen(objects) + 64;
    char *text = memory_new(size, 1);
    snprintf(text, size, "{'version': 1, 'workspace': {%s}, 'objects': [%s]}", workspace, objects);
    write_file(world, text);
    write_file(shape, mesh ? mesh : "");
    free(text);
    Game *game = game_open(world, seed);
    remove(world), remove(shape), remove(folder);
    return game;
}

Game *game_open(const char *world_path, uint64_t seed) {
    Game *game = memory_new(1, sizeof *game);
    Error err;
    cr_assert(local_server_open(&game->server, world_path, &err), "%s", err.text);
    game->random.state = seed;
    return game;
}

void game_destroy(Game *game) {
    for (uint32_t i = 0; i < game->count; i++) tumble_destroy(game->players[i].client);
    local_server_close(&game->server);
    free(game);
}

static const Player *player_of(const Contestant *player) {
    return players_find(sim_players(player->game->server.sim), sim_world(player->game->server.sim),
                        player->session->number);
}

const Character *character_of(const Contestant *player) {
    return world_character(sim_world(player->game->server.sim), player_of(player)->character);
}

static void run_frame(Contestant *player) {
    double own_now = player->clock_start + player->game->server.now * player->clock_rate;
    for (TumbleEvent event; tumble_poll(player->client, own_now, &event);)
        if (player->listener.take) player->listener.take(player->listener.context, &event);
}

Contestant *game_join(Game *game, LinkFaults faults, Vec3 position) {
    Contestant *player = &game->players[game->count++];
    Claims claims = {.user_id = game->count, .name = {(char)('A' + game->count - 1)}};
    TumbleClient *client = local_server_join(&game->server, faults, &game->random, &claims, position);
    *player = (Contestant){game,
                           array_last(&game->server.match->sessions),
                           client,
                           simulated_link(client->transport, true),
                           .clock_start = 100,
                           .clock_rate = 1,
                           game->listener};
    steer(player, 0, 0, 0);
    game_run(game, 150);
    cr_assert(tumble_state(client) == TUMBLE_JOINED);
    /* So that what is lost from here on does not depend on how many packets the join took. */
    simulated_link(client->transport, false)->random = (Random){random_bits(&game->random)};
    player->up->random = (Random){random_bits(&game->random)};
    return player;
}

static void keep_printed(Game *game) {
    const ScriptsReport *report = &sim_report(game->server.sim)->scripts;
    for (uint32_t i = 0; i < report->line_count; i++) {
        if (report->lines[i].kind != LINE_PRINT) cr_assert_fail("%s", report->lines[i].text);
        size_t length = strlen(game->printed);
        snprintf(game->printed + length, sizeof game->printed - length, "%s\n", report->lines[i].text);
    }
}

void game_run(Game *game, uint32_t ticks) {
    Contestant *end = game->players + game->count;
    while (ticks--) {
        local_server_tick(&game->server);
        keep_printed(game);
        for (Contestant *player = game->players; player < end; player++) run_frame(player);
    }
}

void steer(Contestant *player, float x, float z, uint32_t buttons) {
    tumble_set_input(player->client, &(TumbleInput){sizeof(TumbleInput), {x, z}, {x, 0, z}, buttons});
}

Vec3 drawn_position(const Contestant *player) {
    TumbleCharacter own = {sizeof own};
    if (!tumble_own_character(player->client, &own)) cr_assert_fail("the client has no character");
    return vec3(own.pose.position[0], own.pose.position[1], own.pose.position[2]);
}

uint32_t count_printed(const Game *game, const char *line) {
    uint32_t count = 0;
    for (const char *at = game->printed; *at; at += strcspn(at, "\n"), at += *at != 0)
        count += strcspn(at, "\n") == strlen(line) && strncmp(at, line, strlen(line)) == 0;
    return count;
}

TumbleId id_named(const Game *game, const char *path) {
    const World *world = sim_world(game->server.sim);
    const Instance *instance = world_find(world, world->workspace, path);
    if (!instance) cr_assert_fail("the server has no %s", path);
    return instance_id_pack(instance->id);
}

Pose true_pose(const Game *game, TumbleId part) {
    return world_part_pose(sim_world(game->server.sim),
                           world_part(sim_world(game->server.sim), instance_id_unpack(part)));
}

Pose drawn_pose(const Contestant *player, TumbleId part) {
    TumblePose drawn;
    Pose pose;
    if (!tumble_pose(player->client, part, &drawn)) cr_assert_fail("the client has no such part");
    memcpy(&pose, &drawn, sizeof pose);
    return pose;
}
