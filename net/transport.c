#include "net/host.h"

#include <errno.h>
#include <string.h>
#ifdef _WIN32
#include <ws2tcpip.h> /* socklen_t */
#endif

enum {
    /* With this much to spare, a reliable message of the same length is not split. */
    DATAGRAM_OVERHEAD = sizeof(ENetProtocolHeader) + CHECKSUM_BYTES + sizeof(ENetProtocolSendFragment),
    MAX_WAITING_BYTES = 256 << 10, /* received out of order */
    MAX_READS_PER_DRAIN = 128,
    LONGEST_STEP_MS = 1000, /* of the clock: more is a stall of our own, or the system's time being set */
    PING_MS = 1000,
    RIDING_PING_MS = 500, /* a server pings sooner in a datagram that it is sending anyway */
    LEAST_PING_MS = 50,
    UNACKNOWLEDGED_SPARE_MS = 5000,
};

static NetHost *create(const ENetAddress *address, uint32_t peer_count, NetLimits limits, bool sealed, Error *err) {
    ENetHost *enet = enet_initialize() == 0 ? enet_host_create(address, peer_count, CHANNEL_COUNT, 0, 0) : NULL;
    if (!enet) {
        error_set(err, "%s", strerror(errno));
        enet_deinitialize();
        return NULL;
    }
    if (!limits.max_message_bytes) limits.max_message_bytes = NET_MAX_MESSAGE_BYTES;
    NetHost *host = memory_new(1, sizeof *host);
    *host = (NetHost){enet,
                      memory_new(peer_count, sizeof(Peer)),
                      memory_new(peer_count, sizeof(uint32_t)),
                      limits,
                      sealed,
                      .enet_ms = enet_time_get()};
    enet->mtu = host_mtu(host);
    enet->maximumPacketSize = NET_MAX_MESSAGE_BYTES;
    enet->maximumWaitingData = MAX_WAITING_BYTES;
    enet->compressor.context = host;
    enet->intercept = incoming_intercept;
    enet->checksum = outgoing_intercept;
    for (uint32_t i = 0; i < peer_count; i++) {
        enet->peers[i].mtu = enet->mtu;
        host->indices[i] = host->peers[i].number = i;
    }
    return host;
}

NetHost *net_listen(const NetServerDef *def, Error *err) {
    ENetAddress address = {def->address.host, def->address.port};
    NetHost *host = create(&address, def->max_peers, def->limits, def->key != NULL, err);
    if (!host) return NULL;
    host->gate = gate_create(def);
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_RCVBUF, NET_SERVER_BUFFER_BYTES);
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_SNDBUF, NET_SERVER_BUFFER_BYTES);
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_BROADCAST, 0);
    return host;
}

/* Silence is timed in peers.c. This ends one who keeps talking but acknowledges nothing. */
static void set_timeout(ENetPeer *peer, uint32_t silence_ms) {
    uint32_t longest = (silence_ms < INT32_MAX ? silence_ms : INT32_MAX) + UNACKNOWLEDGED_SPARE_MS;
    enet_peer_timeout(peer, 0, longest, longest);
}

NetHost *net_connect(const NetClientDef *def, Error *err) {
    NetHost *host = create(NULL, 1, (NetLimits){def->handshake_ms, def->timeout_ms}, def->token != NULL, err);
    if (!host) return NULL;
    host->knocker = memory_new(1, sizeof(Knocker));
    if (def->token) host->knocker->token = *def->token;
    secure_random(host->peers->nonce, NONCE_BYTES);
    ENetPeer *peer =
        enet_host_connect(host->enet, &(ENetAddress){def->server.host, def->server.port}, CHANNEL_COUNT, 0);
    if (!peer) {
        error_set(err, "out of memory");
        net_destroy(host);
        return NULL;
    }
    peer->roundTripTime = FIRST_RESEND_MS;
    enet_peer_ping_interval(peer, !def->ping_ms                  ? PING_MS
                                  : def->ping_ms < LEAST_PING_MS ? LEAST_PING_MS
                                                                 : def->ping_ms);
    set_timeout(peer, def->handshake_ms);
    host->peers->state = PEER_CONNECTING;
    return host;
}

void net_destroy(NetHost *host) {
    if (!host) return;
    for (uint32_t index = 0; index < host->enet->peerCount; index++)
        if (host->peers[index].state != PEER_VACANT)
            outgoing_farewell(host, index, host->gate ? host->enet->peers[index].eventData : 0);
    enet_packet_destroy(host->delivered);
    enet_host_destroy(host->enet);
    enet_deinitialize();
    gate_destroy(host->gate);
    array_free(&host->notices);
    array_free(&host->inbox);
    array_free(&host->outbox);
    free(host->knocker);
    free(host->indices);
    free(host->peers);
    free(host);
}

