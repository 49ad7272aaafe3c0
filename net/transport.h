/* A transport carries opaque messages between a server and its clients, in two lanes: reliable and in order, or
 * neither. This is the interface; the folders beside it implement it. See docs/internals/architecture.md for how to add
 * one. */
#pragma once

#include "net/address.h"
#include "net/admission/claims.h"
#include "net/drops.h"

#include <stddef.h>

enum {
    NET_MAX_DATAGRAM_BYTES = 1200,
    NET_MAX_MESSAGE_BYTES = 16 << 10, /* of a reliable one */
    NET_MAX_QUEUED_BYTES = 512 << 10, /* reliable bytes that one peer has yet to acknowledge */
};

/* What a server's transport allows each peer. */
typedef struct NetLimits {
    uint32_t handshake_ms;      /* of a peer that never finishes connecting */
    uint32_t timeout_ms;        /* of silence, until it is away */
    uint32_t grace_ms;          /* and from then, until it is lost */
    uint32_t max_message_bytes; /* that it may send; 0 for NET_MAX_MESSAGE_BYTES */
    uint32_t max_datagram_rate; /* a second; 0 for any */
} NetLimits;

typedef enum NetEventKind {
    NET_CONNECTED,
    NET_MESSAGE,
    NET_DISCONNECTED,
    NET_AWAY,      /* it is silent. Reliable messages wait for it */
    NET_BACK,      /* it was away, or has a new address */
    NET_OVERSIZED, /* it sent a message beyond the limit, and should be closed */
} NetEventKind;

typedef struct NetEvent {
    NetEventKind kind;
    uint32_t peer;        /* a small number, which is used again after a disconnect; a client's server is 0 */
    const uint8_t *bytes; /* until the next net_poll */
    size_t count;
    bool reliable;
    uint32_t reason;  /* what the other end gave to net_close; 0 after silence */
    uint32_t refusal; /* or why the server's handshake turned a client away: see net_refusal_text */
} NetEvent;

typedef struct NetPeer {
    NetAddress address;
    const Claims *claims;   /* what its token said; NULL without one */
    uint32_t max_payload;   /* the longest message that fits one datagram, and so the longest unreliable one */
    uint32_t round_trip_ms; /* 0 until one is measured */
    uint64_t silence_ms;
} NetPeer;

typedef struct NetTraffic {
    uint64_t bytes_sent, bytes_received; /* without the headers of IP, UDP and TCP */
    uint64_t datagrams_sent, datagrams_received;
    uint64_t drops[NET_DROP_COUNT]; /* from 1; see net_drop_label */
} NetTraffic;

/* An implementation's own struct begins with this. */
typedef struct Transport {
    const struct TransportMethods *methods;
    NetTraffic traffic;
} Transport;

/* The functions below say what each does. */
typedef struct TransportMethods {
    bool (*poll)(Transport *transport, NetEvent *event);
    bool (*send)(Transport *transport, uint32_t peer, bool reliable, const uint8_t *bytes, size_t count);
    void (*flush)(Transport *transport);
    void (*close)(Transport *transport, uint32_t peer, uint32_t reason);
    NetPeer (*peer)(const Transport *transport, uint32_t peer);
    uint32_t (*peer_count)(const Transport *transport);
    void (*destroy)(Transport *transport);
    void (*wait)(Transport *transport, uint32_t milliseconds); /* NULL if it has nothing to sleep on */
} TransportMethods;

/* Call until it is false. One such poll does a bounded amount of work, whatever arrives. */
static inline bool net_poll(Transport *transport, NetEvent *event) {
    return transport->methods->poll(transport, event);
}

/* Queues a message. False if it is too long, or the peer's queue is full, or the peer is not connected. */
static inline bool net_send(Transport *transport, uint32_t peer, bool reliable, const uint8_t *bytes, size_t count) {
    return transport->methods->send(transport, peer, reliable, bytes, count);
}

static inline void net_flush(Transport *transport) { transport->methods->flush(transport); }

/* Delivers what is queued if that takes under two seconds, and disconnects. No more events come for this connection. */
static inline void net_close(Transport *transport, uint32_t peer, uint32_t reason) {
    transport->methods->close(transport, peer, reason);
}

static inline NetPeer net_peer(const Transport *transport, uint32_t peer) {
    return transport->methods->peer(transport, peer);
}

/* Peers that are connected or closing. */
static inline uint32_t net_peer_count(const Transport *transport) { return transport->methods->peer_count(transport); }

/* Tells the peers that are left, unreliably. Accepts NULL. */
static inline void net_destroy(Transport *transport) {
    if (transport) transport->methods->destroy(transport);
}

/* Sleeps until something arrives, at most this long. */
static inline void net_wait(Transport *transport, uint32_t milliseconds) {
    if (transport->methods->wait) transport->methods->wait(transport, milliseconds);
}

/* How far a transport's own time moves when the clock has moved this far. More than a second is a stall of our own, as
 * in a frozen tab, which no peer is to blame for. */
static inline uint64_t net_steady_step(uint64_t clock_step_ms) { return clock_step_ms < 1000 ? clock_step_ms : 1000; }
