/* A client that is shown a recording, from whichever tick, holds the world that the simulation had. */
#include "server/recording/footage.h"
#include "server/recording/recorder.h"
#include "server/recording/replay_feed.h"
#include "tests/replicate/rig.h"

#include <unistd.h>

enum { TICKS = 4200, SNAPSHOT_TICKS = 3 };

typedef struct Watcher {
    Footage *footage;
    ReplayFeed *feed;
    TumbleClient *client;
    uint64_t from, broadcasts;
} Watcher;

static char path[] = "/tmp/tumble-footage-XXXXXX";

/* The tick of the first key frame after the one that footage begins with. */
static uint64_t find_key_frame(void) {
    RecordingReader *reader = reader_open(path, NULL);
    uint64_t tick = 0;
    for (bool key = false; !key || !tick;) {
        Fields entry;
        cr_assert_eq(reader_next(reader, TRACK_FOOTAGE, &entry), RECORDING_GOING);
        tick = footage_entry_tick(entry, &key);
    }
    reader_close(reader);
    return tick;
}

/* Returns the tick of a key frame. */
static uint64_t record(uint64_t seed) {
    close(mkstemp(path));
    Error err;
    SimDef def = {.world_path = SOURCE_ROOT "/tests/fixtures/churn/world.json", .seed = seed};
    Recorder *recorder = recorder_create(&def);
    Sim *sim = sim_create(&def, &err);
    cr_assert(sim && recorder_start(recorder, sim, &(WriterDef){path}, &err), "%s", err.text);
    while (sim_world(sim)->tick < TICKS) recorder_tick(recorder, sim, NULL);
    cr_assert(recorder_finish(recorder, &err), "%s", err.text);
    sim_destroy(sim);
    return find_key_frame();
}

static void remove_recording(void) { remove(path); }

TestSuite(footage, .fini = remove_recording);

static bool to_client(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    Watcher *watcher = context;
    cr_assert(reliable);
    core_receive(watcher->client, 0, bytes, count);
    for (TumbleEvent event; core_next_event(watcher->client, &event);)
        watcher->broadcasts += event.kind == TUMBLE_EVENT_REMOTE;
    core_report(watcher->client);
    return true;
}

static bool to_feed(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    Wire w = wire_reader(bytes, count), section;
    wire_get(&w, UINT32_MAX);
    for (uint32_t kind; wire_next_block(&w, &kind, &section);)
        cr_assert(replay_feed_receive(((Watcher *)context)->feed, kind, &section));
    return true;
}

static void watch(Watcher *watcher, uint64_t from) {
    Error err;
    *watcher = (Watcher){footage_open(path, from, NULL, &err), .from = from};
    cr_assert(watcher->footage, "%s", err.text);
    cr_assert_eq(footage_current_tick(watcher->footage), from);
    watcher->client = core_create(&(TumbleOptions){sizeof(TumbleOptions), TUMBLE_SPECTATOR});
    watcher->client->sender = (Sender){to_feed, watcher};
    watcher->feed = replay_feed_create(footage_state(watcher->footage), (Sender){to_client, watcher});
    replay_feed_send(watcher->feed);
}

static void advance(Watcher *watcher) {
    Fields entry;
    cr_assert(footage_tick(watcher->footage, &entry));
    replay_feed_add(watcher->feed, entry);
    replay_feed_send(watcher->feed);
}

static void stop_watching(Watcher *watcher) {
    replay_feed_destroy(watcher->feed);
    core_destroy(watcher->client);
    footage_close(watcher->footage);
}

Test(footage, shows_the_world_as_it_was_from_any_tick) {
    const uint64_t key = record(7), starts[] = {0, 1, 50, key - 1, key, key + 1, key + 2, key + 500, TICKS - 1};
    Watcher watchers[COUNT_OF(starts)];
    uint32_t count = 0;
    Error err;
    Playback *truth = playback_open(path, NULL, 0, &err);
    Rig rig = {(World *)sim_world(playback_sim(truth))};
    for (uint64_t tick = 0;; tick++) {
        if (count < COUNT_OF(starts) && starts[count] == tick) watch(&watchers[count++], tick);
        for (uint32_t i = 0; tick && tick % SNAPSHOT_TICKS == 0 && i < count; i++)
            if (tick < watchers[i].from + 60 || tick % 150 == 0)
                expect_same_world(&(Guest){&rig, watchers[i].client, .mid_motion = true});
        if (!playback_tick(truth)) break;
        for (uint32_t i = 0; i < count; i++) advance(&watchers[i]);
    }
    cr_assert(rig.world->tick == TICKS && !playback_report(truth)->differs);
    for (Watcher *watcher = watchers; watcher < watchers + COUNT_OF(starts); watcher++) {
        cr_assert_eq(watcher->broadcasts, TICKS - watcher->from);
        cr_assert(!footage_tick(watcher->footage, &(Fields){0}));
        cr_assert_eq(footage_report(watcher->footage).end, RECORDING_WHOLE);
        stop_watching(watcher);
    }
    playback_close(truth);
}

Test(footage, is_sought_without_reading_what_comes_before_the_key_frame) {
    uint64_t key = record(8);
    FILE *file = fopen(path, "r+b");
    /* Within the first frame after the header, which holds the world. */
    cr_assert(file && fseek(file, 200, SEEK_SET) == 0 && fputs("damage", file) >= 0 && fclose(file) == 0);
    Error err;
    cr_assert_null(footage_open(path, key - 1, NULL, &err));
    Watcher watcher;
    watch(&watcher, key);
    cr_assert_eq(tumble_state(watcher.client), TUMBLE_JOINED);
    stop_watching(&watcher);
}

Test(footage, holds_the_meshes_that_clients_ask_for) {
    uint64_t key = record(9);
    for (uint64_t from = 0; from <= key; from += key) {
        Watcher watcher;
        watch(&watcher, from);
        TumbleId rock = tumble_find(watcher.client, tumble_workspace(watcher.client), "Rock");
        TumbleMesh mesh = {sizeof mesh};
        for (int tick = 0; !tumble_mesh(watcher.client, rock, &mesh); tick++) {
            cr_assert_lt(tick, 4 * SNAPSHOT_TICKS);
            advance(&watcher);
        }
        cr_assert(mesh.point_count == 4 && mesh.triangle_count == 4);
        stop_watching(&watcher);
    }
}
