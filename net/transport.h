/* Connections over UDP that carry opaque messages, reliable and in order or neither. Hides ENet. */
#pragma once

#include "net/address.h"

#include <stddef.h>

enum {
    NET_MAX_PEERS = 4095,
    NET_MAX_DATAGRAM_BYTES = 1200,
    NET_MAX_MESSAGE_BYTES = 16 << 10, /* of a reliable one */
    NET_MAX_QUEUED_BYTES = 512 << 10, /* reliable bytes that one peer has yet to acknowledge */
    NET_SERVER_BUFFER_BYTES = 4 << 20,
};

typedef struct NetHost NetHost;

typedef struct NetServerDef {
    NetAddress address;
    uint32_t max_peers, max_peers_per_address;
    uint32_t timeout_ms;   /* of a silent peer */
    uint32_t handshake_ms; /* of one that never finishes connecting */
} NetServerDef;

typedef enum NetEventKind { NET_CONNECTED, NET_MESSAGE, NET_DISCONNECTED } NetEventKind;

typedef struct NetEvent {
    NetEventKind kind;
    uint32_t peer;        /* below `max_peers`; a client's server is 0 */
    const uint8_t *bytes; /* until the next net_poll */
    size_t count;
    bool reliable;
    uint32_t reason; /* what the other end gave to net_close; 0 after silence */
} NetEvent;

typedef struct NetTraffic {
    uint64_t bytes_sent, bytes_received; /* of UDP payload */
    uint64_t datagrams_sent, datagrams_received;
} NetTraffic;

/* Both return NULL with a reason. */
NetHost *net_listen(const NetServerDef *def, Error *err);
NetHost *net_connect(NetAddress server, uint32_t timeout_ms, Error *err);
/* Tells the peers that are left, once and unreliably. Accepts NULL. */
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

/* The longest message that fits one datagram to this peer, and so the longest unreliable one. */
uint32_t net_max_payload(const NetHost *host, uint32_t peer);
NetAddress net_peer_address(const NetHost *host, uint32_t peer);
uint32_t net_round_trip_ms(const NetHost *host, uint32_t peer);
/* Peers that are connected or closing. */
uint32_t net_peer_count(const NetHost *host);
NetAddress net_local_address(const NetHost *host);
/* What the system granted. */
uint32_t net_receive_buffer_bytes(const NetHost *host);
NetTraffic net_traffic(const NetHost *host);
