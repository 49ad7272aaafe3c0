/* One end of a connection that outlives its pipes. Reliable messages are kept until the other end has counted them, and
 * are sent again through the next pipe. docs/internals/transport.md has the format. */
#pragma once

#include "base/array.h"
#include "net/web/pipe.h"

enum {
    CHANNEL_VERSION = 1,
    CHANNEL_KEY_BYTES = 16,
    CHANNEL_HEAD_BYTES = 3,
    CHANNEL_OPEN_BYTES = 2 + CHANNEL_KEY_BYTES + 4, /* before the token */
    CHANNEL_MAX_PAYLOAD = PIPE_MAX_UNRELIABLE_BYTES - CHANNEL_HEAD_BYTES,
};

typedef enum ChannelKind {
    CHANNEL_OPEN = 1,
    CHANNEL_ACCEPT = 2,
    CHANNEL_MESSAGE = 3, /* a reliable one */
    CHANNEL_DATAGRAM = 4,
    CHANNEL_PING = 5,
    CHANNEL_PONG = 6,
    CHANNEL_CLOSE = 7,
} ChannelKind;

/* A frame is a run of these. */
typedef struct ChannelRecord {
    uint8_t kind;
    const uint8_t *bytes;
    size_t count;
} ChannelRecord;

/* All zero is new, without a pipe. */
typedef struct Channel {
    Pipe *pipe;                 /* NULL between two, and until a new one has been accepted */
    Bytes kept;                 /* the reliable records that the other end has yet to count, */
    uint32_t sent_bytes;        /* and how much of them this pipe has been given */
    uint32_t counted, received; /* reliable messages each way; both wrap */
    Bytes newest;               /* unreliable records that wait */
    bool newest_is_old;         /* they are from before the last flush, so the next one replaces them */
    uint64_t heard_ms, ping_ms;
    bool ping_is_out, owes_pong;
    uint32_t their_stamp, round_trip_ms, least_round_trip_ms;
} Channel;

/* Events that wait for net_poll. All zero is empty. */
typedef struct EventQueue {
    Bytes bytes;
    uint32_t read;
} EventQueue;

void event_queue_push(EventQueue *queue, NetEvent event);
/* The event's bytes last until the next push. */
bool event_queue_pop(EventQueue *queue, NetEvent *event);

/* Takes the next record off the frame. False at its end, or if the rest is no record: `*count` is then not 0. */
bool channel_next_record(const uint8_t **frame, size_t *count, ChannelRecord *record);
/* Sends one record through a pipe at once, reliably. */
void channel_send_record(Pipe *pipe, ChannelKind kind, const uint8_t *bytes, size_t count);
void channel_send_close(Pipe *pipe, uint32_t reason, NetDrop refusal);

/* Goes on through this pipe. False if the other end claims to have received what was never sent. */
bool channel_attach(Channel *channel, Pipe *pipe, uint32_t their_count, uint64_t now_ms);
/* As net_send. */
bool channel_send(Channel *channel, bool reliable, const uint8_t *bytes, size_t count);
/* Returns the bytes that it gave to the pipe. */
size_t channel_flush(Channel *channel, uint64_t now_ms);
/* Takes a message, a datagram, a ping or a pong, and ignores other kinds. False if it is malformed. */
bool channel_receive(Channel *channel, ChannelRecord record, uint32_t peer, uint64_t now_ms, EventQueue *events);
void channel_free(Channel *channel);
