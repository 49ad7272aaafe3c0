/* The match's decoders: each piece is a message from a client with a good token, after a byte that says who sends it
 * and how. The game ticks, so that scripts and characters get what was read. */
#include "tests/fuzz/frame.h"
#include "tests/local_server.h"

#include <string.h>

enum { CALLERS = 2, CALLER_MASK = 1, RELIABLY = 2, THEN_TICK = 4, CALL_AGAIN = 8, AS_SPECTATOR = 16, MAX_TICKS = 40 };

typedef struct Stage {
    LocalServer server;
    Transport *callers[CALLERS];
    uint32_t ticks;
    TumbleClient *listener; /* while a seed is made: the first caller's */
} Stage;

static void tick(Stage *stage) {
    stage->ticks++;
    local_server_tick(&stage->server);
    for (int i = 0; i < CALLERS; i++)
        for (NetEvent event; stage->callers[i] && net_poll(stage->callers[i], &event);)
            if (event.kind == NET_MESSAGE && stage->listener)
                core_receive(stage->listener, stage->server.now, event.bytes, event.count);
}

/* The earlier connection is left open, so that the new one takes its Player over. */
static void call(Stage *stage, uint32_t who, bool spectator) {
    Transport *earlier = stage->callers[who];
    stage->callers[who] =
        simulated_connect(stage->server.gateway.transports[0], (LinkFaults){0}, 0, &(Claims){0, who, spectator, "Al"});
    static const uint8_t hello[] = {MESSAGE_HELLO, 1, 1, 0, 'A', 0};
    if (earlier) net_send(stage->callers[who], 0, true, hello, sizeof hello), tick(stage);
    net_destroy(earlier);
}

static void play(Stage *stage, uint8_t how, const uint8_t *bytes, size_t count) {
    uint32_t who = how & CALLER_MASK;
    if (!stage->callers[who] || how & CALL_AGAIN) call(stage, who, how & AS_SPECTATOR);
    if (count) net_send(stage->callers[who], 0, how & RELIABLY, bytes, count);
    if (how & THEN_TICK) tick(stage);
}

static void open_stage(Stage *stage) {
    *stage = (Stage){0};
    fuzz_require(local_server_open(&stage->server, SOURCE_ROOT "/tests/fuzz/world.json", NULL));
    stage->server.match->def.limits = (MatchLimits){2, 1, 16, 100, 20, 60, 60};
}

static void close_stage(Stage *stage) {
    for (int i = 0; i < CALLERS; i++) net_destroy(stage->callers[i]), stage->callers[i] = NULL;
    tick(stage);
    local_server_close(&stage->server);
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

static bool send_up(void *stage, bool reliable, const uint8_t *bytes, size_t count) {
    note_and_play(stage, reliable ? RELIABLY : 0, bytes, count);
    return true;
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
    fuzz_require(stage.server.match->counts.remotes_received == 1 && tumble_character(client));
    stage.listener = NULL;
    note_and_play(&stage, CALL_AGAIN | THEN_TICK, (const uint8_t *)"", 0);
    fuzz_require(stage.server.match->counts.resumed == 1);
    fuzz_end_seed();
    core_destroy(client);
    close_stage(&stage);
}
