/* The client's decoders: each piece is a message from the server, and a game reads all that it can after them. */
#include "client/core.h"
#include "server/host/pilot.h"
#include "server/replicate/replicator.h"
#include "server/sim/sim.h"
#include "tests/fuzz/frame.h"
#include "tests/replicate/reading.h"

static void discard(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)context, (void)reliable, (void)bytes, (void)count;
}

static void poll(TumbleClient *client, double now) {
    tumble_set_input(client, &(TumbleInput){sizeof(TumbleInput), {1, 0}, .buttons = TUMBLE_JUMP});
    for (TumbleEvent event; tumble_poll(client, now, &event);)
        for (uint32_t i = 0; event.kind == TUMBLE_EVENT_REMOTE && i < tumble_remote_count(client); i++)
            tumble_remote_value(client, i, &(TumbleValue){0});
    core_report(client);
}

void fuzz_one(const uint8_t *bytes, size_t count) {
    TumbleClient *client = core_create(&(TumbleOptions){0});
    client->sender = (Sender){discard};
    tumble_predict(client);
    double now = 0;
    for (FuzzPieces messages = {bytes, count}; fuzz_next_piece(&messages);) {
        core_receive(client, now += 0.02, messages.piece, messages.count);
        poll(client, now);
    }
    fuzz_require(read_everything(client) == tumble_stat(client, TUMBLE_STAT_INSTANCES));
    tumble_raycast(client, (float[]){0, 50, 0}, (float[]){1, -100, 1}, &(TumbleHit){0});
    tumble_own_character(client, &(TumbleCharacter){sizeof(TumbleCharacter)});
    core_destroy(client);
}

/* A player's first moments in a world, as the real server tells them. */
typedef struct Visit {
    TumbleClient *client;
    Viewer *viewer;
    Pilot pilot;
} Visit;

static void send_down(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    fuzz_seed_piece(bytes, count);
    core_receive(((Visit *)context)->client, 0, bytes, count);
}

static void send_up(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    Visit *visit = context;
    Wire w = wire_reader(bytes + 1, count - 1), section;
    for (uint32_t kind; wire_next_block(&w, &kind, &section);)
        fuzz_require(kind == SECTION_INPUT ? pilot_receive(&visit->pilot, &section)
                                           : viewer_receive(visit->viewer, kind, &section));
}

static void send_own_state(Visit *visit, const Sim *sim) {
    const Player *player = players_find(sim_players(sim), sim_world(sim), 0);
    viewer_set_player(visit->viewer, player->instance.id, player->character);
    pilot_next(&visit->pilot);
    OwnState own = pilot_own_state(&visit->pilot, sim_world(sim), player->character);
    Bytes message = {0};
    Wire w = message_begin(&message, MESSAGE_OWN_STATE);
    wire_own_state(&w, &own);
    if (own.tick % 3 == 0) message_send((Sender){send_down, visit}, false, &message);
    array_free(&message);
}

static void record_visit(const char *world_path) {
    Sim *sim = sim_create(&(SimDef){.world_path = world_path}, NULL);
    fuzz_require(sim);
    Replicator *replicator = replicator_create(sim_world(sim), &(ReplicatorDef){3, 24000, 256000, 1 << 20});
    sim_observe(sim, replicator_observer(replicator));
    Visit visit = {core_create(&(TumbleOptions){0})};
    visit.client->sender = (Sender){send_up, &visit};
    tumble_set_checking(visit.client, true);
    visit.viewer = viewer_create(replicator, (Sender){send_down, &visit}, 1100);
    SimInput input = {0};
    sim_input_join(&input, 0, 1, "Al");
    for (int tick = 0; tick < 24; tick++) {
        sim_tick(sim, &input);
        sim_input_clear(&input);
        const ScriptsReport *report = &sim_report(sim)->scripts;
        for (uint32_t i = 0; i < report->post_count; i++)
            replicator_post(replicator, NULL, &report->posts[i].message, report->posts[i].reliable);
        send_own_state(&visit, sim);
        replicator_publish(replicator);
        poll(visit.client, tick / 60.0);
    }
    fuzz_require(tumble_state(visit.client) == TUMBLE_JOINED);
    fuzz_end_seed();
    sim_input_free(&input);
    core_destroy(visit.client);
    sim_unobserve(sim, replicator);
    replicator_destroy(replicator);
    sim_destroy(sim);
}

void fuzz_make_seeds(void) {
    record_visit(SOURCE_ROOT "/tests/fuzz/world.json");
    record_visit(SOURCE_ROOT "/configs/players/lobby.json");
    record_visit(SOURCE_ROOT "/configs/players/skid_car.json");
}
