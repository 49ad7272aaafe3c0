/* What a rollback costs a driver's client: rollback-costs WORLD SEAT, such as configs/players/driving.json
 * SprungCar/Seat. Server and client run in one process, over a link that only delays. */
#include "tests/local_server.h"
#include "world/assembly.h"

#include <stdio.h>
#include <time.h>

enum { WARM_UP_TICKS = 300, TICKS = 3600 + WARM_UP_TICKS };

#define LATENCY 0.055 /* each way, which with the input buffer makes about 10 ticks to replay */

static double processor_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **arguments) {
    static LocalServer server;
    static double costs[TICKS];
    Error err = {"usage: rollback-costs WORLD SEAT"};
    if (count != 3 || !local_server_open(&server, arguments[1], &err)) return fprintf(stderr, "%s\n", err.text), 2;
    local_server_tick(&server);
    const World *world = sim_world(server.sim);
    const Instance *seat = world_find(world, world->workspace, arguments[2]);
    if (!seat || seat->class != &vehicle_seat_class) return fprintf(stderr, "%s is no VehicleSeat\n", arguments[2]), 2;
    Vec3 above_seat = vec3_add(world_part_pose(world, (const Part *)seat).position, vec3(0, 4, 0));
    TumbleClient *client = local_server_join(&server, (LinkFaults){.latency = LATENCY}, &(Random){0}, NULL, above_seat);
    tumble_predict(client);

    uint32_t rollbacks = 0;
    uint64_t replayed = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        local_server_tick(&server);
        bool driving = tick > WARM_UP_TICKS;
        float steer = tick < WARM_UP_TICKS + 300 ? 0 : tick / 60 % 3 ? 0.8f : -0.3f;
        tumble_set_input(client, &(TumbleInput){sizeof(TumbleInput), .throttle = driving, .steer = steer});
        uint64_t used = client->play.own.used;
        double began = processor_ms();
        for (TumbleEvent event; tumble_poll(client, server.now, &event);) continue;
        if (!driving || client->play.own.used == used || !client->play.colliders.simulating) continue;
        costs[rollbacks++] = processor_ms() - began;
        replayed += client->play.newest - client->play.own.used;
    }
    if (!rollbacks) return fprintf(stderr, "the car was never predicted\n"), 1;
    qsort(costs, rollbacks, sizeof *costs, compare);
    printf("%u rollbacks of %.1f ticks: median %.3f ms, 99th percentile %.3f ms; %.0f corrections, at most %.2f\n",
           rollbacks, (double)replayed / rollbacks, costs[rollbacks / 2], costs[rollbacks * 99 / 100],
           tumble_stat(client, TUMBLE_STAT_CORRECTIONS), tumble_stat(client, TUMBLE_STAT_LARGEST_CORRECTION));
    return 0;
}
