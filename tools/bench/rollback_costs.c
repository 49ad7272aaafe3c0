/* What a rollback costs a driver's client: rollback-costs WORLD SEAT, such as configs/players/driving.json
 * SprungCar/Seat. Server and client run in one process, over a link that only delays. */
#include "client/core.h"
#include "net/link.h"
#include "server/host/pilot.h"
#include "server/sim/sim.h"
#include "world/assembly.h"

#include <stdio.h>
#include <time.h>

enum { WARM_UP_TICKS = 300, TICKS = 3600 + WARM_UP_TICKS };

#define LATENCY 0.055 /* each way, which with the input buffer makes about 10 ticks to replay */

typedef struct Bench {
    Sim *sim;
    Viewer *viewer;
    Pilot pilot;
    Link down, up;
    Bytes scratch;
    double now;
} Bench;

static void send_down(void *bench, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    link_send(&((Bench *)bench)->down, ((Bench *)bench)->now, bytes, count);
}

static void send_up(void *bench, bool reliable, const uint8_t *bytes, size_t count) {
    if (!reliable) link_send(&((Bench *)bench)->up, ((Bench *)bench)->now, bytes, count);
}

static uint32_t send_state(void *context) {
    Bench *bench = context;
    const World *world = sim_world(bench->sim);
    return pilot_send_state(&bench->pilot, world, players_find(sim_players(bench->sim), world, 0), bench->viewer,
                            (Sender){send_down, bench}, &bench->scratch);
}

static void serve(Bench *bench, SimInput *input, Replicator *replicator) {
    for (LinkDatagram report; link_receive(&bench->up, bench->now, &report); free(report.bytes)) {
        Wire w = wire_reader(report.bytes, report.count), section;
        wire_get(&w, UINT32_MAX);
        for (uint32_t kind; wire_next_block(&w, &kind, &section);)
            (void)(kind == SECTION_INPUT ? pilot_receive(&bench->pilot, &section)
                                         : viewer_receive(bench->viewer, kind, &section));
    }
    const PlayerInput *played = pilot_next(&bench->pilot);
    if (played) sim_input_play(input, 0, played, 0);
    sim_tick(bench->sim, input);
    sim_input_clear(input);
    const Player *player = players_find(sim_players(bench->sim), sim_world(bench->sim), 0);
    viewer_set_player(bench->viewer, player->instance.id, player->character);
    replicator_publish(replicator);
}

static double processor_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int count, char **arguments) {
    static Bench bench = {.down.faults.latency = LATENCY, .up.faults.latency = LATENCY};
    static double costs[TICKS];
    Error err = {"usage: rollback-costs WORLD SEAT"};
    bench.sim = count == 3 ? sim_create(&(SimDef){arguments[1]}, &err) : NULL;
    if (!bench.sim) return fprintf(stderr, "%s\n", err.text), 2;
    sim_tick(bench.sim, NULL);
    const World *world = sim_world(bench.sim);
    const Instance *seat = world_find(world, world->workspace, arguments[2]);
    if (!seat || seat->class != &vehicle_seat_class) return fprintf(stderr, "%s is no VehicleSeat\n", arguments[2]), 2;
    Replicator *replicator = replicator_create(world, &(ReplicatorDef){3, 24000, 256000, 8 << 20});
    sim_observe(bench.sim, replicator_observer(replicator));
    bench.viewer = viewer_create(replicator, (Sender){send_down, &bench}, 1172);
    viewer_set_preface(bench.viewer, (Preface){send_state, &bench});
    SimInput input = {0};
    sim_input_join(&input, 0, 1, "Driver");
    sim_input_place_join(&input, vec3_add(world_part_pose(world, (const Part *)seat).position, vec3(0, 4, 0)));
    TumbleClient *client = core_create(&(TumbleOptions){0});
    client->sender = (Sender){send_up, &bench};
    tumble_predict(client);

    uint32_t rollbacks = 0;
    uint64_t replayed = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        bench.now += 1.0 / TICKS_PER_SECOND;
        serve(&bench, &input, replicator);
        for (LinkDatagram message; link_receive(&bench.down, bench.now, &message); free(message.bytes))
            core_receive(client, bench.now, message.bytes, message.count);
        for (TumbleEvent event; core_next_event(client, &event);) continue;
        bool driving = tick > WARM_UP_TICKS,
             timed = driving && client->play.own_is_new && client->play.colliders.simulating;
        float steer = tick < WARM_UP_TICKS + 300 ? 0 : tick / 60 % 3 ? 0.8f : -0.3f;
        tumble_set_input(client, &(TumbleInput){sizeof(TumbleInput), .throttle = driving, .steer = steer});
        timeline_advance(&client->timeline, bench.now);
        double began = processor_ms();
        play_advance(client, bench.now);
        if (timed) costs[rollbacks++] = processor_ms() - began;
        if (timed) replayed += client->play.newest - client->play.own.used;
        core_report(client);
    }
    if (!rollbacks) return fprintf(stderr, "the car was never predicted\n"), 1;
    qsort(costs, rollbacks, sizeof *costs, compare);
    printf("%u rollbacks of %.1f ticks: median %.3f ms, 99th percentile %.3f ms; %.0f corrections, at most %.2f\n",
           rollbacks, (double)replayed / rollbacks, costs[rollbacks / 2], costs[rollbacks * 99 / 100],
           tumble_stat(client, TUMBLE_STAT_CORRECTIONS), tumble_stat(client, TUMBLE_STAT_LARGEST_CORRECTION));
    return 0;
}
