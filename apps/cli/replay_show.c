#include "apps/cli/replay_show.h"

#include "apps/cli/watch_output.h"
#include "client/client.h"
#include "server/recording/replay_feed.h"

typedef struct Showing {
    TumbleClient *client;
    ReplayFeed *feed;
} Showing;

static bool to_client(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    TumbleClient *client = ((Showing *)context)->client;
    core_receive(client, 0, bytes, count);
    for (TumbleEvent event; core_next_event(client, &event);) continue;
    core_report(client);
    return true;
}

static bool to_feed(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    Wire w = wire_reader(bytes, count), section;
    wire_get(&w, UINT32_MAX);
    for (uint32_t kind; wire_next_block(&w, &kind, &section);)
        if (kind == SECTION_ACK) replay_feed_receive(((Showing *)context)->feed, kind, &section);
    return true;
}

bool replay_show(Footage *footage, uint64_t last_tick, uint64_t every, Error *err) {
    Showing showing = {core_create(&(TumbleOptions){sizeof(TumbleOptions), TUMBLE_SPECTATOR})};
    showing.client->sender = (Sender){to_feed, &showing};
    showing.feed = replay_feed_create(footage_state(footage), (Sender){to_client, &showing});
    bool good = true;
    for (bool going = true; going && good;) {
        replay_feed_send(showing.feed);
        uint64_t tick = footage_current_tick(footage);
        Fields entry;
        good = tumble_state(showing.client) != TUMBLE_CLOSED;
        going = tick < last_tick && !ferror(stdout) && footage_tick(footage, &entry);
        if (good && (!going || (every && tick && tick % every == 0))) watch_print(showing.client, tick);
        if (going) replay_feed_add(showing.feed, entry);
    }
    if (!good) error_set(err, "its footage is malformed");
    replay_feed_destroy(showing.feed);
    core_destroy(showing.client);
    return good;
}
