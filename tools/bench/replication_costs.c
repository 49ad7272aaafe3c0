/* replication-costs WORLD PLAYERS THREADS: the time of a tick with walking players, without sockets.
 * Clients acknowledge all, a snapshot late. tools/bench/players.py runs it with --offline. */
#include "base/clock.h"
#include "base/flags.h"
#include "base/job_pool.h"
#include "base/random.h"
#include "base/sort.h"
#include "server/match/arrivals.h"
#include "server/replicate/replicator.h"
#include "server/sim/sim.h"

#include <sys/resource.h>

enum { TICKS = 900, MEASURED_TICKS = 300, SNAPSHOT_TICKS = 3 };

typedef struct Client {
    Viewer *viewer;
    Ack got, told;
    PlayerInput input;
} Client;

static bool receive(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    Client *client = context;
    client->got.sequence += bytes[0] == MESSAGE_SNAPSHOT;
    client->got.tree_bytes += bytes[0] == MESSAGE_TREE ? count - 1 : 0;
    return true;
}

static void serve(const Sim *sim, Client *client, uint32_t number, Bytes *scratch) {
    const Player *player = players_find(sim_players(sim), sim_world(sim), number);
    if (player) viewer_set_player(client->viewer, player->instance.id, player->character);
    if ((sim_world(sim)->tick + number) % SNAPSHOT_TICKS) return;
    scratch->count = 0;
    Wire w = wire_writer(scratch);
    wire_ack(&w, &client->told);
    w = wire_reader(scratch->items, scratch->count);
    viewer_receive(client->viewer, SECTION_ACK, &w);
    client->told = client->got;
}

static void walk(Client *client, uint32_t number, SimInput *input, Random *random) {
    for (int axis = 0; axis < 2; axis++)
        if (!random_below(random, 30))
            client->input.mover.move[axis] = (int16_t)random_between(random, -INPUT_UNIT, INPUT_UNIT);
    sim_input_play(input, number, &client->input, 0);
}

static double median_ms(uint64_t *times) {
    uint64_t scratch[MEASURED_TICKS], *last = times + TICKS - MEASURED_TICKS;
    sort_keys(last, scratch, MEASURED_TICKS);
    uint64_t middle = last[MEASURED_TICKS / 2];
    return (double)middle * 1e-6;
}

static void run(Sim *sim, Replicator *replicator, Client *clients, uint32_t count) {
    uint64_t simulating[TICKS], replicating[TICKS], worst = 0;
    SimInput input = {0};
    Bytes scratch = {0};
    Random random = {1};
    uint32_t joined = 0;
    for (uint32_t i = 0; i < count; i++) {
        clients[i].viewer = viewer_create(replicator, (Sender){receive, &clients[i]}, 1172);
    }
    for (int tick = 0; tick < TICKS; tick++) {
        for (uint32_t last = joined + ARRIVALS_PER_TICK; joined < count && joined < last; joined++)
            sim_input_join(&input, joined, joined + 1, "Bot");
        for (uint32_t i = 0; i < joined; i++) walk(&clients[i], i, &input, &random);
        uint64_t began = clock_now_ns();
        sim_tick(sim, &input);
        sim_input_clear(&input);
        uint64_t stepped = clock_now_ns();
        for (uint32_t i = 0; i < count; i++) serve(sim, &clients[i], i, &scratch);
        replicator_publish(replicator);
        simulating[tick] = stepped - began, replicating[tick] = clock_now_ns() - stepped;
        if (replicating[tick] > worst) worst = replicating[tick];
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("simulation %.2f ms, replication %.2f ms (worst %.2f), %.1f MB\n", median_ms(simulating),
           median_ms(replicating), (double)worst * 1e-6, (double)usage.ru_maxrss / 1000);
    sim_input_free(&input);
    array_free(&scratch);
}

int main(int argc, char **argv) {
    Error err = {"usage: replication-costs WORLD PLAYERS THREADS"};
    long count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    Jobs *jobs = job_pool_create(count ? (uint32_t)strtol(argv[3], NULL, 10) : 1);
    Sim *sim = count > 0 && count <= 10000 ? sim_create(&(SimDef){.world_path = argv[1], .jobs = jobs}, &err) : NULL;
    if (!sim) {
        fprintf(stderr, "%s\n", err.text);
        return EXIT_REFUSED;
    }
    for (int tick = 0; tick < 90; tick++) sim_tick(sim, NULL); /* what is going to sleep does so first */
    Replicator *replicator =
        replicator_create(sim_world(sim), &(ReplicatorDef){SNAPSHOT_TICKS, 24000, 256000, 8 << 20, .jobs = jobs});
    sim_observe(sim, replicator_observer(replicator));
    Client *clients = memory_new((size_t)count, sizeof *clients);
    run(sim, replicator, clients, (uint32_t)count);
    sim_unobserve(sim, replicator);
    replicator_destroy(replicator);
    sim_destroy(sim);
    job_pool_destroy(jobs);
    free(clients);
    return EXIT_SUCCESS;
}
