#include "net/web/dialer.h"

#include "net/bytes.h"

#include <math.h>
#include <string.h>

/* Frames in one direction that the faults hold back. */
typedef struct Delay {
    Link lanes[2];   /* unreliable, and reliable */
    double last_due; /* in the second */
} Delay;

typedef struct Dialer {
    PipeOwner owner;
    Pipe front; /* what the channel writes to */
    Pipe *pipe; /* NULL between two */
    Carrier *carrier;
    DialerDef def;
    Channel channel;
    EventQueue events;
    bool connected, ended, polled;
    uint64_t now_ms, clock_ms;
    LinkFaults faults;
    Delay up, down;
} Dialer;

static void hold_back(Dialer *dialer, Delay *delay, bool reliable, const uint8_t *bytes, size_t count) {
    double now = (double)dialer->now_ms / 1000;
    Link *lane = &delay->lanes[reliable || dialer->pipe->ordered];
    lane->faults = dialer->faults;
    if (lane == &delay->lanes[1]) {
        LinkFaults faults = dialer->faults;
        double due = now + faults.latency * (random_unit(&lane->random) < faults.loss ? 4 : 1) +
                     faults.jitter * random_unit(&lane->random);
        delay->last_due = fmax(due, delay->last_due + 1e-6);
        lane->faults = (LinkFaults){.latency = delay->last_due - now};
    }
    link_send(lane, now, bytes, count);
}

static bool is_direct(const Dialer *dialer, const Delay *delay) {
    return dialer->faults.latency + dialer->faults.jitter + dialer->faults.loss == 0 &&
           delay->last_due + 1 < (double)dialer->now_ms / 1000;
}

static void send_frame(Pipe *front, bool reliable, const uint8_t *bytes, size_t count) {
    Dialer *dialer = (Dialer *)((char *)front - offsetof(Dialer, front));
    dialer->owner.transport.traffic.bytes_sent += count;
    if (is_direct(dialer, &dialer->up))
        dialer->pipe->methods->send(dialer->pipe, reliable, bytes, count);
    else
        hold_back(dialer, &dialer->up, reliable, bytes, count);
}

static void forget_pipe(Dialer *dialer) {
    dialer->pipe = dialer->channel.pipe = NULL;
    for (int lane = 0; lane < 2; lane++) link_free(&dialer->up.lanes[lane]), link_free(&dialer->down.lanes[lane]);
}

static void drop_pipe(Dialer *dialer) {
    if (dialer->pipe) dialer->pipe->methods->close(dialer->pipe);
    forget_pipe(dialer);
}

static void end(Dialer *dialer, uint32_t reason, uint32_t refusal) {
    if (!dialer->ended)
        event_queue_push(&dialer->events, (NetEvent){NET_DISCONNECTED, .reason = reason, .refusal = refusal});
    dialer->ended = true;
    drop_pipe(dialer);
}

static void take_pipe(PipeOwner *owner, Pipe *pipe) {
    Dialer *dialer = (Dialer *)owner;
    drop_pipe(dialer);
    dialer->pipe = pipe;
    dialer->front.ordered = pipe->ordered;
    size_t token_bytes =
        dialer->connected || !dialer->def.token ? 0 : strnlen(dialer->def.token, NET_MAX_DATAGRAM_BYTES);
    uint8_t open[CHANNEL_OPEN_BYTES + NET_MAX_DATAGRAM_BYTES] = {CHANNEL_VERSION, dialer->connected};
    memcpy(open + 2, dialer->def.key, CHANNEL_KEY_BYTES);
    put_little(open + 2 + CHANNEL_KEY_BYTES, dialer->channel.received, 4);
    if (token_bytes) memcpy(open + CHANNEL_OPEN_BYTES, dialer->def.token, token_bytes);
    if (dialer->ended)
        drop_pipe(dialer);
    else
        channel_send_record(&dialer->front, CHANNEL_OPEN, open, CHANNEL_OPEN_BYTES + token_bytes);
}

static bool read_record(Dialer *dialer, ChannelRecord record) {
    if (record.kind == CHANNEL_CLOSE && record.count >= 5) {
        end(dialer, (uint32_t)get_little(record.bytes, 4), record.bytes[4]);
    } else if (dialer->channel.pipe) {
        return channel_receive(&dialer->channel, record, 0, dialer->now_ms, &dialer->events);
    } else if (record.kind == CHANNEL_ACCEPT && record.count >= 4) {
        if (!dialer->connected) event_queue_push(&dialer->events, (NetEvent){NET_CONNECTED});
        dialer->connected = true;
        return channel_attach(&dialer->channel, &dialer->front, (uint32_t)get_little(record.bytes, 4), dialer->now_ms);
    }
    return true;
}

static void read_frame(Dialer *dialer, const uint8_t *bytes, size_t count) {
    for (ChannelRecord record; !dialer->ended && channel_next_record(&bytes, &count, &record);)
        if (!read_record(dialer, record)) end(dialer, 0, 0);
}

