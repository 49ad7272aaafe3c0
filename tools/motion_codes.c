/* Measures the motion stream on worlds, or fits its codes to them. Build it with `ninja -C build motion-codes`.
 *
 *   motion-codes measure WORLD...    bits for each moving part, with baselines two snapshots old
 *   motion-codes fit WORLD...        prints server/replicate/motion/code_lengths.inc */
#include "base/flags.h"
#include "client/client.h"
#include "server/replicate/replicator.h"
#include "server/sim/sim.h"
#include "world/assembly.h"

#include <string.h>

enum {
    SNAPSHOT_TICKS = 3,
    MEASURED_TICKS = 180,
    FITTED_TICKS = 240,
    ROUNDS = 12,
    PAYLOAD_BYTES = 1172,
    UNLIMITED = 1000000000
};

/* A real client on a perfect link, whose acknowledgements alone are late. */
typedef struct Listener {
    TumbleClient *client;
    Viewer *viewer;
    uint32_t age; /* that its baselines will have, in snapshots */
    Array(Ack) acks;
} Listener;

/* The symbols of each snapshot. */
typedef Array(DeltaCounts) Snapshots;

typedef struct Outcome {
    ReplicatorTotals totals;
    uint64_t awake; /* bodies, added up over the snapshots */
} Outcome;

static uint32_t count_awake(const World *world) {
    uint32_t count = 0;
    world_each_descendant(world, below, world->workspace) {
        const Part *part = world_part(world, below->id);
        count += part && !part->anchored && world_part_root(world, part) == part && !world_part_sleeping(world, part);
    }
    return count;
}

static bool send_down(void *listener, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    TumbleClient *client = ((Listener *)listener)->client;
    core_receive(client, 0, bytes, count);
    for (TumbleEvent event; core_next_event(client, &event);) continue;
    return true;
}

static bool send_nowhere(void *unused, bool reliable, const uint8_t *bytes, size_t count) {
    (void)unused, (void)reliable, (void)bytes, (void)count;
    return true;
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

/* Only the clock runs until the client has the whole world, so that no motion is missed. */
static void join(Listener *listener, Replicator *replicator, World *world) {
    while (listener->client->state == TUMBLE_CONNECTING || listener->client->state == TUMBLE_JOINING) {
        for (int tick = 0; tick < SNAPSHOT_TICKS; tick++) world->tick++, replicator_publish(replicator);
        acknowledge(listener);
    }
}

static bool run(const char *path, uint32_t ticks, uint32_t age, Snapshots *snapshots, Outcome *outcome) {
    DeltaCounts counts = {0}, *symbols = snapshots ? &counts : NULL;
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
    join(&listener, replicator, (World *)sim_world(sim));
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        sim_tick(sim, NULL);
        replicator_publish(replicator);
        if (tick % SNAPSHOT_TICKS) continue;
        acknowledge(&listener);
        outcome->awake += count_awake(sim_world(sim));
        if (snapshots) array_push(snapshots, counts), counts = (DeltaCounts){0};
    }
    outcome->totals = replicator_totals(replicator);
    array_free(&listener.acks);
    core_destroy(listener.client);
    sim_unobserve(sim, replicator);
    replicator_destroy(replicator);
    sim_destroy(sim);
    return true;
}

static bool measure(int count, char **paths) {
    for (int i = 0; i < count; i++) {
        Outcome outcome = {0};
        if (!run(paths[i], MEASURED_TICKS, 2, NULL, &outcome)) return false;
        double records = fmax(1, (double)outcome.totals.motion_records), bits = (double)outcome.totals.motion_bits;
        printf("%s: %.0f records of %.2f bits (%.2f with packet headers); %.2f bits for each awake body\n", paths[i],
               records, bits / records, 8 * (double)outcome.totals.snapshot_bytes / records,
               bits / fmax(1, (double)outcome.awake));
    }
    return true;
}

typedef struct Lengths {
    uint8_t tables[DELTA_TABLES][PREFIX_SYMBOLS];
} Lengths;

