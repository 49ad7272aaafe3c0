/* walker ADDRESS TOKEN: walks and jumps about with prediction, and prints how far it got and how often it was
 * corrected. */
#include <stdio.h>
#include <time.h>
#include <tumble_client.h>

enum { SETTLING_SNAPSHOTS = 20, SNAPSHOTS = 120 };

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    TumbleClient *client = tumble_connect(argv[1], &(TumbleOptions){sizeof(TumbleOptions), .token = argv[2]});
    tumble_predict(client);
    double settled = 0;
    TumbleCharacter own = {sizeof own};
    for (int snapshots = 0; snapshots < SNAPSHOTS && tumble_state(client) != TUMBLE_CLOSED;) {
        tumble_wait(client, 8);
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        for (TumbleEvent event; tumble_poll(client, (double)now.tv_sec + (double)now.tv_nsec * 1e-9, &event);)
            snapshots += event.kind == TUMBLE_EVENT_SNAPSHOT && tumble_own_character(client, &own) && own.predicted;
        if (snapshots < SETTLING_SNAPSHOTS)
            settled = tumble_stat(client, TUMBLE_STAT_CORRECTIONS);
        else
            tumble_set_input(client, &(TumbleInput){sizeof(TumbleInput),
                                                    {0.6f, snapshots / 15 % 2 ? 0.7f : -0.7f},
                                                    .buttons = snapshots % 25 ? 0 : TUMBLE_JUMP});
    }
    printf("{\"closed\": \"%s\", \"x\": %g, \"corrections\": %g}\n",
           tumble_state(client) == TUMBLE_CLOSED ? tumble_close_text(client) : "", own.pose.position[0],
           tumble_stat(client, TUMBLE_STAT_CORRECTIONS) - settled);
    tumble_destroy(client);
}