static void take_frame(PipeOwner *owner, Pipe *pipe, const uint8_t *bytes, size_t count) {
    Dialer *dialer = (Dialer *)owner;
    if (pipe != dialer->pipe || !count) return;
    owner->transport.traffic.bytes_received += count;
    if (is_direct(dialer, &dialer->down))
        read_frame(dialer, bytes, count);
    else
        hold_back(dialer, &dialer->down, bytes[0] < CHANNEL_DATAGRAM || bytes[0] == CHANNEL_CLOSE, bytes, count);
}

static void pass_on_due(Dialer *dialer, double now) {
    for (int lane = 0; lane < 2; lane++) {
        for (LinkDatagram frame; link_receive(&dialer->down.lanes[lane], now, &frame); memory_free(frame.bytes))
            read_frame(dialer, frame.bytes, frame.count);
        for (LinkDatagram frame; link_receive(&dialer->up.lanes[lane], now, &frame); memory_free(frame.bytes))
            if (isfinite(now)) dialer->pipe->methods->send(dialer->pipe, lane, frame.bytes, frame.count);
    }
}

static void lose_pipe(PipeOwner *owner, Pipe *pipe, NetDrop why) {
    (void)why;
    Dialer *dialer = (Dialer *)owner;
    if (pipe != dialer->pipe) return;
    dialer->pipe = NULL;
    pass_on_due(dialer, INFINITY); /* a goodbye may be among them */
    forget_pipe(dialer);
    if (dialer->carrier) end(dialer, 0, 0); /* it makes no second pipe */
}

static bool poll_events(Transport *transport, NetEvent *event) {
    Dialer *dialer = (Dialer *)transport;
    if (!dialer->polled) {
        uint64_t clock_ms = dialer->def.clock_ns() / 1000000;
        dialer->now_ms += net_steady_step(clock_ms - dialer->clock_ms);
        dialer->clock_ms = clock_ms;
        if (dialer->carrier) dialer->carrier->poll(dialer->carrier, dialer->now_ms);
        pass_on_due(dialer, (double)dialer->now_ms / 1000);
        if (dialer->now_ms - dialer->channel.heard_ms >
            (dialer->connected ? dialer->def.timeout_ms : dialer->def.handshake_ms))
            end(dialer, 0, 0);
    }
    if ((dialer->polled = event_queue_pop(&dialer->events, event))) return true;
    net_flush(transport); /* the caller flushes only for its own messages, and a pong may be owed */
    return false;
}

static bool send_message(Transport *transport, uint32_t peer, bool reliable, const uint8_t *bytes, size_t count) {
    (void)peer;
    Dialer *dialer = (Dialer *)transport;
    return dialer->connected && !dialer->ended && channel_send(&dialer->channel, reliable, bytes, count);
}

static void flush(Transport *transport) {
    Dialer *dialer = (Dialer *)transport;
    channel_flush(&dialer->channel, dialer->now_ms);
    if (dialer->carrier) dialer->carrier->flush(dialer->carrier);
}

static void close_peer(Transport *transport, uint32_t peer, uint32_t reason) {
    (void)peer;
    Dialer *dialer = (Dialer *)transport;
    channel_flush(&dialer->channel, dialer->now_ms);
    if (dialer->pipe) channel_send_close(dialer->pipe, reason, NET_KEPT);
    dialer->ended = true;
    drop_pipe(dialer);
}

static NetPeer describe_peer(const Transport *transport, uint32_t peer) {
    (void)peer;
    const Dialer *dialer = (const Dialer *)transport;
    return (NetPeer){
        .max_payload = CHANNEL_MAX_PAYLOAD, dialer->channel.round_trip_ms, dialer->now_ms - dialer->channel.heard_ms};
}

static uint32_t count_peers(const Transport *transport) { return !((const Dialer *)transport)->ended; }

static void destroy(Transport *transport) {
    Dialer *dialer = (Dialer *)transport;
    close_peer(transport, 0, 0);
    if (dialer->carrier) dialer->carrier->flush(dialer->carrier), dialer->carrier->destroy(dialer->carrier);
    channel_free(&dialer->channel);
    array_free(&dialer->events.bytes);
    memory_free((char *)dialer->def.token);
    memory_free(dialer);
}

PipeOwner *dialer_create(const DialerDef *def) {
    static const TransportMethods methods = {poll_events,   send_message, flush,  close_peer,
                                             describe_peer, count_peers,  destroy};
    static const PipeMethods front = {send_frame};
    Dialer *dialer = memory_new(1, sizeof *dialer);
    /* The time starts high enough for no frame to seem held back. */
    *dialer = (Dialer){{{&methods}, take_pipe, take_frame, lose_pipe},
                       {&front},
                       .def = *def,
                       .now_ms = 2000,
                       .clock_ms = def->clock_ns() / 1000000};
    dialer->channel.heard_ms = dialer->now_ms;
    if (def->token) dialer->def.token = memory_copy_text(def->token);
    for (int lane = 0; lane < 2; lane++) {
        dialer->up.lanes[lane].random.state = get_little(def->key + lane, 4);
        dialer->down.lanes[lane].random.state = get_little(def->key + 2 + lane, 4);
    }
    return &dialer->owner;
}

void dialer_set_carrier(PipeOwner *dialer, Carrier *carrier) { ((Dialer *)dialer)->carrier = carrier; }
void dialer_set_faults(PipeOwner *dialer, LinkFaults faults) { ((Dialer *)dialer)->faults = faults; }
