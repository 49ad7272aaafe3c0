/* The hello and a session's limits, with nothing between the test and the match. */
#include "server/match/match.h"
#include "tests/expect.h"
#include "world/classes/containers.h"

#include <string.h>

typedef struct Bench {
    Log log;
    Match *match;
    SessionId session;
    bool welcomed, closed;
    Goodbye goodbye;
    char text[PROTOCOL_MAX_REASON_BYTES + 1];
} Bench;

static void tick(Bench *bench) {
    match_set_time(bench->match, (double)bench->match->steps / TICKS_PER_SECOND);
    match_step(bench->match);
    match_publish(bench->match);
    for (Outbox outbox; match_take_outbox(bench->match, &outbox);) {
        for (OutboxMessage message; outbox_next(&outbox, &message);) {
            Wire w = wire_reader(message.bytes, message.count);
            uint32_t kind = wire_get(&w, UINT32_MAX);
            bench->welcomed |= kind == MESSAGE_WELCOME;
            if (kind != MESSAGE_GOODBYE) continue;
            wire_goodbye(&w, &bench->goodbye);
            snprintf(bench->text, sizeof bench->text, "%s", bench->goodbye.text);
        }
        bench->closed |= outbox.closes;
    }
}

static void say(Bench *bench, const char *bytes, size_t count) {
    match_receive(bench->match, bench->session, (const uint8_t *)bytes, count);
}

static Bench *open_bench(void) {
    Bench *bench = memory_new(1, sizeof *bench);
    bench->log = (Log){stderr, LOG_ERROR};
    Sim *sim = sim_create(&(SimDef){SOURCE_ROOT "/configs/players/lobby.json"}, NULL);
    bench->match =
        match_create(&(MatchDef){sim, NULL, {3, 24000, 256000, 1 << 20}, {1, 0, 1, 100, 100, 5, 30}, &bench->log});
    bench->session = match_connect(bench->match, &(MatchClient){.max_payload = 1172});
    return bench;
}

static void expect_closed(Bench *bench, CloseReason reason, const char *words) {
    for (int ticks = 0; !bench->closed && ticks < 5000; ticks++) tick(bench);
    cr_assert(bench->closed && bench->goodbye.reason == reason && strstr(bench->text, words), "%s", bench->text);
    cr_assert(bench->match->counts.closed[reason] == 1 && !bench->match->counts.present[ROLE_PLAYER]);
    Sim *sim = bench->match->def.sim;
    match_destroy(bench->match);
    sim_destroy(sim);
    free(bench);
}

Test(sessions, a_mismatched_client_is_told_both_versions) {
    Bench *bench = open_bench();
    say(bench, "\1\x09\x07???", 6);
    expect_closed(bench, CLOSE_VERSION, "versions 1 to 1, and the client 7 to 9");
}

Test(sessions, a_later_client_that_still_speaks_this_version_is_admitted) {
    Bench *bench = open_bench();
    say(bench, "\1\x09\1\0Al\0\0more", 12);
    say(bench, "\x63unknown", 8);
    for (int ticks = 0; !bench->welcomed && ticks < 5000; ticks++) tick(bench);
    cr_assert(bench->welcomed && bench->match->counts.present[ROLE_PLAYER] == 1);
    match_close_all(bench->match);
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

Test(sessions, one_whose_transport_refuses_a_reliable_message_is_dropped) {
    Bench *bench = open_bench();
    say(bench, "\1\1\1\0Al", 7);
    tick(bench);
    match_note_send_failed(bench->match, bench->session);
    expect_closed(bench, CLOSE_TOO_SLOW, "too far behind");
}

Test(sessions, a_client_that_takes_nothing_in_is_dropped_and_told_why) {
    Bench *bench = open_bench();
    World *world = (World *)sim_world(bench->match->def.sim);
    say(bench, "\1\1\1\0Al", 7);
    char text[WORLD_MAX_ATTRIBUTE_BYTES - 100] = "";
    for (int ticks = 0; !bench->closed && ticks < 5000; ticks++) {
        memset(text, 'a' + ticks % 26, sizeof text - 1);
        Instance *note = world_new(world, &folder_class, NULL);
        world_set_attribute(world, note, "text", value_string(text), NULL);
        world_set_parent(world, note, world->workspace, NULL);
        tick(bench);
    }
    expect_closed(bench, CLOSE_TOO_SLOW, "too far behind");
}
