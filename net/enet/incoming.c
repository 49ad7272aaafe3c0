/* Datagrams as they arrive: whose each is, whether it is authentic, and which of its commands ENet may see. */
#include "net/enet/host.h"

#include <string.h>

enum {
    MAX_AHEAD = 1024,           /* reliable commands beyond one that is missing; ENet keeps them in a list */
    LEAST_FRAGMENT_BYTES = 256, /* ENet allocates by the stated count of fragments */
    RATE_BURST_US = 4000000,    /* after a stall, datagrams come in a heap */
};

static const uint8_t command_sizes[ENET_PROTOCOL_COMMAND_MASK + 1] = {
    [ENET_PROTOCOL_COMMAND_ACKNOWLEDGE] = sizeof(ENetProtocolAcknowledge),
    [ENET_PROTOCOL_COMMAND_VERIFY_CONNECT] = sizeof(ENetProtocolVerifyConnect),
    [ENET_PROTOCOL_COMMAND_DISCONNECT] = sizeof(ENetProtocolDisconnect),
    [ENET_PROTOCOL_COMMAND_PING] = sizeof(ENetProtocolPing),
    [ENET_PROTOCOL_COMMAND_SEND_RELIABLE] = sizeof(ENetProtocolSendReliable),
    [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE] = sizeof(ENetProtocolSendUnreliable),
    [ENET_PROTOCOL_COMMAND_SEND_FRAGMENT] = sizeof(ENetProtocolSendFragment),
    [ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED] = sizeof(ENetProtocolSendUnsequenced),
    [ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT] = sizeof(ENetProtocolBandwidthLimit),
    [ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE] = sizeof(ENetProtocolThrottleConfigure),
};

/* The data that follows a command. */
typedef struct Payload {
    uint32_t bytes, message_bytes;
    bool acceptable; /* if not it is left out, which the sender takes for a loss */
} Payload;

/* ENet limits neither the commands that wait for a missing one, nor what it allocates for each. It does limit their
 * bytes, but then refuses the missing one too, for ever. So only the next in order is let in beyond MAX_WAITING_BYTES.
 * `waiting` is the bytes that ENet holds or has been given from this datagram. */
static Payload payload_of(const ENetPeer *peer, const ENetProtocol *command, size_t waiting) {
    uint16_t sequence = ENET_NET_TO_HOST_16(command->header.reliableSequenceNumber), reach = MAX_AHEAD;
    Payload payload = {.acceptable = true};
    switch (command->header.command & ENET_PROTOCOL_COMMAND_MASK) {
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        payload.message_bytes = payload.bytes = ENET_NET_TO_HOST_16(command->sendUnsequenced.dataLength);
        return payload;
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
        payload.message_bytes = payload.bytes = ENET_NET_TO_HOST_16(command->sendUnreliable.dataLength);
        reach = 0;
        break;
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        payload.message_bytes = payload.bytes = ENET_NET_TO_HOST_16(command->sendReliable.dataLength);
        break;
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        payload.bytes = ENET_NET_TO_HOST_16(command->sendFragment.dataLength);
        payload.message_bytes = ENET_NET_TO_HOST_32(command->sendFragment.totalLength);
        payload.acceptable = ENET_NET_TO_HOST_32(command->sendFragment.fragmentCount) <=
                             payload.message_bytes / LEAST_FRAGMENT_BYTES + 1;
        sequence = ENET_NET_TO_HOST_16(command->sendFragment.startSequenceNumber);
        break;
    default: return payload;
    }
    uint8_t channel = command->header.channelID;
    if (channel >= peer->channelCount) return payload; /* ENet refuses it */
    uint16_t ahead = (uint16_t)(sequence - peer_delivered_sequence(peer, channel));
    if (reach && waiting >= MAX_WAITING_BYTES) reach = 1;
    payload.acceptable &= ahead <= reach || ahead > INT16_MAX;
    return payload;
}

static void put_in_inbox(UdpHost *host, uint32_t index, const ENetProtocolSendUnsequenced *command,
                         const uint8_t *data) {
    InboxHeader header = {(uint16_t)index, ENET_NET_TO_HOST_16(command->dataLength)};
    if (!window_take_16(&host->peers[index].unsequenced, ENET_NET_TO_HOST_16(command->unsequencedGroup))) return;
    uint32_t start = host->inbox.count;
    array_resize(&host->inbox, start + (uint32_t)sizeof header + header.count);
    memcpy(host->inbox.items + start, &header, sizeof header);
    memcpy(host->inbox.items + start + sizeof header, data, header.count);
}

/* Before 1.3.15, ENet moves its first guess of 500 ms only an eighth of the way to each measurement. */
static void take_first_round_trip(const UdpHost *host, ENetPeer *peer, const ENetProtocolAcknowledge *ack) {
    uint16_t ms = (uint16_t)(enet_time_get() - ENET_NET_TO_HOST_16(ack->receivedSentTime));
    if (!peer_round_trip_ms(peer) && ms < host->limits.timeout_ms) peer_set_round_trip(peer, ms ? ms : 1, false);
}

/* ENet would throw away the messages that came just before it. */
static void note_farewell(Peer *state, const ENetProtocolDisconnect *command) {
    state->has_left = true;
    state->close_reason = ENET_NET_TO_HOST_32(command->data);
}

