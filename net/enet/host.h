/* What the files of this folder share.
 *
 * ENet keeps the socket and the reliable channel, and two of its hooks put this layer between them. The intercept
 * sees each datagram that arrives, and hands ENet what was inside. The checksum sees each that leaves, and swaps it for
 * what is to be sent. Unreliable messages need none of ENet's bookkeeping: they go out in its format from the outbox,
 * and a server takes them out of what arrives and into the inbox.
 */
#pragma once

#include "base/array.h"
#include "net/enet/internals.h"
#include "net/enet/layout.h"
#include "net/enet/socket.h"
#include "net/enet/udp.h"

#include <string.h>

enum {
    MAX_WAITING_BYTES = 256 << 10, /* that one peer has sent out of order */
    /* A lost reliable packet would hold up the unreliable ones on its channel. */
    CHANNEL_RELIABLE = 0,
    CHANNEL_UNRELIABLE = 1,
    CHANNEL_COUNT = 2,
    NO_PEER_ID = ENET_PROTOCOL_MAXIMUM_PEER_ID,
    UNSEQUENCED_COMMAND = ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
    FAREWELL_COMMAND = ENET_PROTOCOL_COMMAND_DISCONNECT | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED,
    SHORT_HEADER_BYTES = 2, /* ENet's, without a time */
    CHECKSUM_BYTES = 4,     /* ENet leaves room for it after its header; it does not travel */
    FIRST_RESEND_MS = 250,  /* stands in for a client's round trip until one is measured */
    CONNECT_BYTES = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolConnect),
};

typedef enum PeerState { PEER_VACANT, PEER_CONNECTING, PEER_OPEN, PEER_AWAY, PEER_CLOSING } PeerState;

_Static_assert((int)UDP_CIPHER_BYTES == (int)SEALED_OVERHEAD, "udp.h repeats it");

/* Beside each of ENet's peers. */
typedef struct Peer {
    PeerState state;
    NetAddress address; /* ENet has only the route to it */
    uint32_t close_reason;
    uint64_t since_ms;    /* when it was last heard; while connecting or closing, when that began */
    uint64_t rate_due_us; /* when its datagrams so far would have come at the allowed rate */
    uint32_t queued_bytes;
    uint32_t first_datagram, last_datagram; /* in the outbox, counted from 1 */
    uint32_t losses;                        /* ENet's count, when last looked at */
    uint32_t held_round_trip; /* what ENet's estimate was before a silence, and is held at until the next */
    uint64_t held_until_ms;
    uint32_t connect_id; /* the client's: ENet was given the peer's index in its place */
    bool stock;          /* it came by ENet's handshake alone, so it has no secret nonce */
    bool sealed;         /* it came with a token, so its datagrams are encrypted */
    bool has_left;       /* it is forgotten once all that it sent has been read */
    bool displaced;      /* a new client has its address, so nothing may be sent there */
    Window unsequenced;
    uint8_t nonce[NONCE_BYTES];
    Cipher cipher;
    Claims claims;
} Peer;

/* A datagram of unreliable messages. */
typedef struct Datagram {
    uint32_t index; /* of the peer */
    uint32_t count; /* of ENet's commands, which lie behind room for the headers; 0 once they have left */
    NetAddress to;
    uint64_t sequence; /* of the cipher */
    uint8_t bytes[NET_MAX_DATAGRAM_BYTES];
} Datagram;

/* In the inbox, ahead of a message's bytes. */
typedef struct InboxHeader {
    uint16_t index, count;
} InboxHeader;

/* An event that is not ENet's. */
typedef struct Notice {
    NetEventKind kind;
    uint32_t index;
    uint32_t refusal, reason;
} Notice;

/* A client's side of the handshake. */
typedef struct ClientHandshake {
    Token token;
    uint8_t cookie[COOKIE_BYTES];
    bool challenged;
    uint64_t knocked_ms;
} ClientHandshake;

/* See ipv6.c. Both sockets are ENET_SOCKET_NULL in a host without IPv6. */
typedef struct Ipv6Sockets {
    ENetSocket outer, inner;
    ENetAddress route; /* the inner socket's address */
    NetAddress enet;
} Ipv6Sockets;

typedef struct UdpHost {
    Transport transport;
    ENetHost *enet;
    Peer *peers;
    NetLimits limits;
    Admission *admission; /* a server has these two, */
    struct ServerHandshake *server;
    ClientHandshake *client; /* and a client this */
    Jobs *jobs;
    Ipv6Sockets ipv6;
    NetAddress sender; /* of the datagram that has just arrived */

    uint64_t now_ms; /* steady, and stands still in a stall */
    uint32_t enet_ms;
    uint32_t reads, datagrams; /* in this poll */
    bool read_all, tended;
    ENetPacket *delivered;
    Array(Notice) notices;
    Array(uint8_t) inbox;
    uint32_t inbox_read;
    Array(Datagram) outbox;
    uint8_t incoming[NET_MAX_DATAGRAM_BYTES + CHECKSUM_BYTES], outgoing[NET_MAX_DATAGRAM_BYTES];
} UdpHost;

