/* The server's decoders, behind the cipher: each piece is a message from a client with a good token, after a byte that
 * says who sends it and how. The game ticks, so that scripts and characters get what was read. */
#include "client/core.h"
#include "server/host/arrivals.h"
#include "server/host/script_link.h"
#include "tests/fuzz/frame.h"

#include <string.h>
#include <time.h>

enum { CALLERS = 2, CALLER_MASK = 1, RELIABLY = 2, THEN_TICK = 4, CALL_AGAIN = 8, AS_SPECTATOR = 16, MAX_TICKS = 40 };

typedef struct Stage {
    Settings settings;
    Sim *sim;
    Replicator *replicator;
    Sessions *sessions;
    ScriptLink link;
    NetHost *callers[CALLERS];
    uint32_t ticks;
    TumbleClient *listener; /* while a seed is made: the first caller's */
} Stage;

/* True if the caller has just connected. */
static bool hear(Stage *stage, NetHost *caller) {
    bool connected = false;
    for (NetEvent event; caller && net_poll(caller, &event);) {
        connected |= event.kind == NET_CONNECTED;
        if (event.kind == NET_MESSAGE && stage->listener)
            core_receive(stage->listener, stage->ticks / 60.0, event.bytes, event.count);
    }
    return connected;
}

static void tick(Stage *stage) {
    stage->ticks++;
    sessions_receive(stage->sessions);
    sim_tick(stage->sim, &stage->sessions->input);
    sim_input_clear(&stage->sessions->input);
    script_link_pass_on(&stage->link, stage->sim, stage->sessions);
    arrivals_tell_viewers(stage->sim, stage->sessions);
    replicator_publish(stage->replicator);
    script_link_kick(stage->sim, stage->sessions);
    sessions_flush(stage->sessions);
    for (int i = 0; i < CALLERS; i++) hear(stage, stage->callers[i]);
}

/* The earlier connection is left open, so that the new one takes its Player over. */
static void call(Stage *stage, uint32_t who, bool spectator) {
    Token token = token_make(&stage->settings.key, &(Claims){(uint64_t)time(NULL) + 600, who, spectator, "Al", "S"});
    NetHost *earlier = stage->callers[who];
    stage->callers[who] = NULL;
    NetHost *caller = net_connect(&(NetClientDef){net_local_address(stage->sessions->host), 9000, 9000, &token}, NULL);
    fuzz_require(caller);
    for (int tries = 0; tries < 4 && !hear(stage, caller); tries++) tick(stage);
    stage->callers[who] = caller;
    static const uint8_t hello[] = {MESSAGE_HELLO, 1, 1, 0, 'A', 0};
    if (earlier) net_send(caller, 0, true, hello, sizeof hello), net_flush(caller), tick(stage);
    net_destroy(earlier);
}

static void play(Stage *stage, uint8_t how, const uint8_t *bytes, size_t count) {
    uint32_t who = how & CALLER_MASK;
    if (!stage->callers[who] || how & CALL_AGAIN) call(stage, who, how & AS_SPECTATOR);
    if (count) net_send(stage->callers[who], 0, how & RELIABLY, bytes, count);
    net_flush(stage->callers[who]);
    if (how & THEN_TICK) tick(stage);
}

static void open_stage(Stage *stage) {
    *stage = (Stage){{.token_key = "",
                      .server_id = "S",
                      .max_players = 2,
                      .max_spectators = 1,
                      .max_message_rate = 100,
                      .max_remote_rate = 20,
                      .timeout = 60,
                      .handshake_timeout = 60}};
    fuzz_require(net_address_parse("127.0.0.1:0", &stage->settings.game_address, NULL));
    stage->sim = sim_create(&(SimDef){.world_path = SOURCE_ROOT "/tests/fuzz/world.json"}, NULL);
    fuzz_require(stage->sim);
    stage->replicator = replicator_create(sim_world(stage->sim), &(ReplicatorDef){3, 24000, 1000000, 1 << 20});
    sim_observe(stage->sim, replicator_observer(stage->replicator));
    stage->sessions = sessions_create(&stage->settings, stage->replicator, sim_world(stage->sim), NULL);
    fuzz_require(stage->sessions);
    stage->sessions->players = sim_players(stage->sim);
}

static void close_stage(Stage *stage) {
    for (int i = 0; i < CALLERS; i++) net_destroy(stage->callers[i]), stage->callers[i] = NULL;
    tick(stage);
    sessions_destroy(stage->sessions);
    sim_unobserve(stage->sim, stage->replicator);
    replicator_destroy(stage->replicator);
    sim_destroy(stage->sim);
}

void fuzz_one(const uint8_t *bytes, size_t count) {
    Stage stage;
    open_stage(&stage);
    for (FuzzPieces pieces = {bytes, count}; fuzz_next_piece(&pieces);)
        if (pieces.count && stage.ticks < MAX_TICKS) play(&stage, pieces.piece[0], pieces.piece + 1, pieces.count - 1);
    tick(&stage);
    close_stage(&stage);
}

static void note_and_play(Stage *stage, uint8_t how, const uint8_t *bytes, size_t count) {
    uint8_t piece[NET_MAX_DATAGRAM_BYTES] = {how};
    memcpy(piece + 1, bytes, count);
    fuzz_seed_piece(piece, 1 + count);
    play(stage, how, bytes, count);
}

static void send_up(void *stage, bool reliable, const uint8_t *bytes, size_t count) {
    note_and_play(stage, reliable ? RELIABLY : 0, bytes, count);
}

/* A real client joins, walks, presses an action, sends a remote event, and joins again. */
void fuzz_make_seeds(void) {
    Stage stage;
    open_stage(&stage);
    TumbleClient *client = stage.listener = core_create(&(TumbleOptions){0});
    client->sender = (Sender){send_up, &stage};
    tumble_set_checking(client, true);
    tumble_set_focus(client, 1, 2, 3);
    core_say_hello(client);
    for (int frame = 0; frame < 24; frame++) {
        note_and_play(&stage, THEN_TICK, (const uint8_t *)"", 0);
        tumble_set_input(client, &(TumbleInput){sizeof(TumbleInput), {1, 0}, {0, 0, 1}, TUMBLE_JUMP, 1, 1});
        tumble_set_action(client, "fire", (float)(frame % 2));
        for (TumbleEvent event; tumble_poll(client, frame / 60.0, &event);) continue;
        core_report(client);
        TumbleId talk = tumble_find(client, tumble_workspace(client), "Talk");
        TumbleValue values[] = {{TUMBLE_MAP, 1}, {TUMBLE_STRING, .text = "to"},        {TUMBLE_LIST, 2},
                                {TUMBLE_VECTOR}, {TUMBLE_REFERENCE, .instance = talk}, {TUMBLE_NUMBER, .number = 0.1}};
        if (frame == 20) fuzz_require(tumble_send(client, talk, values, COUNT_OF(values)));
    }
    fuzz_require(stage.sessions->remotes_received == 1 && tumble_character(client));
    stage.listener = NULL;
    note_and_play(&stage, CALL_AGAIN | THEN_TICK, (const uint8_t *)"", 0);
    fuzz_require(stage.sessions->resumed == 1);
    fuzz_end_seed();
    core_destroy(client);
    close_stage(&stage);
}
