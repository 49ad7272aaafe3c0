/* What the files behind transport.h share.
 *
 * ENet keeps the socket and the reliable channel, and two of its hooks put this layer between them. The intercept
 * sees each datagram that arrives, and hands ENet what was inside. The checksum sees each that leaves, and swaps it for
 * what is to be sent. Unreliable messages need none of ENet's bookkeeping: they go out in its format from the outbox,
 * and a server takes them out of what arrives and into the inbox.
 */
#pragma once

#include "base/array.h"
#include "net/layout.h"
#include "net/transport.h"

#include <enet/enet.h>

enum {
    /* A lost reliable packet would hold up the unreliable ones on its channel. */
    CHANNEL_RELIABLE = 0,
    CHANNEL_UNRELIABLE = 1,
    CHANNEL_COUNT = 2,
    NO_PEER_ID = ENET_PROTOCOL_MAXIMUM_PEER_ID,
    UNSEQUENCED_COMMAND = ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
    SHORT_HEADER_BYTES = 2, /* ENet's, without a time */
    CHECKSUM_BYTES = 4,     /* ENet leaves room for it after its header; it does not travel */
    FIRST_RESEND_MS = 250,  /* stands in for a client's round trip until one is measured */
    CONNECT_BYTES = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolConnect),
};

typedef enum PeerState { PEER_VACANT, PEER_CONNECTING, PEER_OPEN, PEER_AWAY, PEER_CLOSING } PeerState;

_Static_assert((int)NET_CIPHER_BYTES == (int)SEALED_OVERHEAD, "transport.h repeats it");

/* Beside each of ENet's peers. */
typedef struct Peer {
    PeerState state;
    uint32_t number;      /* the caller's name for it */
    uint64_t since_ms;    /* when it was last heard; while connecting or closing, when that began */
    uint64_t rate_due_us; /* when its datagrams so far would have come at the allowed rate */
    uint32_t queued_bytes;
    uint32_t first_letter, last_letter; /* in the outbox, counted from 1 */
    uint32_t losses;                    /* ENet's count, when last looked at */
    uint32_t held_round_trip;           /* what ENet's estimate was before a silence, and is held at until the next */
    uint64_t held_until_ms;
    uint32_t connect_id; /* the client's: ENet was given the peer's index in its place */
    bool stock;          /* it came by ENet's handshake alone, so it has no secret nonce */
    Window unsequenced;
    uint8_t nonce[NONCE_BYTES];
    Cipher cipher;
    Claims claims;
} Peer;

/* A datagram of unreliable messages. */
typedef struct Letter {
    uint32_t index; /* of the peer */
    uint32_t count; /* of ENet's commands, which lie behind room for the headers; 0 once they have left */
    ENetAddress to;
    uint8_t bytes[NET_MAX_DATAGRAM_BYTES];
} Letter;

/* In the inbox, ahead of a message's bytes. */
typedef struct Label {
    uint16_t index, count;
} Label;

/* An event that is not ENet's. */
typedef struct Notice {
    NetEventKind kind;
    uint32_t index;
    uint32_t refusal, reason;
} Notice;

/* A client's side of the handshake. */
typedef struct Knocker {
    Token token;
    uint8_t cookie[COOKIE_BYTES];
    bool challenged;
    uint64_t knocked_ms;
} Knocker;

struct NetHost {
    ENetHost *enet;
    Peer *peers;
    uint32_t *indices; /* by number */
    NetLimits limits;
    bool sealed;
    struct Gate *gate; /* a server has this, */
    Knocker *knocker;  /* and a client that */

    uint64_t now_ms; /* steady, and stands still in a stall */
    uint32_t enet_ms;
    uint32_t reads, datagrams; /* in this drain */
    bool drained, tended;
    ENetPacket *delivered;
    Array(Notice) notices;
    Array(uint8_t) inbox;
    uint32_t inbox_read;
    Array(Letter) outbox;
    NetTraffic traffic;
    uint8_t incoming[NET_MAX_DATAGRAM_BYTES + CHECKSUM_BYTES], outgoing[NET_MAX_DATAGRAM_BYTES];
};

