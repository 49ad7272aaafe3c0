/* The client's decoders: each piece is a message from the server, and a game reads all that it can after them. */
#include "tests/fuzz/frame.h"
#include "tests/local_server.h"
#include "tests/replicate/reading.h"

static bool discard(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)context, (void)reliable, (void)bytes, (void)count;
    return true;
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
    for (TumbleId id = tumble_next(client, 0); id; id = tumble_next(client, id)) {
        tumble_limbs(client, id, &(TumbleLimb){0}, 1);
        tumble_tracks(client, id, &(TumbleTrack){0}, 1);
    }
    core_destroy(client);
}

/* A player's first moments in a world, as the real server tells them. */
static void record_visit(const char *world_path) {
    LocalServer server;
    fuzz_require(local_server_open(&server, world_path, NULL));
    TumbleClient *client = local_server_connect(&server, (LinkFaults){0}, 1, NULL);
    tumble_set_checking(client, true);
    for (int tick = 0; tick < 30; tick++) {
        for (NetEvent event; net_poll(client->transport, &event);) {
            if (event.kind == NET_CONNECTED) core_say_hello(client);
            if (event.kind != NET_MESSAGE) continue;
            fuzz_seed_piece(event.bytes, event.count);
            core_receive(client, server.now, event.bytes, event.count);
        }
        poll(client, server.now);
        local_server_tick(&server);
    }
    fuzz_require(tumble_state(client) == TUMBLE_JOINED);
    fuzz_end_seed();
    tumble_destroy(client);
    local_server_close(&server);
}

void fuzz_make_seeds(void) {
    record_visit(SOURCE_ROOT "/tests/fuzz/world.json");
    record_visit(SOURCE_ROOT "/configs/players/lobby.json");
    record_visit(SOURCE_ROOT "/configs/examples/duel.json");
    record_visit(SOURCE_ROOT "/configs/players/skid_car.json");
}
