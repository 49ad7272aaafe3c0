#include "net/enet/host.h"
#include "net/socket_address.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum {
    /* With this much to spare, a reliable message of the same length is not split. */
    DATAGRAM_OVERHEAD = sizeof(ENetProtocolHeader) + CHECKSUM_BYTES + sizeof(ENetProtocolSendFragment),
    MAX_READS_PER_POLL = 128,
    PING_MS = 1000,
    RIDING_PING_MS = 500, /* a server pings sooner in a datagram that it is sending anyway */
    LEAST_PING_MS = 50,
    UNACKNOWLEDGED_SPARE_MS = 5000,
};

/* Silence is timed in peers.c. This ends one who keeps talking but acknowledges nothing. */
static void set_timeout(ENetPeer *peer, uint32_t silence_ms) {
    uint32_t longest = (silence_ms < INT32_MAX ? silence_ms : INT32_MAX) + UNACKNOWLEDGED_SPARE_MS;
    enet_peer_timeout(peer, 0, longest, longest);
}

static void destroy(Transport *transport) {
    UdpHost *host = (UdpHost *)transport;
    for (uint32_t index = 0; index < host->enet->peerCount; index++) {
        if (host->peers[index].state != PEER_VACANT) outbox_send_farewell(host, index, host->peers[index].close_reason);
        peer_vacate(host, index);
    }
    enet_packet_destroy(host->delivered);
    enet_host_destroy(host->enet);
    ipv6_close(&host->ipv6);
    enet_deinitialize();
    server_handshake_destroy(host->server);
    array_free(&host->notices);
    array_free(&host->inbox);
    array_free(&host->outbox);
    memory_free(host->client);
    memory_free(host->peers);
    memory_free(host);
}

static bool wait_readable(const UdpHost *host, uint32_t milliseconds) {
    return socket_wait(host->enet->socket, host->ipv6.outer, milliseconds);
}

static void wait_for_datagram(Transport *transport, uint32_t milliseconds) {
    wait_readable((UdpHost *)transport, milliseconds);
}

static void flush(Transport *transport) {
    UdpHost *host = (UdpHost *)transport;
    enet_host_flush(host->enet);
    outbox_flush(host);
}

static void begin_poll(UdpHost *host) {
    uint32_t enet_ms = enet_time_get(), step = enet_ms - host->enet_ms;
    host->now_ms += step > INT32_MAX ? 0 : net_steady_step(step); /* the system's time may be set back */
    host->enet_ms = enet_ms;
    if (host->server) server_handshake_begin_poll(host->server);
    if (host->outbox.count) flush(&host->transport);
}

/* An empty or oversized datagram ends ENet's read early. Unless errno shows that it ran dry, the socket is asked. */
static bool read_more(UdpHost *host, ENetEvent *event) {
    if (!host->reads++) begin_poll(host);
    host_keep_bandwidth_limits(host->enet);
    ipv6_forward(host);
    errno = 0;
    int found = enet_host_service(host->enet, event, 0), fault = errno;
    host->transport.traffic.drops[NET_DROP_OVERSIZED] += found < 0 && !fault;
    bool spent = host->reads >= MAX_READS_PER_POLL + host->enet->peerCount / 8 ||
                 host->datagrams >= 1024 + 4 * host->enet->peerCount;
    host->read_all = spent || (fault == EAGAIN && host->ipv6.outer == ENET_SOCKET_NULL) || !wait_readable(host, 0);
    return found > 0;
}

static bool is_known(const Peer *state) { return state->state == PEER_OPEN || state->state == PEER_AWAY; }

/* All three are false for an event that is none of the caller's business. */
static bool take_notice(UdpHost *host, NetEvent *event) {
    Notice notice = host->notices.items[0];
    memmove(host->notices.items, host->notices.items + 1, --host->notices.count * sizeof notice);
    *event = (NetEvent){notice.kind, notice.index, .reason = notice.reason, .refusal = notice.refusal};
    return notice.kind == NET_DISCONNECTED || is_known(&host->peers[notice.index]);
}

static bool take_from_inbox(UdpHost *host, NetEvent *event) {
    InboxHeader header;
    const uint8_t *at = host->inbox.items + host->inbox_read;
    memcpy(&header, at, sizeof header);
    host->inbox_read += (uint32_t)sizeof header + header.count;
    if (host->inbox_read == host->inbox.count) host->inbox_read = host->inbox.count = 0;
    *event = (NetEvent){NET_MESSAGE, header.index, at + sizeof header, header.count};
    return is_known(&host->peers[header.index]);
}

