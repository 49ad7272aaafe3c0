#include "server/replicate/tree/known.h"
#include "server/replicate/viewer.h"

void replicator_post(Replicator *replicator, Viewer *viewer, const RemoteMessage *message, bool reliable) {
    array_push(&replicator->posts, (Post){viewer, *message, reliable});
}

typedef bool Sees(const Viewer *viewer, InstanceId id);

static void blank(const Viewer *viewer, Sees *sees, RemoteValue *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (values[i].value.type == TYPE_REFERENCE && !sees(viewer, values[i].value.reference))
            values[i].value = VALUE_NIL;
}

void viewer_blank_hidden(const Viewer *viewer, RemoteValue *values, uint32_t count) {
    blank(viewer, viewer_may_see, values, count);
}

/* Before the tick's edits the entries no longer match the world, so only what was sent already can be named. */
static bool holds(const Viewer *viewer, InstanceId id) {
    return replicator_shows(viewer->replicator, id) && viewer_knows(viewer, id.index);
}

/* The remote itself comes after its values; NO_INSTANCE for a value that is no instance. */
static InstanceId named_at(const RemoteMessage *message, uint32_t i) {
    if (i == message->count) return message->remote;
    return message->values[i].value.type == TYPE_REFERENCE ? message->values[i].value.reference : NO_INSTANCE;
}

/* A tick's messages follow its edits, but `broadcast(coin); coin:destroy()` should still name the coin. */
uint32_t remotes_count_early(const Replicator *replicator) {
    uint32_t early = 0;
    for (uint32_t place = 0; place < replicator->posts.count; place++) {
        const RemoteMessage *message = &replicator->posts.items[place].message;
        bool names_the_doomed = false;
        for (uint32_t i = 0; i <= message->count; i++) {
            bool alive = world_instance(replicator->world, named_at(message, i));
            bool shown = replicator_shows(replicator, named_at(message, i));
            if (alive && !shown && named_at(message, i).index < replicator->entries.count &&
                replicator->entries.items[named_at(message, i).index].edit)
                return early;
            names_the_doomed |= shown && !alive;
        }
        if (names_the_doomed) early = place + 1;
    }
    return early;
}

static void introduce_named(Viewer *viewer, const RemoteMessage *message) {
    Chunk *own = chunk_create(viewer->replicator->world->tick);
    Wire w = wire_writer(&own->bytes);
    for (uint32_t i = 0; i <= message->count; i++) {
        InstanceId id = named_at(message, i);
        if (!viewer_may_see(viewer, id)) continue;
        known_introduce(viewer, &w, id.index);
        deferred_catch_up(viewer, &w, id.index);
    }
    backlog_push(viewer, own);
    chunk_release(own);
}

/* It may run up a debt of half a snapshot, which the next one pays; beyond that it is lost. */
static void send_unreliably(Viewer *viewer, const Bytes *packet) {
    const ReplicatorDef *def = &viewer->replicator->def;
    if (!def->unlimited && viewer->credit < -0.5f * (float)def->budget * (float)def->snapshot_ticks * TICK_SECONDS)
        return;
    viewer->credit -= (float)(packet->count + PACKET_OVERHEAD_BYTES);
    message_send(viewer->sender, false, packet);
}

/* Returns the record, and leaves the packet in the replicator's `message`. */
static Chunk *encode(const Viewer *viewer, Sees *sees, const RemoteMessage *whole) {
    Replicator *replicator = viewer->replicator;
    replicator->remote_values.count = 0;
    for (uint32_t i = 0; i < whole->count; i++) array_push(&replicator->remote_values, whole->values[i]);
    blank(viewer, sees, replicator->remote_values.items, whole->count);
    RemoteMessage message = {whole->remote, replicator->remote_values.items, whole->count};

    Chunk *chunk = chunk_create(replicator->world->tick);
    Wire record = wire_writer(&chunk->bytes), packet = message_begin(&replicator->message, MESSAGE_REMOTE);
    uint32_t block = wire_open_block(&record, RECORD_REMOTE);
    remote_write(&record, &message);
    wire_close_block(&record, block);
    wire_put(&packet, replicator->world->tick);
    remote_write(&packet, &message);
    return chunk;
}

/* Whether all who get it get the same bytes. */
static bool is_alike_for_all(const Replicator *replicator, const RemoteMessage *message, bool early) {
    for (uint32_t i = 0; i < message->count; i++) {
        InstanceId id = named_at(message, i);
        if (!replicator_shows(replicator, id)) continue;
        if (replicator->entries.items[id.index].guard || (early && replicator->interest.radius > 0)) return false;
    }
    return true;
}

/* `early` is before the tick's edits; `was_early` says that some viewers got this post then. */
static void send_post(Replicator *replicator, const Post *post, bool early, bool was_early) {
    Sees *sees = early ? holds : viewer_may_see;
    bool alike = is_alike_for_all(replicator, &post->message, early);
    Viewer *const *viewers = post->viewer ? &post->viewer : replicator->viewers.items;
    Chunk *chunk = NULL;
    for (uint32_t i = 0; i < (post->viewer ? 1 : replicator->viewers.count); i++) {
        Viewer *viewer = viewers[i];
        if (viewer->too_slow || (was_early && viewer->heard_early != early) || !sees(viewer, post->message.remote))
            continue;
        if (chunk && !alike) chunk_release(chunk);
        if (!chunk || !alike) chunk = encode(viewer, sees, &post->message);
        if (replicator->costs) traffic_note_remote(replicator, post->message.remote, replicator->message.count);
        if (!post->reliable && replicator->message.count <= viewer->max_payload) {
            send_unreliably(viewer, &replicator->message);
            continue;
        }
        if (!early && (viewer->join.streaming || !viewer_is_up_to_date(viewer) || viewer->deferred.since.count))
            introduce_named(viewer, &post->message);
        backlog_push(viewer, chunk);
    }
    if (chunk) chunk_release(chunk);
}

/* Only after the edits can a viewer that lacks something be introduced to what a message names. */
void remotes_send_early(Replicator *replicator, uint32_t early) {
    if (!early) return;
    array_each(Viewer *, viewer, &replicator->viewers) (*viewer)->heard_early = viewer_is_up_to_date(*viewer);
    for (uint32_t i = 0; i < early; i++) send_post(replicator, &replicator->posts.items[i], true, true);
}

void remotes_send_rest(Replicator *replicator, uint32_t early) {
    for (uint32_t i = 0; i < replicator->posts.count; i++)
        send_post(replicator, &replicator->posts.items[i], false, i < early);
    replicator->posts.count = 0;
}
