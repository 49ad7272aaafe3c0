/* The handshake and its limits, over real sockets on loopback. */
#include "server/host/sessions.h"
#include "tests/expect.h"

#include <string.h>

typedef struct Bench {
    Settings settings;
    World *world;
    Replicator *replicator;
    Sessions *sessions;
    NetHost *client;
    bool welcomed, closed;
    Goodbye goodbye;
    char text[PROTOCOL_MAX_REASON_BYTES + 1];
} Bench;

static void tick(Bench *bench) {
    sessions_receive(bench->sessions);
    world_step(bench->world);
    replicator_publish(bench->replicator);
    sessions_flush(bench->sessions);
    net_wait(bench->client, 1);
    for (NetEvent event; net_poll(bench->client, &event);) {
        Wire w = wire_reader(event.bytes, event.count);
        uint32_t kind = wire_get(&w, UINT32_MAX);
        bench->closed |= event.kind == NET_DISCONNECTED;
        bench->welcomed |= kind == MESSAGE_WELCOME;
        if (kind != MESSAGE_GOODBYE) continue;
        wire_goodbye(&w, &bench->goodbye);
        snprintf(bench->text, sizeof bench->text, "%s", bench->goodbye.text);
    }
    net_flush(bench->client);
}

static void say(Bench *bench, const char *bytes, size_t count) {
    for (int tries = 0; !net_send(bench->client, 0, true, (const uint8_t *)bytes, count); tries++) {
        cr_assert(tries < 5000);
        tick(bench);
    }
}

static Bench *open_bench(void) {
    Bench *bench = memory_new(1, sizeof *bench);
    bench->settings = (Settings){.max_players = 1, .max_message_rate = 100, .timeout = 30, .handshake_timeout = 5};
    cr_assert(net_address_parse("127.0.0.1:0", &bench->settings.game_address, NULL));
    bench->world = world_create(&(WorldDef){.simulated = true});
    bench->replicator = replicator_create(bench->world, &(ReplicatorDef){3, 24000, 256000, 1 << 20});
    bench->sessions = sessions_create(&bench->settings, bench->replicator, bench->world, NULL);
    bench->client = net_connect(&(NetClientDef){net_local_address(bench->sessions->host), 30000, 30000}, NULL);
    return bench;
}

static void expect_closed(Bench *bench, CloseReason reason, const char *words) {
    for (int ticks = 0; !bench->closed && ticks < 5000; ticks++) tick(bench);
    cr_assert(bench->closed && bench->goodbye.reason == reason && strstr(bench->text, words), "%s", bench->text);
    cr_assert(bench->sessions->closed[reason] == 1 && !bench->sessions->counts[ROLE_PLAYER]);
    net_destroy(bench->client);
    sessions_destroy(bench->sessions);
    replicator_destroy(bench->replicator);
    world_free(bench->world);
    free(bench);
}

Test(sessions, a_mismatched_client_is_told_both_versions) {
    Bench *bench = open_bench();
    say(bench, "\1\x09\x07???", 6);
    expect_closed(bench, CLOSE_VERSION, "versions 1 to 1, and the client 7 to 9");
}

Test(sessions, a_later_client_that_still_speaks_this_version_is_admitted) {
    Bench *bench = open_bench();
    say(bench, "\1\x09\1\0Al\0more", 11);
    say(bench, "\x63unknown", 8);
    for (int ticks = 0; !bench->welcomed && ticks < 5000; ticks++) tick(bench);
    cr_assert(bench->welcomed && bench->sessions->counts[ROLE_PLAYER] == 1);
    sessions_drain(bench->sessions);
    expect_closed(bench, CLOSE_SHUTDOWN, "shutting down");
}

Test(sessions, a_silent_client_is_turned_away) { expect_closed(open_bench(), CLOSE_NO_HELLO, "hello"); }

Test(sessions, a_name_with_control_characters_is_refused) {
    Bench *bench = open_bench();
    say(bench, "\1\1\1\0A\nl", 8);
    expect_closed(bench, CLOSE_MALFORMED, "control characters");
}

Test(sessions, a_report_of_packets_never_sent_drops_its_sender) {
    Bench *bench = open_bench();
    say(bench, "\1\1\1\0Al", 7);
    say(bench, "\6\2\6\xff\xff\x7f\0\0\0", 9);
    expect_closed(bench, CLOSE_MALFORMED, "malformed");
}

Test(sessions, a_flood_of_messages_drops_its_sender) {
    Bench *bench = open_bench();
    say(bench, "\1\1\1\0Al", 7);
    for (int i = 0; i < 1000; i++) say(bench, "\x63", 1);
    expect_closed(bench, CLOSE_FLOOD, "too many messages");
}

Test(transport, what_a_stalled_peer_can_have_queued_is_capped) {
    Bench *bench = open_bench();
    say(bench, "\1\1\1\0Al", 7);
    static const uint8_t block[1000] = {0x63};
    int accepted = 0;
    while (accepted < 10000 && net_send(bench->client, 0, true, block, sizeof block)) accepted++;
    cr_assert(accepted == NET_MAX_QUEUED_BYTES / 1000);
    cr_assert(!net_send(bench->client, 0, false, block, NET_MAX_DATAGRAM_BYTES));
    bench->settings.max_message_rate = 10;
    expect_closed(bench, CLOSE_FLOOD, "too many messages");
}

Test(log, keeps_a_name_on_its_line) {
    char text[200] = "";
    Log log = {fmemopen(text, sizeof text, "w"), LOG_INFO};
    log_write(&log, LOG_DEBUG, "hidden");
    log_write(&log, LOG_WARNING, "%s", "a\nb\x1b");
    fclose(log.to);
    cr_assert(strcmp(strchr(text, 'Z'), "Z warning a\\x0ab\\x1b\n") == 0, "%s", text);
}

Test(sessions, a_client_that_takes_nothing_in_is_dropped_and_told_why) {
    Bench *bench = open_bench();
    world_observe(bench->world, replicator_observer(bench->replicator));
    say(bench, "\1\1\1\0Al", 7);
    char text[WORLD_MAX_ATTRIBUTE_BYTES - 100] = "";
    for (int ticks = 0; !bench->sessions->closed[CLOSE_TOO_SLOW] && ticks < 5000; ticks++) {
        memset(text, 'a' + ticks % 26, sizeof text - 1);
        world_set_attribute(bench->world, bench->world->workspace, "text", value_string(text), NULL);
        tick(bench);
    }
    world_unobserve(bench->world, bench->replicator);
    expect_closed(bench, CLOSE_TOO_SLOW, "too far behind");
}
