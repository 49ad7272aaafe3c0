/* data-costs FOLDER [DATA]: what players' data adds to a tick. Two matches of 1,000 players take turns, tick by tick at
 * 60 Hz. In both, a script changes a table of about 4 kB for each player in each tick; in one, that is `player.data`.
 * The world, and without DATA the database, are written to FOLDER. */
#include "base/clock.h"
#include "base/flags.h"
#include "base/sort.h"
#include "server/match/gate.h"

#include <time.h>

enum { PLAYERS = 1000, WARM_UP_TICKS = 600, TICKS = 1800, MEDIAN = TICKS / 2, HIGH = TICKS * 99 / 100 };

/* As JSON, the table has about 4,050 bytes. */
static const char world_format[] =
    "{\"version\": 1, \"starterPlayer\": {\"autoSpawn\": false}, \"objects\": [{\"class\": \"Script\", \"source\": \""
    "local all = {} Players.playerAdded:connect(function(p) local t = %s all[#all + 1] = t t.bag = {} "
    "for i = 1, 64 do t.bag[i] = {name = 'item number ' .. i, count = i, wear = math.random()} end end) "
    "game.stepped:connect(function() for _, t in ipairs(all) do t.coins = game.tick end end)\"}]}";

typedef struct Side {
    Sim *sim;
    SimInput input;
    Gate gate;
    uint32_t joined;
    uint64_t ns[TICKS];
} Side;

static bool open_side(Side *side, const char *folder, const char *table, Store *store, const Log *log, Error *err) {
    char path[4096];
    snprintf(path, sizeof path, "%s/world.json", folder);
    FILE *file = fopen(path, "w");
    if (!file) return fail(err, "cannot write %s", path);
    fprintf(file, world_format, table);
    fclose(file);
    side->sim = sim_create(&(SimDef){path}, err);
    side->gate = (Gate){store, side->sim, &side->input, log};
    for (uint64_t user = 1; side->sim && user <= PLAYERS; user++) {
        Entrant *entrant = gate_apply(&side->gate, &(Entrant){.user_id = user, .lasting = true, .name = "P"});
        entrant->owner = entrant;
        if (!store) gate_join(&side->gate, entrant, side->joined++);
    }
    return side->sim;
}

static uint64_t tick(Side *side) {
    uint64_t began = clock_now_ns();
    gate_receive(&side->gate, 0);
    for (GateNotice notice; gate_take_notice(&side->gate, &notice);)
        if (notice.kind == NOTICE_CLEARED) gate_join(&side->gate, notice.owner, side->joined++);
    sim_tick(side->sim, &side->input);
    sim_input_clear(&side->input);
    gate_send(&side->gate);
    return clock_now_ns() - began;
}

static void report(Side *side, const char *name) {
    sort_keys(side->ns, (uint64_t[TICKS]){0}, TICKS);
    printf("%-12s %u players: median %.3f ms, 99th percentile %.3f ms, worst %.3f ms\n", name, side->joined,
           (double)side->ns[MEDIAN] * 1e-6, (double)side->ns[HIGH] * 1e-6, (double)side->ns[TICKS - 1] * 1e-6);
    gate_free(&side->gate);
    sim_input_free(&side->input);
    sim_destroy(side->sim);
}

int main(int argc, char **argv) {
    static Side sides[2];
    const Log log = {stderr, LOG_WARNING};
    char file[4096];
    snprintf(file, sizeof file, "%s/data.db", argc > 1 ? argv[1] : "");
    Error err = {"usage: data-costs FOLDER [DATA]"};
    Store *store = argc > 1 ? store_open(&(StoreDef){argc > 2 ? argv[2] : file, .log = &log}, &err) : NULL;
    if (!store || !open_side(&sides[0], argv[1], "{}", NULL, &log, &err) ||
        !open_side(&sides[1], argv[1], "p.data", store, &log, &err)) {
        fprintf(stderr, "%s\n", err.text);
        return EXIT_REFUSED;
    }
    uint64_t saves_before = 0;
    for (int i = -WARM_UP_TICKS; i < TICKS; i++) {
        if (!i) saves_before = store_status(store).saves;
        for (Side *side = sides; side < sides + 2; side++) {
            side->ns[i < 0 ? 0 : i] = tick(side);
            nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TICKS_PER_SECOND / 2}, NULL);
        }
    }
    printf("%llu saves in %d ticks\n", (unsigned long long)(store_status(store).saves - saves_before), TICKS);
    report(&sides[0], "a plain table");
    report(&sides[1], "player.data");
    return store_close(store, 10) ? EXIT_FAILURE : EXIT_SUCCESS;
}
