/* tumble watch */
#include "apps/cli/commands.h"
#include "apps/cli/credentials.h"
#include "apps/cli/watch_output.h"
#include "base/array.h"
#include "base/clock.h"
#include "base/flags.h"
#include "client/tumble_client.h"

#include <math.h>
#include <stdio.h>

enum { WAIT_MS = 20 };

/* Nothing is printed until the join is over, since a part of the world would pass for all of it. */
static void follow(TumbleClient *client, double seconds, bool last) {
    uint64_t start = clock_now_ns();
    bool once = seconds == 0, printed = false;
    if (once) seconds = INFINITY;
    for (double now = 0; now < seconds && tumble_state(client) != TUMBLE_CLOSED && !ferror(stdout);) {
        tumble_wait(client, WAIT_MS);
        now = (double)(clock_now_ns() - start) * 1e-9;
        /* A slow reader must not keep the drain from ending. */
        for (TumbleEvent event; now < seconds && tumble_poll(client, now, &event);) {
            if (event.kind != TUMBLE_EVENT_SNAPSHOT || tumble_state(client) != TUMBLE_JOINED) continue;
            if (once) seconds = 0;
            if (last) continue;
            watch_print(client, tumble_tick(client));
            printed = true;
            now = (double)(clock_now_ns() - start) * 1e-9;
        }
    }
    if (printed || !tumble_tick(client)) return;
    double progress = tumble_stat(client, TUMBLE_STAT_JOIN_PROGRESS);
    if (progress < 1) fprintf(stderr, "tumble watch: only %d%% of the world had come\n", (int)(100 * progress));
    watch_print(client, tumble_tick(client));
}

int command_watch(int count, char **words) {
    const char *address = NULL;
    double seconds = INFINITY;
    bool last = false;
    Credentials credentials = {0};
    const Flag flags[] = {
        {"HOST:PORT", .type = FLAG_TEXT, .value = &address, .required = true, .help = "the server's game address"},
        {"--seconds", "S", FLAG_NUMBER, &seconds, 0, 1e9,
         .help = "how long to watch (until the server stops); 0 prints the world once, as soon as all of it has come"},
        {"--last", .type = FLAG_SWITCH, .value = &last, .help = "print only the final state"},
        CREDENTIALS_TOKEN_FLAG(&credentials),
        CREDENTIALS_KEY_FLAGS(&credentials),
    };
    CommandLine line = {"tumble watch", "Joins as a spectator, and prints its copy of the world after each snapshot.",
                        flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;
    Error err;
    if (!credentials_load(&credentials, address, &err)) {
        fprintf(stderr, "tumble watch: %s\n", err.text);
        return EXIT_REFUSED;
    }

    TumbleOptions options = {sizeof options, TUMBLE_SPECTATOR, "watch",
                             .token = credentials_token(&credentials, 0, "watch", true)};
    TumbleClient *client = tumble_connect(address, &options);
    follow(client, seconds, last);
    bool closed = tumble_state(client) == TUMBLE_CLOSED, saw = tumble_tick(client) != 0;
    int32_t reason = tumble_close_reason(client);
    if (closed || !saw)
        fprintf(stderr, "tumble watch: %s: %s\n", address,
                closed ? tumble_close_text(client) : "the server did not answer");
    tumble_destroy(client);
    if (closed && reason == TUMBLE_CLOSE_UNUSABLE) return EXIT_REFUSED;
    return saw && (!closed || reason == TUMBLE_CLOSE_SHUTDOWN) ? EXIT_SUCCESS : EXIT_FAILURE;
}
