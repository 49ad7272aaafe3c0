/* Connections over UDP that carry opaque messages, reliable and in order or neither. Hides ENet, the proof of a
 * client's address, and the cipher. See docs/transport.md. */
#pragma once

#include "net/address.h"
#include "net/drops.h"
#include "net/token.h"

enum {
    NET_MAX_PEERS = 4095,
    NET_MAX_DATAGRAM_BYTES = 1200,
    NET_CIPHER_BYTES = 23,            /* of each, where there is a key */
    NET_MAX_MESSAGE_BYTES = 16 << 10, /* of a reliable one */
    NET_MAX_QUEUED_BYTES = 512 << 10, /* reliable bytes that one peer has yet to acknowledge */
    NET_SERVER_BUFFER_BYTES = 4 << 20,
};

typedef struct NetHost NetHost;

typedef struct NetLimits {
    uint32_t handshake_ms; /* of a peer that never finishes connecting */
    uint32_t timeout_ms;   /* of silence, until it is away */
    uint32_t grace_ms;     /* and from then, until it is lost */
    uint32_t max_peers_per_address;
    uint32_t max_message_bytes; /* that it may send; 0 for NET_MAX_MESSAGE_BYTES */
    uint32_t max_datagram_rate; /* a second from one peer; 0 for any */
} NetLimits;

typedef struct NetServerDef {
    NetAddress address;
    uint32_t max_peers;
    NetLimits limits;
    const TokenKey *key;   /* NULL lets anyone in, and encrypts nothing */
    uint32_t token_reason; /* with a key, the disconnect data for a stock ENet client */
} NetServerDef;

typedef struct NetClientDef {
    NetAddress server;
    uint32_t handshake_ms, timeout_ms;
    const Token *token; /* may be NULL */
    uint32_t ping_ms;   /* 0 for the usual */
} NetClientDef;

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
    uint32_t peer;        /* below `max_peers`; a client's server is 0 */
    const uint8_t *bytes; /* until the next net_poll */
    size_t count;
    bool reliable;
    uint32_t reason;  /* what the other end gave to net_close; 0 after silence */
    uint32_t refusal; /* or why the server's handshake turned a client away: see net_refusal_text */
} NetEvent;

typedef struct NetTraffic {
    uint64_t bytes_sent, bytes_received; /* of UDP payload */
    uint64_t datagrams_sent, datagrams_received;
    uint64_t drops[NET_DROP_COUNT]; /* from 1; see net_drop_label */
} NetTraffic;

/* Both return NULL with a reason. */
NetHost *net_listen(const NetServerDef *def, Error *err);
NetHost *net_connect(const NetClientDef *def, Error *err);
/* A server with a key takes the tokens that name one of these. */
void net_add_server_id(NetHost *host, const char *id);
/* Tells the peers that are left, unreliably. Accepts NULL. */
void net_destroy(NetHost *host);

/* Call until it is false. One such drain does a bounded amount of work, whatever arrives. */
bool net_poll(NetHost *host, NetEvent *event);
/* Sleeps until a datagram arrives, at most this long. */
void net_wait(NetHost *host, uint32_t milliseconds);
/* Queues a message. False if it is too long, or the peer's queue is full, or the peer is not connected. */
bool net_send(NetHost *host, uint32_t peer, bool reliable, const uint8_t *bytes, size_t count);
void net_flush(NetHost *host);
/* Delivers what is queued if that takes under two seconds, and disconnects. No more events come for this connection. */
void net_close(NetHost *host, uint32_t peer, uint32_t reason);
/* Two peers exchange their numbers. */
void net_swap(NetHost *host, uint32_t a, uint32_t b);

/* The longest message that fits one datagram to this peer, and so the longest unreliable one. */
uint32_t net_max_payload(const NetHost *host, uint32_t peer);
NetAddress net_peer_address(const NetHost *host, uint32_t peer);
/* What its token said; NULL on a server without a key. */
const Claims *net_peer_claims(const NetHost *host, uint32_t peer);
/* 0 until one is measured. */
uint32_t net_round_trip_ms(const NetHost *host, uint32_t peer);
uint64_t net_silence_ms(const NetHost *host, uint32_t peer);
/* Peers that are connected or closing. */
uint32_t net_peer_count(const NetHost *host);
NetAddress net_local_address(const NetHost *host);
/* What the system granted. */
uint32_t net_receive_buffer_bytes(const NetHost *host);
NetTraffic net_traffic(const NetHost *host);
