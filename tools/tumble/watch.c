/* tumble watch */
#include "base/array.h"
#include "base/clock.h"
#include "base/flags.h"
#include "client/tumble_client.h"
#include "tools/tumble/commands.h"
#include "tools/tumble/credentials.h"
#include "tools/tumble/json_lines.h"
#include "world/world.h"

#include <inttypes.h>

enum { WAIT_MS = 20 };

static bool is_in_workspace(const TumbleClient *client, TumbleId instance) {
    while (instance && instance != tumble_workspace(client)) instance = tumble_parent(client, instance);
    return instance != 0;
}

static void print_parts(const TumbleClient *client) {
    printf("{\"tick\": %" PRIu64 ", \"parts\": {", tumble_tick(client));
    const char *separator = "";
    char path[WORLD_PATH_BYTES];
    unsigned anchored_count = 0;
    for (TumbleId id = tumble_next(client, 0); id; id = tumble_next(client, id)) {
        TumblePose pose;
        TumbleValue anchored;
        if (!tumble_is_a(client, id, "Part") || !is_in_workspace(client, id)) continue;
        tumble_property(client, id, "anchored", &anchored);
        anchored_count += anchored.integer != 0;
        if (anchored.integer || !tumble_latest_pose(client, id, &pose)) continue;
        const float *p = pose.position, *q = pose.orientation;
        tumble_path(client, id, path, sizeof path);
        fputs(separator, stdout);
        json_print_string(path);
        fputs(": {", stdout);
        json_print_pose((Pose){{p[0], p[1], p[2]}, {q[0], q[1], q[2], q[3]}});
        putchar('}');
        separator = ", ";
    }
    printf("}, \"anchored\": %u}\n", anchored_count);
    fflush(stdout);
}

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
            print_parts(client);
            printed = true;
            now = (double)(clock_now_ns() - start) * 1e-9;
        }
    }
    if (printed || !tumble_tick(client)) return;
    double progress = tumble_stat(client, TUMBLE_STAT_JOIN_PROGRESS);
    if (progress < 1) fprintf(stderr, "tumble watch: only %d%% of the world had come\n", (int)(100 * progress));
    print_parts(client);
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