static bool wait_readable(const NetHost *host, uint32_t milliseconds) {
    enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE | ENET_SOCKET_WAIT_INTERRUPT;
    return enet_socket_wait(host->enet->socket, &condition, milliseconds) == 0 && condition & ENET_SOCKET_WAIT_RECEIVE;
}

void net_wait(NetHost *host, uint32_t milliseconds) { wait_readable(host, milliseconds); }

static void begin_drain(NetHost *host) {
    uint32_t enet_ms = enet_time_get(), step = enet_ms - host->enet_ms;
    host->now_ms += step > INT32_MAX ? 0 : step < LONGEST_STEP_MS ? step : LONGEST_STEP_MS;
    host->enet_ms = enet_ms;
    if (host->gate) gate_begin_drain(host->gate);
    if (host->outbox.count) net_flush(host);
}

/* An empty or oversized datagram ends ENet's read early. Unless errno shows that it ran dry, the socket is asked. */
static bool read_more(NetHost *host, ENetEvent *event) {
    if (!host->reads++) begin_drain(host);
    host->enet->recalculateBandwidthLimits = 0; /* or every join and leave sends a command to all */
    errno = 0;
    int found = enet_host_service(host->enet, event, 0), fault = errno;
    host->traffic.drops[NET_DROP_OVERSIZED] += found < 0 && !fault;
    bool spent = host->reads >= MAX_READS_PER_DRAIN + host->enet->peerCount / 8 ||
                 host->datagrams >= 1024 + 4 * host->enet->peerCount;
    host->drained = spent || fault == EAGAIN || !wait_readable(host, 0);
    return found > 0;
}

static bool is_known(const Peer *state) { return state->state == PEER_OPEN || state->state == PEER_AWAY; }

/* All three are false for an event that is none of the caller's business. */
static bool take_notice(NetHost *host, NetEvent *event) {
    Notice notice = host->notices.items[0];
    memmove(host->notices.items, host->notices.items + 1, --host->notices.count * sizeof notice);
    *event =
        (NetEvent){notice.kind, host->peers[notice.index].number, .reason = notice.reason, .refusal = notice.refusal};
    return notice.kind == NET_DISCONNECTED || is_known(&host->peers[notice.index]);
}

static bool take_from_inbox(NetHost *host, NetEvent *event) {
    Label label;
    const uint8_t *at = host->inbox.items + host->inbox_read;
    memcpy(&label, at, sizeof label);
    host->inbox_read += (uint32_t)sizeof label + label.count;
    if (host->inbox_read == host->inbox.count) host->inbox_read = host->inbox.count = 0;
    *event = (NetEvent){NET_MESSAGE, host->peers[label.index].number, at + sizeof label, label.count};
    return is_known(&host->peers[label.index]);
}

static bool translate(NetHost *host, const ENetEvent *from, NetEvent *to) {
    uint32_t index = (uint32_t)(from->peer - host->enet->peers);
    Peer *state = &host->peers[index];
    *to = (NetEvent){.peer = state->number, .reason = from->data};
    if (from->type == ENET_EVENT_TYPE_RECEIVE) {
        host->delivered = from->packet;
        to->kind = NET_MESSAGE, to->bytes = from->packet->data, to->count = from->packet->dataLength;
        to->reliable = from->channelID == CHANNEL_RELIABLE;
        return is_known(state);
    }
    if (from->type == ENET_EVENT_TYPE_CONNECT) {
        to->kind = NET_CONNECTED;
        state->state = PEER_OPEN;
        state->since_ms = host->now_ms;
        from->peer->eventData = 0;
        if (host->gate) enet_peer_ping_interval(from->peer, PING_MS); /* a client has chosen its own */
        set_timeout(from->peer, host->limits.timeout_ms + host->limits.grace_ms);
        return true;
    }
    bool known = is_known(state) || host->knocker;
    to->kind = NET_DISCONNECTED;
    state->state = PEER_VACANT;
    outbox_discard(host, index);
    return known;
}

bool net_poll(NetHost *host, NetEvent *event) {
    for (ENetEvent found;;) {
        enet_packet_destroy(host->delivered);
        host->delivered = NULL;
        if (host->notices.count) {
            if (take_notice(host, event)) return true;
        } else if (enet_host_check_events(host->enet, &found) > 0) {
            if (translate(host, &found, event)) return true;
        } else if (host->inbox.count) {
            if (take_from_inbox(host, event)) return true;
        } else if (!host->drained) {
            if (read_more(host, &found) && translate(host, &found, event)) return true;
        } else if (!host->tended) {
            host->tended = true;
            peers_tend(host);
        } else {
            host->reads = host->datagrams = 0;
            return host->drained = host->tended = false;
        }
    }
}

