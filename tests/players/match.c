#include "tests/players/match.h"

#include "world/assembly.h"

#include <string.h>
#include <unistd.h>

static void write_file(const char *path, const char *text) {
    FILE *to = fopen(path, "w");
    cr_assert(to);
    for (; *text; text++) fputc(*text == '\'' ? '"' : *text == '`' ? '\'' : *text, to);
    fclose(to);
}

Match *match_create(const char *workspace, const char *objects, const char *mesh, uint64_t seed) {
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
    Match *match = match_open(world, seed);
    remove(world), remove(shape), remove(folder);
    return match;
}

Match *match_open(const char *world_path, uint64_t seed) {
    Match *match = memory_new(1, sizeof *match);
    Error err;
    match->sim = sim_create(&(SimDef){world_path}, &err);
    cr_assert(match->sim, "%s", err.text);
    match->replicator = replicator_create(sim_world(match->sim), &(ReplicatorDef){3, 24000, 256000, 8 << 20});
    sim_observe(match->sim, replicator_observer(match->replicator));
    match->random.state = seed;
    return match;
}

void match_destroy(Match *match) {
    for (Contestant *player = match->players; player < match->players + match->count; player++) {
        core_destroy(player->client);
        link_free(&player->down);
        link_free(&player->up);
        array_each(LinkDatagram, message, &player->reliable) free(message->bytes);
        array_free(&player->reliable);
    }
    sim_unobserve(match->sim, match->replicator);
    replicator_destroy(match->replicator);
    sim_destroy(match->sim);
    sim_input_free(&match->input);
    free(match);
}

static void send_down(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    Contestant *player = context;
    LinkFaults faults = player->down.faults;
    double due = player->match->now + faults.latency * (random_unit(&player->down.random) < faults.loss ? 3 : 1);
    if (reliable)
        array_push(&player->reliable, (LinkDatagram){due, memory_copy(bytes, count), count});
    else
        link_send(&player->down, player->match->now, bytes, count);
}

static void send_up(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    Contestant *player = context;
    cr_assert(count < 1100);
    if (!reliable) link_send(&player->up, player->match->now, bytes, count);
}

static const Player *player_of(const Contestant *player) {
    return players_find(sim_players(player->match->sim), sim_world(player->match->sim), player->session);
}

const Character *character_of(const Contestant *player) {
    return world_character(sim_world(player->match->sim), player_of(player)->character);
}

static uint32_t send_own_state(void *context) {
    Contestant *player = context;
    Bytes message = {0};
    uint32_t count = pilot_send_state(&player->pilot, sim_world(player->match->sim), player_of(player), player->viewer,
                                      (Sender){send_down, player}, &message);
    player->own_bytes += count;
    array_free(&message);
    return count;
}

Contestant *match_join(Match *match, LinkFaults faults, Vec3 position) {
    Contestant *player = &match->players[match->count];
    *player =
        (Contestant){match, match->count++, core_create(&(TumbleOptions){0}), .clock_start = 100, .clock_rate = 1};
    player->down = (Link){faults, {random_bits(&match->random)}};
    player->up = (Link){faults, {random_bits(&match->random)}};
    player->client->sender = (Sender){send_up, player};
    player->viewer = viewer_create(match->replicator, (Sender){send_down, player}, 1172);
    viewer_set_preface(player->viewer, (Preface){send_own_state, player});
    sim_input_join(&match->input, player->session, match->count, (char[]){(char)('A' + player->session), 0});
    sim_input_place_join(&match->input, position);
    steer(player, 0, 0, 0);
    match_run(match, 150);
    cr_assert(tumble_state(player->client) == TUMBLE_JOINED);
    return player;
}

static void take_events(Contestant *player) {
    for (TumbleEvent event; core_next_event(player->client, &event);)
        if (player->listener.take) player->listener.take(player->listener.context, &event);
}

static void deliver(Contestant *player, double now, LinkDatagram message) {
    core_receive(player->client, now, message.bytes, message.count);
    take_events(player);
    free(message.bytes);
}

static void run_frame(Contestant *player) {
    double now = player->match->now, own_now = player->clock_start + now * player->clock_rate;
    while (player->reliable.count && player->reliable.items[0].due <= now) {
        deliver(player, own_now, player->reliable.items[0]);
        memmove(player->reliable.items, player->reliable.items + 1, --player->reliable.count * sizeof(LinkDatagram));
    }
    for (LinkDatagram message; link_receive(&player->down, now, &message);) deliver(player, own_now, message);
    timeline_advance(&player->client->timeline, own_now);
    play_advance(player->client, own_now);
    take_events(player);
    core_report(player->client);
}

static void read_reports(Contestant *player) {
    for (LinkDatagram report; link_receive(&player->up, player->match->now, &report); free(report.bytes)) {
        Wire w = wire_reader(report.bytes, report.count), section;
        wire_get(&w, UINT32_MAX);
        for (uint32_t kind; wire_next_block(&w, &kind, &section);)
            if (!(kind == SECTION_INPUT ? pilot_receive(&player->pilot, &section)
                                        : viewer_receive(player->viewer, kind, &section)))
                cr_assert_fail("a report was refused");
    }
    const PlayerInput *input = pilot_next(&player->pilot);
    if (input) sim_input_play(&player->match->input, player->session, input, 0);
}

static void keep_printed(Match *match) {
    const ScriptsReport *report = &sim_report(match->sim)->scripts;
    for (uint32_t i = 0; i < report->line_count; i++) {
        if (report->lines[i].kind != LINE_PRINT) cr_assert_fail("%s", report->lines[i].text);
        size_t length = strlen(match->printed);
        snprintf(match->printed + length, sizeof match->printed - length, "%s\n", report->lines[i].text);
    }
}

void match_run(Match *match, uint32_t ticks) {
    Contestant *end = match->players + match->count;
    while (ticks--) {
        match->now += 1.0 / TICKS_PER_SECOND;
        for (Contestant *player = match->players; player < end; player++) read_reports(player);
        sim_tick(match->sim, &match->input);
        sim_input_clear(&match->input);
        keep_printed(match);
        for (Contestant *player = match->players; player < end; player++)
            viewer_set_player(player->viewer, player_of(player)->instance.id, player_of(player)->character);
        replicator_publish(match->replicator);
        for (Contestant *player = match->players; player < end; player++) run_frame(player);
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

uint32_t count_printed(const Match *match, const char *line) {
    uint32_t count = 0;
    for (const char *at = match->printed; *at; at += strcspn(at, "\n"), at += *at != 0)
        count += strcspn(at, "\n") == strlen(line) && strncmp(at, line, strlen(line)) == 0;
    return count;
}

TumbleId id_named(const Match *match, const char *path) {
    const World *world = sim_world(match->sim);
    const Instance *instance = world_find(world, world->workspace, path);
    if (!instance) cr_assert_fail("the server has no %s", path);
    return instance_id_pack(instance->id);
}

Pose true_pose(const Match *match, TumbleId part) {
    return world_part_pose(sim_world(match->sim), world_part(sim_world(match->sim), instance_id_unpack(part)));
}

Pose drawn_pose(const Contestant *player, TumbleId part) {
    TumblePose drawn;
    Pose pose;
    if (!tumble_pose(player->client, part, &drawn)) cr_assert_fail("the client has no such part");
    memcpy(&pose, &drawn, sizeof pose);
    return pose;
}