/* What a set's own snapshots never needed must not cost too much in others, so all snapshots count a little. */
static void fit_set(const Snapshots *snapshots, const uint32_t *sets, uint32_t set, Lengths *lengths) {
    enum { OWN_WEIGHT = 200, USUAL_SYMBOLS = 28, RARE_LENGTH = 11 };
    for (int table = 0; table < DELTA_TABLES; table++) {
        uint64_t counts[PREFIX_SYMBOLS] = {0}, total = 0;
        for (uint32_t i = 0; i < snapshots->count; i++)
            for (int symbol = 0; symbol < PREFIX_SYMBOLS; symbol++)
                counts[symbol] += snapshots->items[i].tables[table][symbol] * (sets[i] == set ? OWN_WEIGHT : 1);
        for (int symbol = 0; symbol < PREFIX_SYMBOLS; symbol++) total += counts[symbol];
        for (int symbol = 0; symbol < (table ? 20 : USUAL_SYMBOLS); symbol++) counts[symbol] += total / 10000 + 10;
        uint8_t *row = lengths->tables[table];
        prefix_lengths_fit(counts, row);
        /* A tail of the longest words costs nothing to send to a client. */
        for (int symbol = PREFIX_SYMBOLS - 1; symbol > 0 && row[symbol] >= RARE_LENGTH; symbol--)
            row[symbol] = PREFIX_MAX_LENGTH;
    }
}

static uint64_t bits_in(const DeltaCounts *counts, const Lengths *lengths) {
    uint64_t bits = 0;
    for (int table = 0; table < DELTA_TABLES; table++)
        for (int symbol = 0; symbol < PREFIX_SYMBOLS; symbol++)
            bits += counts->tables[table][symbol] * lengths->tables[table][symbol];
    return bits;
}

/* By the mean length of its residuals, to begin with. */
static uint32_t first_set(const DeltaCounts *counts) {
    uint64_t total = 1, sum = 0;
    for (int table = 1; table < DELTA_TABLES; table++)
        for (uint32_t length = 0; length < PREFIX_SYMBOLS; length++)
            total += counts->tables[table][length], sum += length * counts->tables[table][length];
    uint64_t set = sum / total;
    return set < CODE_SETS ? (uint32_t)set : CODE_SETS - 1;
}

/* Lloyd's method: each snapshot goes to the set that codes it best, and each set is fitted to its snapshots. */
static void print_sets(const Snapshots *snapshots) {
    uint32_t *sets = memory_new(snapshots->count + 1, sizeof *sets);
    Lengths lengths[CODE_SETS];
    for (uint32_t i = 0; i < snapshots->count; i++) sets[i] = first_set(&snapshots->items[i]);
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t set = 0; set < CODE_SETS; set++) fit_set(snapshots, sets, set, &lengths[set]);
        for (uint32_t i = 0; i < snapshots->count; i++)
            for (uint32_t set = 0; set < CODE_SETS; set++)
                if (bits_in(&snapshots->items[i], &lengths[set]) < bits_in(&snapshots->items[i], &lengths[sets[i]]))
                    sets[i] = set;
    }
    for (int row = 0; row < CODE_SETS * DELTA_TABLES; row++) {
        putchar('"');
        for (int i = 0; i < PREFIX_SYMBOLS; i++)
            printf("%x", lengths[row / DELTA_TABLES].tables[row % DELTA_TABLES][i]);
        fputs(row % 3 == 2 || row + 1 == CODE_SETS * DELTA_TABLES ? "\",\n" : "\", ", stdout);
    }
    free(sets);
}

static bool fit(int count, char **paths) {
    static const uint32_t ages[] = {2, 4};
    Snapshots snapshots = {0};
    bool good = true;
    for (int i = 0; i < count; i++)
        for (size_t k = 0; good && k < COUNT_OF(ages); k++)
            good = run(paths[i], FITTED_TICKS / (k + 1), ages[k], &snapshots, &(Outcome){0});
    if (good) print_sets(&snapshots);
    array_free(&snapshots);
    return good;
}

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], "measure") == 0) return measure(argc - 2, argv + 2) ? EXIT_SUCCESS : EXIT_REFUSED;
    if (argc > 2 && strcmp(argv[1], "fit") == 0) return fit(argc - 2, argv + 2) ? EXIT_SUCCESS : EXIT_REFUSED;
    fputs("usage: motion-codes measure|fit WORLD...\n", stderr);
    return EXIT_REFUSED;
}