static bool translate(UdpHost *host, const ENetEvent *from, NetEvent *to) {
    uint32_t index = (uint32_t)(from->peer - host->enet->peers);
    Peer *state = &host->peers[index];
    *to = (NetEvent){.peer = index, .reason = from->data};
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
        if (host->server) enet_peer_ping_interval(from->peer, PING_MS); /* a client has chosen its own */
        set_timeout(from->peer, host->limits.timeout_ms + host->limits.grace_ms);
        return true;
    }
    bool known = is_known(state) || host->client;
    to->kind = NET_DISCONNECTED;
    peer_vacate(host, index);
    return known;
}

static bool poll_events(Transport *transport, NetEvent *event) {
    UdpHost *host = (UdpHost *)transport;
    for (ENetEvent found;;) {
        enet_packet_destroy(host->delivered);
        host->delivered = NULL;
        if (host->notices.count) {
            if (take_notice(host, event)) return true;
        } else if (enet_host_check_events(host->enet, &found) > 0) {
            if (translate(host, &found, event)) return true;
        } else if (host->inbox.count) {
            if (take_from_inbox(host, event)) return true;
        } else if (!host->read_all) {
            if (read_more(host, &found) && translate(host, &found, event)) return true;
        } else if (!host->tended) {
            host->tended = true;
            peers_tend(host);
            if (host->client) client_handshake_tend(host);
        } else {
            host->reads = host->datagrams = 0;
            return host->read_all = host->tended = false;
        }
    }
}

static void ENET_CALLBACK note_delivery(ENetPacket *packet) {
    ((Peer *)packet->userData)->queued_bytes -= (uint32_t)packet->dataLength;
}

static bool send_reliably(UdpHost *host, uint32_t index, const uint8_t *bytes, size_t count) {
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

static uint32_t max_payload(const ENetPeer *peer) { return peer_mtu(peer) - DATAGRAM_OVERHEAD; }

static bool send_message(Transport *transport, uint32_t index, bool reliable, const uint8_t *bytes, size_t count) {
    UdpHost *host = (UdpHost *)transport;
    ENetPeer *peer = &host->enet->peers[index];
    if (reliable) return is_known(&host->peers[index]) && send_reliably(host, index, bytes, count);
    if (host->peers[index].state != PEER_OPEN || count > max_payload(peer)) return false;
    /* ENet would send its ping in a datagram of its own. */
    if (host->server && !host->peers[index].first_datagram && peer_is_quiet(peer, host->enet_ms, RIDING_PING_MS))
        enet_peer_ping(peer);
    uint16_t group = peer_next_unsequenced_group(peer);
    ENetProtocolSendUnsequenced command = {
        {UNSEQUENCED_COMMAND, CHANNEL_UNRELIABLE}, ENET_HOST_TO_NET_16(group), ENET_HOST_TO_NET_16((uint16_t)count)};
    uint8_t *to = outbox_add(host, index, sizeof command + count);
    memcpy(to, &command, sizeof command);
    if (count) memcpy(to + sizeof command, bytes, count);
    return true;
}

static void close_peer(Transport *transport, uint32_t index, uint32_t reason) {
    UdpHost *host = (UdpHost *)transport;
    Peer *state = &host->peers[index];
    if (!is_known(state)) return;
    if (host->server) server_handshake_note_closing(host->server, state, reason);
    state->state = PEER_CLOSING;
    state->since_ms = host->now_ms;
    state->close_reason = reason;
    outbox_discard(host, index);
    enet_peer_disconnect_later(&host->enet->peers[index], reason);
}

static NetPeer describe_peer(const Transport *transport, uint32_t index) {
    const UdpHost *host = (const UdpHost *)transport;
    const ENetPeer *peer = &host->enet->peers[index];
    const Peer *state = &host->peers[index];
    return (NetPeer){state->address, state->sealed ? &state->claims : NULL, max_payload(peer), peer_round_trip_ms(peer),
                     host->now_ms - state->since_ms};
}

static uint32_t count_peers(const Transport *transport) {
    const UdpHost *host = (const UdpHost *)transport;
    uint32_t count = 0;
    for (size_t i = 0; i < host->enet->peerCount; i++) count += host->peers[i].state > PEER_CONNECTING;
    return count;
}

/* ENet aborts when memory runs out, unless it is given this. */
static void keep_enet_from_aborting(void) {
    if (enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){.no_memory = memory_report_failure}) == 0)
        enet_deinitialize();
}

