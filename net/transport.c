#include "net/transport.h"

#include "base/memory.h"

#include <enet/enet.h>
#include <enet/time.h>
#include <errno.h>
#include <string.h>

enum {
    /* A lost reliable packet would hold up the unreliable ones on its channel. */
    CHANNEL_RELIABLE = 0,
    CHANNEL_UNRELIABLE = 1,
    CHANNEL_COUNT = 2,
    /* ENet splits a longer packet, and then sends it reliably whatever was asked. */
    DATAGRAM_OVERHEAD = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment),
    MAX_WAITING_BYTES = 256 << 10, /* received out of order */
    LINGER_MS = 2000,
    RESEND_FLOOR_MS = 250,
    MAX_READS_PER_DRAIN = 128,
};

typedef struct Peer {
    uint32_t queued_bytes;
    uint32_t deadline_ms;
    bool waiting; /* to connect or to close, until the deadline */
    bool open;    /* the caller knows of it */
} Peer;

struct NetHost {
    ENetHost *enet;
    Peer *peers;
    ENetPacket *delivered;
    uint32_t timeout_ms, handshake_ms;
    uint32_t reads, datagrams; /* in this drain */
    NetTraffic traffic;
};

static NetHost *create(const ENetAddress *address, uint32_t peer_count, uint32_t timeout_ms, Error *err) {
    ENetHost *enet = enet_initialize() == 0 ? enet_host_create(address, peer_count, CHANNEL_COUNT, 0, 0) : NULL;
    if (!enet) {
        error_set(err, "%s", strerror(errno));
        enet_deinitialize();
        return NULL;
    }
    enet->mtu = NET_MAX_DATAGRAM_BYTES;
    enet->maximumPacketSize = NET_MAX_MESSAGE_BYTES;
    enet->maximumWaitingData = MAX_WAITING_BYTES;
    for (size_t i = 0; i < enet->peerCount; i++) enet->peers[i].mtu = NET_MAX_DATAGRAM_BYTES;
    NetHost *host = memory_new(1, sizeof *host);
    *host = (NetHost){enet, memory_new(peer_count, sizeof(Peer)), .timeout_ms = timeout_ms};
    return host;
}

NetHost *net_listen(const NetServerDef *def, Error *err) {
    NetHost *host = create(&(ENetAddress){def->address.host, def->address.port}, def->max_peers, def->timeout_ms, err);
    if (!host) return NULL;
    host->handshake_ms = def->handshake_ms;
    host->enet->duplicatePeers = def->max_peers_per_address;
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_RCVBUF, NET_SERVER_BUFFER_BYTES);
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_SNDBUF, NET_SERVER_BUFFER_BYTES);
    return host;
}

static void set_timeout(const NetHost *host, ENetPeer *peer) {
    enet_peer_timeout(peer, 0, host->timeout_ms, host->timeout_ms);
}

NetHost *net_connect(NetAddress server, uint32_t timeout_ms, Error *err) {
    NetHost *host = create(NULL, 1, timeout_ms, err);
    if (!host) return NULL;
    ENetPeer *peer = enet_host_connect(host->enet, &(ENetAddress){server.host, server.port}, CHANNEL_COUNT, 0);
    if (!peer) {
        error_set(err, "out of memory");
        net_destroy(host);
        return NULL;
    }
    peer->roundTripTime = RESEND_FLOOR_MS;
    set_timeout(host, peer);
    host->peers[0].open = true;
    return host;
}

void net_destroy(NetHost *host) {
    if (!host) return;
    for (size_t i = 0; i < host->enet->peerCount; i++) enet_peer_disconnect_now(&host->enet->peers[i], 0);
    enet_packet_destroy(host->delivered);
    enet_host_destroy(host->enet);
    enet_deinitialize();
    free(host->peers);
    free(host);
}

/* ENet doubles the wait before each resend without end, so that a few losses in a row stall a stream for seconds. */
static void limit_backoff(ENetPeer *peer) {
    uint32_t longest = RESEND_FLOOR_MS + peer->roundTripTime + 4 * peer->roundTripTimeVariance;
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent); at = enet_list_next(at)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        if (command->roundTripTimeout <= longest) continue;
        command->roundTripTimeout = longest;
        if (ENET_TIME_LESS(command->sentTime + longest, peer->nextTimeout))
            peer->nextTimeout = command->sentTime + longest;
    }
}

static void tend(NetHost *host, ENetPeer *peer, Peer *state, uint32_t now_ms) {
    /* The throttle takes rising delay for loss and drops snapshots, and the other end can turn it down. */
    peer->packetThrottle = peer->packetThrottleLimit = ENET_PEER_PACKET_THROTTLE_SCALE;
    if (peer->mtu > NET_MAX_DATAGRAM_BYTES) peer->mtu = NET_MAX_DATAGRAM_BYTES;
    if (state->open) {
        limit_backoff(peer);
    } else if (!state->waiting) {
        state->waiting = true;
        state->deadline_ms = now_ms + host->handshake_ms;
    } else if (ENET_TIME_GREATER(now_ms, state->deadline_ms)) {
        state->waiting = false;
        enet_peer_disconnect_now(peer, peer->eventData);
    }
}

static void tend_all(NetHost *host) {
    uint32_t now_ms = enet_time_get();
    for (size_t i = 0; i < host->enet->peerCount; i++) {
        if (host->enet->peers[i].state == ENET_PEER_STATE_DISCONNECTED)
            host->peers[i].waiting = false;
        else
            tend(host, &host->enet->peers[i], &host->peers[i], now_ms);
    }
}