static NetDrop screen(UdpHost *host, uint32_t index, const uint8_t *bytes, size_t count) {
    if (count < SHORT_HEADER_BYTES || count < header_bytes_of(bytes) || bytes[0] & KIND_NOT_ENET ||
        peer_id_of(bytes) != index)
        return NET_DROP_MALFORMED;
    uint8_t *kept = host->incoming + header_bytes_of(bytes) + CHECKSUM_BYTES;
    size_t kept_bytes = 0;
    /* Each command can ask for an acknowledgement. Only unreliable messages that rode along take it beyond ENet's own
     * limit. */
    uint32_t answers = 0;
    ENetPeer *peer = &host->enet->peers[index];
    size_t waiting = peer_waiting_bytes(peer);
    /* Until its own connect is verified, a client may be hearing what was meant for an earlier one at its address. */
    bool is_ours = peer->state != ENET_PEER_STATE_CONNECTING;
    for (const uint8_t *at = bytes + header_bytes_of(bytes), *end = bytes + count; at < end;) {
        ENetProtocol command = {0};
        size_t size = command_sizes[*at & ENET_PROTOCOL_COMMAND_MASK];
        bool unsequenced = *at == UNSEQUENCED_COMMAND;
        answers += !unsequenced;
        if (!size || size > (size_t)(end - at) || answers > ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS)
            return NET_DROP_MALFORMED;
        memcpy(&command, at, size);
        Payload payload = payload_of(peer, &command, waiting);
        waiting += payload.message_bytes;
        uint8_t kind = command.header.command & ENET_PROTOCOL_COMMAND_MASK;
        is_ours |=
            kind == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT && command.verifyConnect.connectID == peer_connect_id(peer);
        if (kind == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE && is_ours)
            take_first_round_trip(host, peer, &command.acknowledge);
        if ((size += payload.bytes) > (size_t)(end - at)) return NET_DROP_MALFORMED;
        if (payload.message_bytes > host->limits.max_message_bytes) {
            array_push(&host->notices, (Notice){NET_OVERSIZED, index});
            return NET_DROP_OVERSIZED;
        }
        /* The inbox is read after ENet's events. A client's snapshots keep their order with the tree instead. */
        if (unsequenced && host->server)
            put_in_inbox(host, index, &command.sendUnsequenced, at + size - payload.bytes);
        else if (*at == FAREWELL_COMMAND && host->server)
            note_farewell(&host->peers[index], &command.disconnect);
        else if (payload.acceptable)
            memcpy(kept + kept_bytes, at, size), kept_bytes += size;
        at += size;
    }
    if (!is_ours) return NET_DROP_STRANGER;
    peer_heard(host, index);
    if (kept_bytes) hand_to_enet(host, bytes, kept, kept_bytes);
    return NET_KEPT;
}

static bool within_rate(const UdpHost *host, Peer *state) {
    if (!host->limits.max_datagram_rate) return true;
    uint64_t now_us = 1000 * host->now_ms;
    if (state->rate_due_us > now_us + RATE_BURST_US) return false;
    state->rate_due_us =
        (state->rate_due_us > now_us ? state->rate_due_us : now_us) + 1000000 / host->limits.max_datagram_rate;
    return true;
}

static NetDrop receive(UdpHost *host, const uint8_t *bytes, size_t count) {
    if (count > NET_MAX_DATAGRAM_BYTES) return NET_DROP_OVERSIZED;
    if (count < SHORT_HEADER_BYTES) return NET_DROP_MALFORMED;
    bool sealed = (bytes[0] & 0xf0) == KIND_SEALED;
    uint32_t index = peer_id_of(bytes);
    if (!sealed && (bytes[0] & KIND_NOT_ENET || index == NO_PEER_ID))
        return host->server ? server_handshake_receive(host, bytes, count)
                            : client_handshake_receive(host, bytes, count);
    if (index >= host->enet->peerCount || host->peers[index].state == PEER_VACANT || host->peers[index].displaced ||
        !net_address_equal(host->peers[index].address, host->sender))
        return NET_DROP_STRANGER;
    /* Until it is challenged a client has no keys. */
    if (sealed != host->peers[index].sealed || (host->client && !host->client->challenged)) return NET_DROP_TAMPERED;
    uint8_t body[NET_MAX_DATAGRAM_BYTES];
    if (sealed) {
        NetDrop drop = cipher_open(&host->peers[index].cipher, bytes, count, SEALED_PREFIX_BYTES, body);
        if (drop) return drop;
        bytes = body, count -= SEALED_OVERHEAD;
    }
    return within_rate(host, &host->peers[index]) ? screen(host, index, bytes, count) : NET_DROP_RATE;
}

int ENET_CALLBACK incoming_intercept(ENetHost *enet, ENetEvent *event) {
    (void)event;
    UdpHost *host = host_context(enet);
    ENetBuffer received = ipv6_unwrap(host);
    host->datagrams++;
    host->transport.traffic.datagrams_received++;
    host->transport.traffic.bytes_received += received.dataLength;
    NetDrop drop = receive(host, received.data, received.dataLength);
    if (drop) host->transport.traffic.drops[drop]++;
    return host_received(enet).data != host->incoming;
}