/* With IPv6 alone, ENet's own socket is on loopback. */
static UdpHost *create(NetAddress local, bool dual_stack, uint32_t peer_count, NetLimits limits, bool sealed,
                       Error *err) {
    static const TransportMethods methods = {poll_events,   send_message, flush,   close_peer,
                                             describe_peer, count_peers,  destroy, wait_for_datagram};
    ENetAddress address = net_address_is_ipv4(local) ? enet_address_of(local)
                          : dual_stack               ? (ENetAddress){ENET_HOST_ANY, local.port}
                                                     : enet_address_of(loopback_address());
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, keep_enet_from_aborting);
    /* These come first, so that no socket is left open if memory runs out. */
    UdpHost *host = memory_new(1, sizeof *host);
    Peer *peers = memory_new(peer_count, sizeof *peers);
    ENetHost *enet = enet_initialize() == 0 ? enet_host_create(&address, peer_count, CHANNEL_COUNT, 0, 0) : NULL;
    if (!enet) {
        error_set(err, "%s", strerror(errno));
        memory_free(peers);
        memory_free(host);
        enet_deinitialize();
        return NULL;
    }
    if (!limits.max_message_bytes) limits.max_message_bytes = NET_MAX_MESSAGE_BYTES;
    *host = (UdpHost){
        {&methods}, enet, peers, limits, .ipv6 = {ENET_SOCKET_NULL, ENET_SOCKET_NULL}, .enet_ms = enet_time_get()};
    host_prepare(enet, host, longest_body(sealed));
    enet->maximumPacketSize = NET_MAX_MESSAGE_BYTES;
    enet->maximumWaitingData = MAX_WAITING_BYTES + 2 * NET_MAX_MESSAGE_BYTES; /* see incoming.c */
    enet->intercept = incoming_intercept;
    enet->checksum = outgoing_intercept;
    if (dual_stack) local.port = socket_local_address(enet->socket).port;
    if (net_address_is_ipv4(local) || ipv6_open(host, local)) return host;
    error_set(err, "%s", strerror(errno));
    destroy(&host->transport);
    return NULL;
}

static void widen_buffers(ENetSocket of) {
    enet_socket_set_option(of, ENET_SOCKOPT_RCVBUF, UDP_SERVER_BUFFER_BYTES);
    enet_socket_set_option(of, ENET_SOCKOPT_SNDBUF, UDP_SERVER_BUFFER_BYTES);
}

Transport *udp_listen(const UdpServerDef *def, Error *err) {
    UdpHost *host = create(def->address, net_address_is_wildcard(def->address), def->max_peers, def->limits,
                           admission_has_key(def->admission), err);
    if (!host) return NULL;
    host->admission = def->admission;
    host->jobs = def->jobs;
    host->server = server_handshake_create(def);
    widen_buffers(host->enet->socket);
    if (host->ipv6.outer != ENET_SOCKET_NULL) widen_buffers(host->ipv6.outer);
    enet_socket_set_option(host->enet->socket, ENET_SOCKOPT_BROADCAST, 0);
    return &host->transport;
}

Transport *udp_connect(const UdpClientDef *def, Error *err) {
    ClientHandshake *handshake = memory_new(1, sizeof *handshake);
    if (def->token) handshake->token = *def->token;
    UdpHost *host = create(wildcard_like(def->server), false, 1, (NetLimits){def->handshake_ms, def->timeout_ms},
                           def->token != NULL, err);
    if (!host) {
        memory_free(handshake);
        return NULL;
    }
    host->client = handshake;
    host->peers->address = def->server;
    host->peers->sealed = def->token;
    secure_random(host->peers->nonce, NONCE_BYTES);
    ENetAddress server = net_address_is_ipv4(def->server) ? enet_address_of(def->server) : host->ipv6.route;
    ENetPeer *peer = enet_host_connect(host->enet, &server, CHANNEL_COUNT, 0);
    if (!peer) {
        error_set(err, "out of memory");
        destroy(&host->transport);
        return NULL;
    }
    peer->roundTripTime = FIRST_RESEND_MS;
    enet_peer_ping_interval(peer, !def->ping_ms                  ? PING_MS
                                  : def->ping_ms < LEAST_PING_MS ? LEAST_PING_MS
                                                                 : def->ping_ms);
    set_timeout(peer, def->handshake_ms);
    host->peers->state = PEER_CONNECTING;
    return &host->transport;
}

NetAddress udp_local_address(const Transport *transport) {
    const UdpHost *host = (const UdpHost *)transport;
    return socket_local_address(host->ipv6.outer != ENET_SOCKET_NULL ? host->ipv6.outer : host->enet->socket);
}

uint32_t udp_receive_buffer_bytes(const Transport *transport) {
    int bytes = 0;
    socklen_t size = sizeof bytes;
    getsockopt(((const UdpHost *)transport)->enet->socket, SOL_SOCKET, SO_RCVBUF, (void *)&bytes, &size);
    return (uint32_t)bytes;
}
