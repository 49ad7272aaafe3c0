/* Datagrams as they arrive: whose each is, whether it is authentic, and which of its commands ENet may see. */
#include "net/host.h"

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
typedef struct Cargo {
    uint32_t bytes, message_bytes;
    bool acceptable; /* if not it is left out, which the sender takes for a loss */
} Cargo;

/* ENet limits the bytes that wait for a missing command, but not the commands, nor what it allocates for each. */
static Cargo weigh(const ENetPeer *peer, const ENetProtocol *command) {
    uint16_t sequence = ENET_NET_TO_HOST_16(command->header.reliableSequenceNumber), reach = MAX_AHEAD;
    Cargo cargo = {.acceptable = true};
    switch (command->header.command & ENET_PROTOCOL_COMMAND_MASK) {
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        cargo.message_bytes = cargo.bytes = ENET_NET_TO_HOST_16(command->sendUnsequenced.dataLength);
        return cargo;
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
        cargo.message_bytes = cargo.bytes = ENET_NET_TO_HOST_16(command->sendUnreliable.dataLength);
        reach = 0;
        break;
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        cargo.message_bytes = cargo.bytes = ENET_NET_TO_HOST_16(command->sendReliable.dataLength);
        break;
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        cargo.bytes = ENET_NET_TO_HOST_16(command->sendFragment.dataLength);
        cargo.message_bytes = ENET_NET_TO_HOST_32(command->sendFragment.totalLength);
        cargo.acceptable =
            ENET_NET_TO_HOST_32(command->sendFragment.fragmentCount) <= cargo.message_bytes / LEAST_FRAGMENT_BYTES + 1;
        sequence = ENET_NET_TO_HOST_16(command->sendFragment.startSequenceNumber);
        break;
    default: return cargo;
    }
    uint8_t channel = command->header.channelID;
    if (channel >= peer->channelCount) return cargo; /* ENet refuses it */
    uint16_t ahead = (uint16_t)(sequence - peer->channels[channel].incomingReliableSequenceNumber);
    cargo.acceptable &= ahead <= reach || ahead > INT16_MAX;
    return cargo;
}

void incoming_hand_over(NetHost *host, const uint8_t *header, const void *commands, size_t count) {
    size_t header_bytes = header_bytes_of(header);
    memcpy(host->incoming, header, header_bytes);
    memset(host->incoming + header_bytes, 0, CHECKSUM_BYTES);
    uint8_t *place = host->incoming + header_bytes + CHECKSUM_BYTES;
    if (commands != place) memcpy(place, commands, count);
    host->enet->receivedData = host->incoming;
    host->enet->receivedDataLength = header_bytes + CHECKSUM_BYTES + count;
}

static void put_in_inbox(NetHost *host, uint32_t index, const ENetProtocolSendUnsequenced *command,
                         const uint8_t *data) {
    Label label = {(uint16_t)index, ENET_NET_TO_HOST_16(command->dataLength)};
    if (!window_take_16(&host->peers[index].unsequenced, ENET_NET_TO_HOST_16(command->unsequencedGroup))) return;
    uint32_t start = host->inbox.count;
    array_resize(&host->inbox, start + (uint32_t)sizeof label + label.count);
    memcpy(host->inbox.items + start, &label, sizeof label);
    memcpy(host->inbox.items + start + sizeof label, data, label.count);
}

static NetDrop screen(NetHost *host, uint32_t index, const uint8_t *bytes, size_t count) {
    if (count < SHORT_HEADER_BYTES || count < header_bytes_of(bytes) || bytes[0] & KIND_NOT_ENET ||
        peer_id_of(bytes) != index)
        return NET_DROP_MALFORMED;
    uint8_t *kept = host->incoming + header_bytes_of(bytes) + CHECKSUM_BYTES;
    size_t kept_bytes = 0;
    /* Each command can ask for an acknowledgement. Only a letter that rode along takes it beyond ENet's own limit. */
    uint32_t answers = 0;
    for (const uint8_t *at = bytes + header_bytes_of(bytes), *end = bytes + count; at < end;) {
        ENetProtocol command = {0};
        size_t size = command_sizes[*at & ENET_PROTOCOL_COMMAND_MASK];
        bool unsequenced = *at == UNSEQUENCED_COMMAND;
        answers += !unsequenced;
        if (!size || size > (size_t)(end - at) || answers > ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS)
            return NET_DROP_MALFORMED;
        memcpy(&command, at, size);
        Cargo cargo = weigh(&host->enet->peers[index], &command);
        if ((size += cargo.bytes) > (size_t)(end - at)) return NET_DROP_MALFORMED;
        if (cargo.message_bytes > host->limits.max_message_bytes) {
            array_push(&host->notices, (Notice){NET_OVERSIZED, index});
            return NET_DROP_OVERSIZED;
        }
        /* The inbox is read after ENet's events. A client's snapshots keep their order with the tree instead. */
        if (unsequenced && host->gate)
            put_in_inbox(host, index, &command.sendUnsequenced, at + size - cargo.bytes);
        else if (cargo.acceptable)
            memcpy(kept + kept_bytes, at, size), kept_bytes += size;
        at += size;
    }
    peer_heard(host, index);
    if (kept_bytes) incoming_hand_over(host, bytes, kept, kept_bytes);
    return NET_KEPT;
}

static bool within_rate(const NetHost *host, Peer *state) {
    if (!host->limits.max_datagram_rate) return true;
    uint64_t now_us = 1000 * host->now_ms;
    if (state->rate_due_us > now_us + RATE_BURST_US) return false;
    state->rate_due_us =
        (state->rate_due_us > now_us ? state->rate_due_us : now_us) + 1000000 / host->limits.max_datagram_rate;
    return true;
}

static NetDrop receive(NetHost *host, const uint8_t *bytes, size_t count) {
    if (count > NET_MAX_DATAGRAM_BYTES) return NET_DROP_OVERSIZED;
    if (count < SHORT_HEADER_BYTES) return NET_DROP_MALFORMED;
    bool sealed = (bytes[0] & 0xf0) == KIND_SEALED;
    uint32_t index = peer_id_of(bytes);
    if (!sealed && (bytes[0] & KIND_NOT_ENET || index == NO_PEER_ID))
        return host->gate ? gate_receive(host, bytes, count) : knocker_receive(host, bytes, count);
    if (index >= host->enet->peerCount || host->peers[index].state == PEER_VACANT ||
        !same_address(host->enet->peers[index].address, host->enet->receivedAddress))
        return NET_DROP_STRANGER;
    /* Until it is challenged a client has no keys. */
    if (sealed != host->sealed || (host->knocker && !host->knocker->challenged)) return NET_DROP_TAMPERED;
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
    NetHost *host = host_of(enet);
    host->datagrams++;
    host->traffic.datagrams_received++;
    host->traffic.bytes_received += enet->receivedDataLength;
    NetDrop drop = receive(host, enet->receivedData, enet->receivedDataLength);
    if (drop) host->traffic.drops[drop]++;
    return enet->receivedData != host->incoming;
}
