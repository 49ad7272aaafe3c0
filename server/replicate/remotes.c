/* Remote events to clients. A reliable one travels in the tree stream, where all that it names exists. */
#include "server/replicate/state.h"

bool replicator_shows(const Replicator *replicator, InstanceId id) {
    return id.generation && id.index < replicator->entries.count &&
           replicator->entries.items[id.index].generation == id.generation;
}

void replicator_post(Replicator *replicator, Viewer *viewer, const RemoteMessage *message, bool reliable) {
    array_push(&replicator->posts, (Post){viewer, *message, reliable});
}

void replicator_blank_hidden(const Replicator *replicator, RemoteValue *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (values[i].value.type == TYPE_REFERENCE && !replicator_shows(replicator, values[i].value.reference))
            values[i].value = VALUE_NIL;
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
    /* The first root that a client hears of is its workspace. */
    join_introduce(viewer, &w, viewer->replicator->world->workspace->id.index);
    for (uint32_t i = 0; i <= message->count; i++)
        if (named_at(message, i).generation) join_introduce(viewer, &w, named_at(message, i).index);
    backlog_push(viewer, own);
    chunk_release(own);
}

/* It may run up a debt of half a snapshot, which the next one pays; beyond that it is lost. */
static void send_unreliably(Viewer *viewer, const Bytes *packet) {
    const ReplicatorDef *def = &viewer->replicator->def;
    if (viewer->credit < -0.5f * (float)def->budget * (float)def->snapshot_ticks * TICK_SECONDS) return;
    viewer->credit -= (float)(packet->count + PACKET_OVERHEAD_BYTES);
    message_send(viewer->sender, false, packet);
}

static void send_post(Replicator *replicator, const Post *post, bool to_joining, bool to_joined) {
    if (!replicator_shows(replicator, post->message.remote)) return;
    replicator->remote_values.count = 0;
    for (uint32_t i = 0; i < post->message.count; i++) array_push(&replicator->remote_values, post->message.values[i]);
    replicator_blank_hidden(replicator, replicator->remote_values.items, post->message.count);
    RemoteMessage message = {post->message.remote, replicator->remote_values.items, post->message.count};

    Chunk *chunk = chunk_create(replicator->world->tick);
    Wire record = wire_writer(&chunk->bytes), packet = message_begin(&replicator->message, MESSAGE_REMOTE);
    uint32_t block = wire_open_block(&record, RECORD_REMOTE);
    remote_write(&record, &message);
    wire_close_block(&record, block);
    wire_put(&packet, replicator->world->tick);
    remote_write(&packet, &message);

    Viewer *const *viewers = post->viewer ? &post->viewer : replicator->viewers.items;
    for (uint32_t i = 0; i < (post->viewer ? 1 : replicator->viewers.count); i++) {
        Viewer *viewer = viewers[i];
        if (viewer->too_slow || !(viewer->joining ? to_joining : to_joined)) continue;
        if (!post->reliable && packet.out->count <= viewer->max_payload) {
            send_unreliably(viewer, packet.out);
            continue;
        }
        if (viewer->joining) introduce_named(viewer, &message);
        backlog_push(viewer, chunk);
    }
    chunk_release(chunk);
}

void remotes_send_early(Replicator *replicator, uint32_t early) {
    for (uint32_t i = 0; i < early; i++) send_post(replicator, &replicator->posts.items[i], false, true);
}

/* Only after the edits can a joining viewer be introduced to what a message names. */
void remotes_send_rest(Replicator *replicator, uint32_t early) {
    for (uint32_t i = 0; i < replicator->posts.count; i++)
        send_post(replicator, &replicator->posts.items[i], true, i >= early);
    replicator->posts.count = 0;
}