/* ENet's peer id, or that of a sealed datagram. */
static inline uint32_t peer_id_of(const uint8_t *datagram) { return (datagram[0] << 8 | datagram[1]) & NO_PEER_ID; }
static inline size_t header_bytes_of(const uint8_t *datagram) {
    return datagram[0] << 8 & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? sizeof(ENetProtocolHeader) : SHORT_HEADER_BYTES;
}
static inline void put_big_16(uint8_t *to, uint32_t number) { to[0] = (uint8_t)(number >> 8), to[1] = (uint8_t)number; }
static inline bool same_address(ENetAddress a, ENetAddress b) { return a.host == b.host && a.port == b.port; }
/* The longest of ENet's datagrams. */
static inline uint32_t host_mtu(const NetHost *host) {
    return NET_MAX_DATAGRAM_BYTES - (host->sealed ? SEALED_OVERHEAD : 0);
}
/* ENet's hooks have no context, but its compressor does, which is not used. */
static inline NetHost *host_of(const ENetHost *enet) { return enet->compressor.context; }

/* ---- peers.c ---- */

/* Something authentic came from it. */
void peer_heard(NetHost *host, uint32_t index);
void peer_resend_now(ENetPeer *peer);
/* 0 until one is measured. */
uint32_t peer_round_trip_ms(const ENetPeer *peer);
/* Forgets it at once, and tells the caller if it knew of it. `refusal` and `reason` are a client's, or 0. */
void peer_lose(NetHost *host, uint32_t index, uint32_t refusal, uint32_t reason);
/* Once a drain, after all that arrived has been read. */
void peers_tend(NetHost *host);

/* ---- incoming.c ---- */

int ENET_CALLBACK incoming_intercept(ENetHost *enet, ENetEvent *event);
/* Has ENet take this for the datagram that it just received. `commands` may already be in place. */
void incoming_hand_over(NetHost *host, const uint8_t *header, const void *commands, size_t count);

/* ---- outgoing.c ---- */

enet_uint32 ENET_CALLBACK outgoing_intercept(const ENetBuffer *buffers, size_t count);
/* At once, and as it is. */
void outgoing_send(NetHost *host, ENetAddress to, const uint8_t *bytes, size_t count);
/* Room for one of ENet's commands with its data, which must fit a datagram. */
uint8_t *outbox_add(NetHost *host, uint32_t index, size_t count);
void outbox_discard(NetHost *host, uint32_t index);
void outbox_flush(NetHost *host);
/* Sends a disconnect that needs no answer, a few times over. */
void outgoing_farewell(NetHost *host, uint32_t index, uint32_t reason);

/* ---- batch.c: sends letters whose `count` has become their whole length, in as few system calls as it can ---- */

void batch_send(ENetSocket socket, Letter *letters, uint32_t count);

/* ---- gate.c and knocker.c. Each takes a datagram that belongs to no connection. ---- */

struct Gate *gate_create(const NetServerDef *def);
void gate_destroy(struct Gate *gate);
void gate_begin_drain(struct Gate *gate);
/* Remembers why a connection was closed, for a client that misses the goodbye and comes back. */
void gate_note_closing(struct Gate *gate, const Peer *state, uint32_t reason);
NetDrop gate_receive(NetHost *host, const uint8_t *bytes, size_t count);

NetDrop knocker_receive(NetHost *host, const uint8_t *bytes, size_t count);
/* Writes what is to be sent in place of ENet's connect, and returns its length. */
size_t knocker_wrap(NetHost *host, const uint8_t connect[CONNECT_BYTES], uint8_t *to);
/* Knocks again while the server is silent: this end may have a new address. */
void knocker_tend(NetHost *host);
