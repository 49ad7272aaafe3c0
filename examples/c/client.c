/* Joins a server, walks along +X for a while, and prints where everything is.
 *
 *     cc client.c -o client $(pkg-config --cflags --libs tumble-client)
 *     ./client 127.0.0.1:7777 [SECONDS] */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <tumble_client.h>

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Where a game would draw. */
static void print_poses(const TumbleClient *client) {
    uint32_t count = tumble_poses(client, TUMBLE_POSES_ALL, NULL, NULL, 0);
    TumbleId *parts = calloc(count, sizeof *parts);
    TumblePose *poses = calloc(count, sizeof *poses);
    if (parts && poses) {
        tumble_poses(client, TUMBLE_POSES_ALL, parts, poses, count);
        for (uint32_t i = 0; i < count; i++) {
            const float *at = poses[i].position;
            printf("%s %s at %.2f %.2f %.2f\n", tumble_class(client, parts[i]), tumble_name(client, parts[i]), at[0],
                   at[1], at[2]);
        }
    }
    free(parts);
    free(poses);
}

int main(int argc, char **argv) {
    TumbleOptions options = {.size = sizeof options, .name = "C"};
    TumbleClient *client = tumble_connect(argc > 1 ? argv[1] : "127.0.0.1:7777", &options);
    tumble_predict(client);

    double left = argc > 2 ? strtod(argv[2], NULL) : 2, before = seconds();
    while (left > 0 && tumble_state(client) != TUMBLE_CLOSED) {
        tumble_wait(client, 16); /* a game waits for its next frame instead */
        double now = seconds(), elapsed = now - before;
        before = now;
        for (TumbleEvent event; tumble_poll(client, now, &event);)
            if (event.kind == TUMBLE_EVENT_STATE && tumble_state(client) == TUMBLE_JOINED) puts("joined");

        TumbleClient *next = tumble_follow(client); /* if a script has sent the player to another server */
        if (next) tumble_destroy(client), client = next;
        if (!tumble_character(client)) continue;
        tumble_set_input(client, &(TumbleInput){.size = sizeof(TumbleInput), .move = {1, 0}});
        left -= elapsed < 0.05 ? elapsed : 0.05; /* a stall is no walk */
    }

    int closed = tumble_state(client) == TUMBLE_CLOSED;
    if (closed)
        fprintf(stderr, "closed: %s\n", tumble_close_text(client));
    else
        print_poses(client);
    tumble_destroy(client);
    return closed;
}