static void ENET_CALLBACK note_delivery(ENetPacket *packet) {
    ((Peer *)packet->userData)->queued_bytes -= (uint32_t)packet->dataLength;
}

static bool send_reliably(NetHost *host, uint32_t index, const uint8_t *bytes, size_t count) {
    Peer *state = &host->peers[index];
    if (state->queued_bytes + count > NET_MAX_QUEUED_BYTES) return false;
    ENetPacket *packet = enet_packet_create(bytes, count, ENET_PACKET_FLAG_RELIABLE);
    if (!packet) return false;
    state->queued_bytes += (uint32_t)count;
    packet->userData = state;
    packet->freeCallback = note_delivery;
    if (enet_peer_send(&host->enet->peers[index], CHANNEL_RELIABLE, packet) == 0) return true;
    enet_packet_destroy(packet);
    return false;
}

/* ENet would send its ping in a datagram of its own. */
static void ping_if_due(const NetHost *host, ENetPeer *peer) {
    if ((int32_t)(host->enet_ms - peer->lastReceiveTime) >= RIDING_PING_MS &&
        enet_list_empty(&peer->sentReliableCommands))
        enet_peer_ping(peer);
}

bool net_send(NetHost *host, uint32_t peer, bool reliable, const uint8_t *bytes, size_t count) {
    uint32_t index = host->indices[peer];
    if (reliable) return is_known(&host->peers[index]) && send_reliably(host, index, bytes, count);
    if (host->peers[index].state != PEER_OPEN || count > net_max_payload(host, peer)) return false;
    if (host->gate && !host->peers[index].first_letter) ping_if_due(host, &host->enet->peers[index]);
    uint16_t group = ++host->enet->peers[index].outgoingUnsequencedGroup;
    ENetProtocolSendUnsequenced command = {
        {UNSEQUENCED_COMMAND, CHANNEL_UNRELIABLE}, ENET_HOST_TO_NET_16(group), ENET_HOST_TO_NET_16((uint16_t)count)};
    uint8_t *to = outbox_add(host, index, sizeof command + count);
    memcpy(to, &command, sizeof command);
    if (count) memcpy(to + sizeof command, bytes, count);
    return true;
}

void net_flush(NetHost *host) {
    enet_host_flush(host->enet);
    outbox_flush(host);
}

void net_close(NetHost *host, uint32_t peer, uint32_t reason) {
    uint32_t index = host->indices[peer];
    Peer *state = &host->peers[index];
    if (!is_known(state)) return;
    if (host->gate) gate_note_closing(host->gate, state, reason);
    state->state = PEER_CLOSING;
    state->since_ms = host->now_ms;
    outbox_discard(host, index);
    enet_peer_disconnect_later(&host->enet->peers[index], reason);
    host->enet->peers[index].eventData = reason;
}

void net_swap(NetHost *host, uint32_t a, uint32_t b) {
    uint32_t of_a = host->indices[a], of_b = host->indices[b];
    host->indices[a] = of_b, host->indices[b] = of_a;
    host->peers[of_a].number = b, host->peers[of_b].number = a;
}

static const ENetPeer *enet_peer_of(const NetHost *host, uint32_t peer) {
    return &host->enet->peers[host->indices[peer]];
}

uint32_t net_max_payload(const NetHost *host, uint32_t peer) {
    return enet_peer_of(host, peer)->mtu - DATAGRAM_OVERHEAD;
}

NetAddress net_peer_address(const NetHost *host, uint32_t peer) {
    return (NetAddress){enet_peer_of(host, peer)->address.host, enet_peer_of(host, peer)->address.port};
}

const Claims *net_peer_claims(const NetHost *host, uint32_t peer) {
    return host->sealed ? &host->peers[host->indices[peer]].claims : NULL;
}

uint32_t net_round_trip_ms(const NetHost *host, uint32_t peer) { return peer_round_trip_ms(enet_peer_of(host, peer)); }

uint64_t net_silence_ms(const NetHost *host, uint32_t peer) {
    return host->now_ms - host->peers[host->indices[peer]].since_ms;
}

uint32_t net_peer_count(const NetHost *host) {
    uint32_t count = 0;
    for (size_t i = 0; i < host->enet->peerCount; i++) count += host->peers[i].state > PEER_CONNECTING;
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
