#include "net/web/channel.h"

#include "net/bytes.h"

#include <string.h>

enum {
    PING_MS = 200,
    LOST_PING_MS = 1000,  /* on a pipe that loses some */
    SLOW_READER_MS = 300, /* by which a pong may be later than the quickest */
    PING_BYTES = 8,
};

void event_queue_push(EventQueue *queue, NetEvent event) {
    if (queue->read == queue->bytes.count) queue->read = queue->bytes.count = 0;
    bytes_append(&queue->bytes, &event, sizeof event);
    bytes_append(&queue->bytes, event.bytes, event.count);
}

bool event_queue_pop(EventQueue *queue, NetEvent *event) {
    if (queue->read == queue->bytes.count) return false;
    memcpy(event, queue->bytes.items + queue->read, sizeof *event);
    event->bytes = queue->bytes.items + queue->read + sizeof *event;
    queue->read += (uint32_t)(sizeof *event + event->count);
    return true;
}

bool channel_next_record(const uint8_t **frame, size_t *count, ChannelRecord *record) {
    if (*count < CHANNEL_HEAD_BYTES) return false;
    *record = (ChannelRecord){**frame, *frame + CHANNEL_HEAD_BYTES, get_little(*frame + 1, 2)};
    if (record->count > *count - CHANNEL_HEAD_BYTES) return false;
    *frame += CHANNEL_HEAD_BYTES + record->count, *count -= CHANNEL_HEAD_BYTES + record->count;
    return true;
}

static void put_record(Bytes *to, ChannelKind kind, const uint8_t *bytes, size_t count) {
    bytes_append(to, (uint8_t[]){(uint8_t)kind, (uint8_t)count, (uint8_t)(count >> 8)}, CHANNEL_HEAD_BYTES);
    bytes_append(to, bytes, count);
}

void channel_send_record(Pipe *pipe, ChannelKind kind, const uint8_t *bytes, size_t count) {
    Bytes frame = {0};
    put_record(&frame, kind, bytes, count);
    pipe->methods->send(pipe, true, frame.items, frame.count);
    array_free(&frame);
}

void channel_send_close(Pipe *pipe, uint32_t reason, NetDrop refusal) {
    uint8_t body[5] = {[4] = (uint8_t)refusal};
    put_little(body, reason, 4);
    channel_send_record(pipe, CHANNEL_CLOSE, body, sizeof body);
}

/* A count that is behind is an older one that was overtaken. */
static bool forget_counted(Channel *channel, uint32_t their_count) {
    const uint8_t *rest = channel->kept.items;
    size_t left = channel->sent_bytes;
    for (ChannelRecord record;
         (int32_t)(their_count - channel->counted) > 0 && channel_next_record(&rest, &left, &record);)
        channel->counted++;
    uint32_t freed = channel->sent_bytes - (uint32_t)left;
    if (freed) memmove(channel->kept.items, rest, channel->kept.count - freed);
    channel->kept.count -= freed, channel->sent_bytes -= freed;
    return (int32_t)(their_count - channel->counted) <= 0;
}

bool channel_attach(Channel *channel, Pipe *pipe, uint32_t their_count, uint64_t now_ms) {
    channel->sent_bytes = channel->kept.count;
    bool sound = forget_counted(channel, their_count) && their_count == channel->counted;
    *channel =
        (Channel){pipe, channel->kept, 0, channel->counted, channel->received, channel->newest, .heard_ms = now_ms};
    channel->newest.count = 0;
    return sound;
}

bool channel_send(Channel *channel, bool reliable, const uint8_t *bytes, size_t count) {
    if (count > NET_MAX_MESSAGE_BYTES) return false;
    if (!reliable && channel->newest_is_old) channel->newest.count = 0, channel->newest_is_old = false;
    Bytes *to = reliable ? &channel->kept : &channel->newest;
    if (to->count + count > NET_MAX_QUEUED_BYTES || (!reliable && !channel->pipe)) return false;
    put_record(to, reliable ? CHANNEL_MESSAGE : CHANNEL_DATAGRAM, bytes, count);
    return true;
}

/* In frames of whole records, each within `most` bytes if it has more than one. */
static void send_records(Pipe *pipe, bool reliable, const uint8_t *bytes, size_t count, size_t most) {
    const uint8_t *first = bytes, *end = bytes;
    size_t left = count;
    for (ChannelRecord record; channel_next_record(&bytes, &left, &record); end = bytes) {
        if ((size_t)(bytes - first) <= most || first == end) continue;
        pipe->methods->send(pipe, reliable, first, (size_t)(end - first));
        first = end;
    }
    if (first != end) pipe->methods->send(pipe, reliable, first, (size_t)(end - first));
}

