/* Measures the motion stream on worlds, or fits its codes to them. Build it with `ninja -C build motion-codes`.
 *
 *   motion-codes measure WORLD...    bits for each moving part, with baselines two snapshots old
 *   motion-codes fit WORLD...        the rows of server/replicate/codes.c */
#include "base/flags.h"
#include "client/core.h"
#include "server/replicate/replicator.h"
#include "server/sim/sim.h"

#include <string.h>

enum { SNAPSHOT_TICKS = 3, MEASURED_TICKS = 180, FITTED_TICKS = 300, PAYLOAD_BYTES = 1172, UNLIMITED = 1000000000 };

/* A real client on a perfect link, whose acknowledgements alone are late. */
typedef struct Listener {
    TumbleClient *client;
    Viewer *viewer;
    uint32_t age; /* that its baselines will have, in snapshots */
    Array(Ack) acks;
} Listener;

static void send_down(void *listener, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    TumbleClient *client = ((Listener *)listener)->client;
    core_receive(client, 0, bytes, count);
    for (TumbleEvent event; core_next_event(client, &event);) continue;
}

static void send_nowhere(void *unused, bool reliable, const uint8_t *bytes, size_t count) {
    (void)unused, (void)reliable, (void)bytes, (void)count;
}

static void acknowledge(Listener *listener) {
    array_push(&listener->acks, listener->client->ack);
    if (listener->acks.count < listener->age) return;
    Bytes bytes = {0};
    Wire w = wire_writer(&bytes);
    wire_ack(&w, &listener->acks.items[listener->acks.count - listener->age]);
    w = wire_reader(bytes.items, bytes.count);
    viewer_receive(listener->viewer, SECTION_ACK, &w);
    array_free(&bytes);
}

static bool run(const char *path, uint32_t ticks, uint32_t age, DeltaCounts *symbols, ReplicatorTotals *totals) {
    Error err;
    Sim *sim = sim_create(&(SimDef){.world_path = path}, &err);
    if (!sim) {
        fprintf(stderr, "%s\n", err.text);
        return false;
    }
    Replicator *replicator =
        replicator_create(sim_world(sim), &(ReplicatorDef){SNAPSHOT_TICKS, UNLIMITED, UNLIMITED, UNLIMITED, symbols});
    sim_observe(sim, replicator_observer(replicator));
    Listener listener = {core_create(&(TumbleOptions){0}), .age = age};
    listener.client->sender.send = send_nowhere;
    listener.viewer = viewer_create(replicator, (Sender){send_down, &listener}, PAYLOAD_BYTES);
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        sim_tick(sim, NULL);
        replicator_publish(replicator);
        if (tick % SNAPSHOT_TICKS == 0) acknowledge(&listener);
    }
    *totals = replicator_totals(replicator);
    array_free(&listener.acks);
    core_destroy(listener.client);
    sim_unobserve(sim, replicator);
    replicator_destroy(replicator);
    sim_destroy(sim);
    return true;
}

static bool measure(int count, char **paths) {
    for (int i = 0; i < count; i++) {
        ReplicatorTotals totals;
        if (!run(paths[i], MEASURED_TICKS, 2, NULL, &totals)) return false;
        double records = fmax(1, (double)totals.motion_records);
        printf("%s: %.0f records of %.1f bits, or %.1f with packet headers\n", paths[i], (double)totals.motion_records,
               (double)totals.motion_bits / records, 8 * (double)totals.snapshot_bytes / records);
    }
    return true;
}

static void print_lengths(const uint64_t counts[PREFIX_SYMBOLS]) {
    uint64_t total = 0, smoothed[PREFIX_SYMBOLS];
    for (int i = 0; i < PREFIX_SYMBOLS; i++) total += counts[i];
    /* What these worlds never needed must not cost too much in others. */
    for (int i = 0; i < PREFIX_SYMBOLS; i++) smoothed[i] = counts[i] + (i < 20 ? total / 500 + 10 : 0);
    uint8_t lengths[PREFIX_SYMBOLS];
    prefix_lengths_fit(smoothed, lengths);
    fputs("    \"", stdout);
    for (int i = 0; i < PREFIX_SYMBOLS; i++) printf("%x", lengths[i]);
    puts("\",");
}

static bool fit(int count, char **paths) {
    static const uint32_t ages[] = {2, 4};
    DeltaCounts *symbols = memory_new(1, sizeof *symbols);
    bool good = true;
    for (int i = 0; i < count; i++)
        for (size_t k = 0; good && k < COUNT_OF(ages); k++)
            good = run(paths[i], FITTED_TICKS / (k + 1), ages[k], symbols, &(ReplicatorTotals){0});
    for (int table = 0; good && table < DELTA_TABLES; table++) print_lengths(symbols->tables[table]);
    free(symbols);
    return good;
}

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], "measure") == 0) return measure(argc - 2, argv + 2) ? EXIT_SUCCESS : EXIT_REFUSED;
    if (argc > 2 && strcmp(argv[1], "fit") == 0) return fit(argc - 2, argv + 2) ? EXIT_SUCCESS : EXIT_REFUSED;
    fputs("usage: motion-codes measure|fit WORLD...\n", stderr);
    return EXIT_REFUSED;
}