/* ENet's totals have 32 bits. */
static void count_traffic(NetHost *host) {
    ENetHost *enet = host->enet;
    host->traffic.bytes_sent += enet->totalSentData;
    host->traffic.bytes_received += enet->totalReceivedData;
    host->traffic.datagrams_sent += enet->totalSentPackets;
    host->traffic.datagrams_received += enet->totalReceivedPackets;
    host->datagrams += enet->totalReceivedPackets;
    enet->totalSentData = enet->totalReceivedData = enet->totalSentPackets = enet->totalReceivedPackets = 0;
}

static bool wait_readable(const NetHost *host, uint32_t milliseconds) {
    enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE | ENET_SOCKET_WAIT_INTERRUPT;
    return enet_socket_wait(host->enet->socket, &condition, milliseconds) == 0 && condition & ENET_SOCKET_WAIT_RECEIVE;
}

void net_wait(NetHost *host, uint32_t milliseconds) { wait_readable(host, milliseconds); }

/* An empty or oversized datagram ends ENet's read early, so only the socket can say whether more are waiting. */
static bool next_event(NetHost *host, ENetEvent *event) {
    while (enet_host_check_events(host->enet, event) <= 0) {
        bool spent = host->reads >= MAX_READS_PER_DRAIN + host->enet->peerCount / 8 ||
                     host->datagrams >= 1024 + 4 * host->enet->peerCount;
        if (host->reads && (spent || !wait_readable(host, 0))) {
            host->reads = host->datagrams = 0;
            return false;
        }
        if (!host->reads++) tend_all(host);
        int found = enet_host_service(host->enet, event, 0);
        count_traffic(host);
        if (found > 0) break;
    }
    return true;
}

/* False for an event that is none of the caller's business. */
static bool translate(NetHost *host, const ENetEvent *from, NetEvent *to) {
    *to = (NetEvent){.peer = (uint32_t)(from->peer - host->enet->peers)};
    Peer *state = &host->peers[to->peer];
    bool was_open = state->open;
    if (from->type == ENET_EVENT_TYPE_RECEIVE) {
        host->delivered = from->packet;
        to->kind = NET_MESSAGE, to->bytes = from->packet->data, to->count = from->packet->dataLength;
        to->reliable = from->channelID == CHANNEL_RELIABLE;
        return was_open;
    }
    state->waiting = false;
    state->open = from->type == ENET_EVENT_TYPE_CONNECT;
    to->kind = state->open ? NET_CONNECTED : NET_DISCONNECTED;
    to->reason = from->data;
    if (!state->open) return was_open;
    set_timeout(host, from->peer);
    tend(host, from->peer, state, 0);
    return true;
}

bool net_poll(NetHost *host, NetEvent *event) {
    ENetEvent found;
    do {
        enet_packet_destroy(host->delivered);
        host->delivered = NULL;
        if (!next_event(host, &found)) return false;
    } while (!translate(host, &found, event));
    return true;
}

static void ENET_CALLBACK note_delivery(ENetPacket *packet) {
    ((Peer *)packet->userData)->queued_bytes -= (uint32_t)packet->dataLength;
}

bool net_send(NetHost *host, uint32_t peer, bool reliable, const uint8_t *bytes, size_t count) {
    Peer *state = &host->peers[peer];
    bool fits = reliable ? state->queued_bytes + count <= NET_MAX_QUEUED_BYTES : count <= net_max_payload(host, peer);
    if (!fits || !state->open) return false;
    ENetPacket *packet =
        enet_packet_create(bytes, count, reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
    if (!packet) return false;
    if (reliable) {
        state->queued_bytes += (uint32_t)count;
        packet->userData = state;
        packet->freeCallback = note_delivery;
    }
    if (enet_peer_send(&host->enet->peers[peer], reliable ? CHANNEL_RELIABLE : CHANNEL_UNRELIABLE, packet) == 0)
        return true;
    enet_packet_destroy(packet);
    return false;
}

void net_flush(NetHost *host) {
    tend_all(host);
    enet_host_flush(host->enet);
    count_traffic(host);
}

void net_close(NetHost *host, uint32_t peer, uint32_t reason) {
    Peer *state = &host->peers[peer];
    if (!state->open) return;
    state->open = false;
    state->waiting = true;
    state->deadline_ms = enet_time_get() + LINGER_MS;
    enet_peer_disconnect_later(&host->enet->peers[peer], reason);
}

uint32_t net_max_payload(const NetHost *host, uint32_t peer) { return host->enet->peers[peer].mtu - DATAGRAM_OVERHEAD; }

NetAddress net_peer_address(const NetHost *host, uint32_t peer) {
    return (NetAddress){host->enet->peers[peer].address.host, host->enet->peers[peer].address.port};
}

uint32_t net_round_trip_ms(const NetHost *host, uint32_t peer) { return host->enet->peers[peer].roundTripTime; }

uint32_t net_peer_count(const NetHost *host) {
    uint32_t count = 0;
    for (size_t i = 0; i < host->enet->peerCount; i++) count += host->enet->peers[i].state >= ENET_PEER_STATE_CONNECTED;
    return count;
}

NetAddress net_local_address(const NetHost *host) {
    ENetAddress address = {0};
    enet_socket_get_address(host->enet->socket, &address);
    return (NetAddress){address.host, address.port};
}

uint32_t net_receive_buffer_bytes(const NetHost *host) {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    getsockopt(host->enet->socket, SOL_SOCKET, SO_RCVBUF, (void *)&bytes, &size);
    return (uint32_t)bytes;
}

NetTraffic net_traffic(const NetHost *host) { return host->traffic; }