/* Buffers in the kernel, a proxy and the browser all hide a slow reader. Only its answer to a ping shows how far it is.
 */
static bool reader_is_behind(const Channel *channel, uint64_t now_ms) {
    return channel->pipe->blocked || (channel->pipe->ordered && channel->ping_is_out && channel->least_round_trip_ms &&
                                      now_ms - channel->ping_ms > channel->least_round_trip_ms + SLOW_READER_MS);
}

static void put_ping(Channel *channel, ChannelKind kind, uint32_t stamp) {
    uint8_t body[PING_BYTES];
    put_little(body, stamp, 4);
    put_little(body + 4, channel->received, 4);
    put_record(&channel->newest, kind, body, sizeof body);
}

size_t channel_flush(Channel *channel, uint64_t now_ms) {
    Pipe *pipe = channel->pipe;
    if (!pipe) return 0;
    size_t reliable = channel->kept.count - channel->sent_bytes;
    if (reliable) send_records(pipe, true, channel->kept.items + channel->sent_bytes, reliable, NET_MAX_MESSAGE_BYTES);
    channel->sent_bytes = channel->kept.count;

    uint32_t held = reader_is_behind(channel, now_ms) ? channel->newest.count : 0;
    /* A ping waits a little for a frame that leaves anyway. */
    uint64_t waited = now_ms - channel->ping_ms, interval = channel->newest.count > held ? PING_MS : 2 * PING_MS;
    if (channel->ping_is_out ? !pipe->ordered && waited >= LOST_PING_MS : waited >= interval) {
        put_ping(channel, CHANNEL_PING, (uint32_t)now_ms);
        channel->ping_ms = now_ms, channel->ping_is_out = true;
    }
    if (channel->owes_pong) put_ping(channel, CHANNEL_PONG, channel->their_stamp);
    channel->owes_pong = false;
    size_t unreliable = channel->newest.count - held;
    if (unreliable)
        send_records(pipe, false, channel->newest.items + held, unreliable,
                     pipe->ordered ? NET_MAX_MESSAGE_BYTES : PIPE_MAX_UNRELIABLE_BYTES);
    channel->newest.count = held;
    channel->newest_is_old = true;
    return reliable + unreliable;
}

static void note_pong(Channel *channel, uint32_t stamp, uint64_t now_ms) {
    if (!channel->ping_is_out || stamp != (uint32_t)channel->ping_ms) return;
    channel->ping_is_out = false;
    uint32_t ms = (uint32_t)(now_ms - channel->ping_ms) + 1, least = channel->least_round_trip_ms;
    /* The least creeps up, so that it follows a path that has become longer. */
    channel->least_round_trip_ms = !least || ms < least ? ms : least + (ms - least + 63) / 64;
    /* One that waited out a stall is no measure of the path. */
    if (least && ms > least + LOST_PING_MS) return;
    channel->round_trip_ms = channel->round_trip_ms ? (3 * channel->round_trip_ms + ms + 2) / 4 : ms;
}

bool channel_receive(Channel *channel, ChannelRecord record, uint32_t peer, uint64_t now_ms, EventQueue *events) {
    channel->heard_ms = now_ms;
    if (record.kind == CHANNEL_MESSAGE || record.kind == CHANNEL_DATAGRAM) {
        channel->received += record.kind == CHANNEL_MESSAGE;
        event_queue_push(events,
                         (NetEvent){NET_MESSAGE, peer, record.bytes, record.count, record.kind == CHANNEL_MESSAGE});
    }
    if (record.kind != CHANNEL_PING && record.kind != CHANNEL_PONG) return true;
    if (record.count < PING_BYTES) return false;
    uint32_t stamp = (uint32_t)get_little(record.bytes, 4);
    if (record.kind == CHANNEL_PING)
        channel->their_stamp = stamp, channel->owes_pong = true;
    else
        note_pong(channel, stamp, now_ms);
    return forget_counted(channel, (uint32_t)get_little(record.bytes + 4, 4));
}

void channel_free(Channel *channel) {
    array_free(&channel->kept);
    array_free(&channel->newest);
}