/* ENet's peer id, or that of a sealed datagram. */
static inline uint32_t peer_id_of(const uint8_t *datagram) { return (datagram[0] << 8 | datagram[1]) & NO_PEER_ID; }
static inline size_t header_bytes_of(const uint8_t *datagram) {
    return datagram[0] << 8 & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? sizeof(ENetProtocolHeader) : SHORT_HEADER_BYTES;
}
static inline void count_sent(UdpHost *host, size_t bytes) {
    host->transport.traffic.bytes_sent += bytes;
    host->transport.traffic.datagrams_sent++;
}
static inline void put_big_16(uint8_t *to, uint32_t number) { to[0] = (uint8_t)(number >> 8), to[1] = (uint8_t)number; }
static inline ENetAddress enet_address_of(NetAddress address) {
    return (ENetAddress){net_address_ipv4(address), address.port};
}
static inline ENetSocket socket_towards(const UdpHost *host, NetAddress to) {
    return net_address_is_ipv4(to) ? host->enet->socket : host->ipv6.outer;
}
/* The longest of ENet's datagrams. */
static inline uint32_t longest_body(bool sealed) { return NET_MAX_DATAGRAM_BYTES - (sealed ? SEALED_OVERHEAD : 0); }
/* Where ENet's datagram begins in ours. */
static inline size_t body_offset(const Peer *state) {
    return state->sealed ? SEALED_PREFIX_BYTES + CIPHER_SEQUENCE_BYTES : 0;
}

/* Has ENet take this for the datagram that it just received. `commands` may already be in place. */
static inline void hand_to_enet(UdpHost *host, const uint8_t *header, const void *commands, size_t count) {
    size_t header_bytes = header_bytes_of(header);
    memcpy(host->incoming, header, header_bytes);
    memset(host->incoming + header_bytes, 0, CHECKSUM_BYTES);
    uint8_t *place = host->incoming + header_bytes + CHECKSUM_BYTES;
    if (commands != place) memcpy(place, commands, count);
    host_replace_received(host->enet, host->incoming, header_bytes + CHECKSUM_BYTES + count);
}

/* ---- peers.c ---- */

/* Something authentic came from it. */
void peer_heard(UdpHost *host, uint32_t index);
/* It is gone, and ENet knows. */
void peer_vacate(UdpHost *host, uint32_t index);
/* Forgets it at once, and tells the caller if it knew of it. `refusal` and `reason` are a client's, or 0. */
void peer_lose(UdpHost *host, uint32_t index, uint32_t refusal, uint32_t reason);
/* Once a poll, after all that arrived has been read. */
void peers_tend(UdpHost *host);

/* ---- ipv6.c ---- */

/* False with errno set. It is to be closed all the same. */
bool ipv6_open(UdpHost *host, NetAddress local);
void ipv6_close(Ipv6Sockets *ipv6);
/* Before ENet reads its socket. */
void ipv6_forward(UdpHost *host);
/* The datagram that ENet has just received, as it was sent. Sets the host's `sender`. */
ENetBuffer ipv6_unwrap(UdpHost *host);

/* ---- incoming.c ---- */

int ENET_CALLBACK incoming_intercept(ENetHost *enet, ENetEvent *event);

/* ---- outgoing.c ---- */

enet_uint32 ENET_CALLBACK outgoing_intercept(const ENetBuffer *buffers, size_t count);

/* ---- outbox.c ---- */

/* Encrypts the body in place if the peer has a cipher, and returns the length of the whole. */
size_t outbox_seal(UdpHost *host, uint32_t index, uint8_t *datagram, size_t body_bytes);
/* Moves the commands of the peer's first datagram to `to`, if they fit beside `used` bytes. Returns their bytes. */
size_t outbox_take_along(UdpHost *host, uint32_t index, uint8_t *to, size_t used);
/* At once, and as it is. */
void outbox_send_now(UdpHost *host, NetAddress to, const uint8_t *bytes, size_t count);
/* Room for one of ENet's commands with its data, which must fit a datagram. */
uint8_t *outbox_add(UdpHost *host, uint32_t index, size_t count);
void outbox_discard(UdpHost *host, uint32_t index);
void outbox_flush(UdpHost *host);
/* Sends a disconnect that needs no answer, a few times over. */
void outbox_send_farewell(UdpHost *host, uint32_t index, uint32_t reason);

/* ---- batch.c: sends datagrams whose `count` has become their whole length and is not 0, in as few system calls as it
 * can ---- */

void batch_send(const UdpHost *host, Datagram *datagrams, uint32_t count);

/* ---- server_handshake.c and client_handshake.c. Each takes a datagram that belongs to no connection. ---- */

struct ServerHandshake *server_handshake_create(const UdpServerDef *def);
void server_handshake_destroy(struct ServerHandshake *handshake);
void server_handshake_begin_poll(struct ServerHandshake *handshake);
/* Remembers why a connection was closed, for a client that misses the goodbye and comes back. */
void server_handshake_note_closing(struct ServerHandshake *handshake, const Peer *state, uint32_t reason);
NetDrop server_handshake_receive(UdpHost *host, const uint8_t *bytes, size_t count);

NetDrop client_handshake_receive(UdpHost *host, const uint8_t *bytes, size_t count);
/* Writes what is to be sent in place of ENet's connect, and returns its length. */
size_t client_handshake_wrap(UdpHost *host, const uint8_t connect[CONNECT_BYTES], uint8_t *to);
/* Knocks again while the server is silent: this end may have a new address. */
void client_handshake_tend(UdpHost *host);
