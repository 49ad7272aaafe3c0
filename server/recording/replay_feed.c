#include "server/recording/replay_feed.h"

#include "proto/mesh.h"
#include "server/recording/key_frame.h"

#include <string.h>

/* A client reports only after a snapshot, so a long run of the tree has an empty one every REPORT_BYTES. */
enum { WINDOW_BYTES = 96 << 10, REPORT_BYTES = WINDOW_BYTES / 4, TREE_PIECE_BYTES = 4096 };

struct ReplayFeed {
    const StreamState *state;
    Sender sender;
    Bytes queue;                                    /* fields, each a message */
    uint32_t queue_sent;                            /* how much of it has gone */
    uint64_t queued_bytes, sent_bytes, acked_bytes; /* of those fields, since the start */
    uint64_t tree_bytes, sequence, tick;            /* as of the last that was queued */
    Array(uint64_t) packet_ends;                    /* `queued_bytes` after each snapshot that is not acknowledged */
    Map meshes_sent;
    uint32_t mesh_elements;
    Bytes message; /* scratch */
};

static void queue_message(ReplayFeed *feed, const uint8_t *bytes, size_t count) {
    uint32_t before = feed->queue.count;
    fields_put_raw(&feed->queue, FOOTAGE_MESSAGE, bytes, count);
    feed->queued_bytes += feed->queue.count - before;
}

/* Each client counts packets and tree bytes from its own welcome. */
static void queue_snapshot(ReplayFeed *feed, bool last, const uint8_t *sections, size_t count) {
    Wire w = message_begin(&feed->message, MESSAGE_SNAPSHOT);
    wire_snapshot_header(&w, &(SnapshotHeader){++feed->sequence, feed->tick, feed->tree_bytes, last});
    bytes_append(&feed->message, sections, count);
    queue_message(feed, feed->message.items, feed->message.count);
    array_push(&feed->packet_ends, feed->queued_bytes);
}

static void ask_for_report(ReplayFeed *feed) {
    uint64_t reported = feed->packet_ends.count ? array_last(&feed->packet_ends) : feed->acked_bytes;
    if (feed->queued_bytes - reported >= REPORT_BYTES) queue_snapshot(feed, false, NULL, 0);
}

static void queue_tree(ReplayFeed *feed, const uint8_t *records, size_t count) {
    for (size_t at = 0, piece; at < count; at += piece) {
        piece = count - at < TREE_PIECE_BYTES ? count - at : TREE_PIECE_BYTES;
        message_begin(&feed->message, MESSAGE_TREE);
        bytes_append(&feed->message, records + at, piece);
        queue_message(feed, feed->message.items, feed->message.count);
        feed->tree_bytes += piece;
        ask_for_report(feed);
    }
}

void replay_feed_add(ReplayFeed *feed, Fields entry) {
    for (Field field; fields_next(&entry, &field);) {
        if (field.number != FOOTAGE_MESSAGE) continue;
        Wire w = wire_reader(field.bytes.at, field.bytes.left);
        uint32_t kind = wire_get(&w, UINT32_MAX);
        if (kind == MESSAGE_TREE) {
            queue_tree(feed, w.at, w.left);
        } else if (kind == MESSAGE_SNAPSHOT) {
            SnapshotHeader header = {0};
            wire_snapshot_header(&w, &header);
            feed->tick = header.tick;
            queue_snapshot(feed, header.last, w.at, w.left);
        } else {
            queue_message(feed, field.bytes.at, field.bytes.left);
            ask_for_report(feed);
        }
    }
}

ReplayFeed *replay_feed_create(const StreamState *state, Sender sender) {
    ReplayFeed *feed = memory_new(1, sizeof *feed);
    *feed = (ReplayFeed){state, sender, .tick = state->snapshot_tick};
    Bytes join = {0};
    key_frame_put(state, &join);
    replay_feed_add(feed, (Fields){join.items, join.count});
    array_free(&join);
    return feed;
}

void replay_feed_destroy(ReplayFeed *feed) {
    if (!feed) return;
    array_free(&feed->queue);
    array_free(&feed->packet_ends);
    array_free(&feed->message);
    map_free(&feed->meshes_sent);
    free(feed);
}

static void queue_mesh(ReplayFeed *feed, uint32_t instance) {
    uint32_t mesh = stream_state_find_mesh(feed->state, instance, &feed->meshes_sent);
    if (mesh == NO_INDEX || feed->meshes_sent.count == MESH_MAX_CLIENT_FILES) return;
    map_put(&feed->meshes_sent, mesh, 0);
    const Bytes *piece = &feed->state->meshes.items[mesh];
    MeshHead head = {""};
    Wire w = wire_reader(piece->items, piece->count);
    wire_mesh_head(&w, &head);
    Bytes record = {0};
    w = wire_writer(&record);
    uint32_t opened = wire_open_block(&w, RECORD_MESH);
    if (feed->mesh_elements + mesh_head_elements(&head) > MESH_MAX_CLIENT_ELEMENTS) {
        wire_mesh_head(&w, &(MeshHead){head.path});
    } else {
        feed->mesh_elements += mesh_head_elements(&head);
        bytes_append(&record, piece->items, piece->count);
    }
    wire_close_block(&w, opened);
    queue_tree(feed, record.items, record.count);
    array_free(&record);
}

static bool acknowledge(ReplayFeed *feed, uint64_t sequence) {
    uint64_t acked = feed->sequence - feed->packet_ends.count;
    if (sequence <= acked) return true;
    if (sequence > feed->sequence || feed->packet_ends.items[sequence - acked - 1] > feed->sent_bytes) return false;
    uint32_t count = (uint32_t)(sequence - acked);
    feed->acked_bytes = feed->packet_ends.items[count - 1];
    feed->packet_ends.count -= count;
    memmove(feed->packet_ends.items, feed->packet_ends.items + count, feed->packet_ends.count * sizeof(uint64_t));
    return true;
}

bool replay_feed_receive(ReplayFeed *feed, uint32_t section, Wire *body) {
    if (section == SECTION_ACK) {
        Ack ack = {0};
        wire_ack(body, &ack);
        return !body->failed && acknowledge(feed, ack.sequence);
    }
    for (uint32_t count = section == SECTION_MESH ? wire_get(body, MESH_MAX_ASKED) : 0; count; count--)
        queue_mesh(feed, wire_get(body, UINT32_MAX));
    return !body->failed;
}

/* A client within the process answers at once, and its answer may add to the queue. */
void replay_feed_send(ReplayFeed *feed) {
    Bytes *queue = &feed->queue;
    while (feed->queue_sent < queue->count && feed->sent_bytes - feed->acked_bytes < WINDOW_BYTES) {
        Fields unsent = {queue->items + feed->queue_sent, queue->count - feed->queue_sent};
        Field message;
        fields_next(&unsent, &message);
        feed->queue_sent = queue->count - (uint32_t)unsent.left;
        feed->sent_bytes = feed->queued_bytes - unsent.left;
        feed->sender.send(feed->sender.context, true, message.bytes.at, message.bytes.left);
    }
    if (feed->queue_sent < queue->count / 2) return;
    queue->count -= feed->queue_sent;
    memmove(queue->items, queue->items + feed->queue_sent, queue->count);
    feed->queue_sent = 0;
}

uint64_t replay_feed_backlog(const ReplayFeed *feed) { return feed->queued_bytes - feed->acked_bytes; }
