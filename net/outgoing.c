/* Datagrams on their way out: ENet's, and those of the outbox. */
#include "net/host.h"

#include <string.h>

enum { FAREWELL_COPIES = 3 };

/* Where ENet's datagram begins in ours. */
static size_t body_offset(const NetHost *host) {
    return host->sealed ? SEALED_PREFIX_BYTES + CIPHER_SEQUENCE_BYTES : 0;
}

static uint8_t *commands_of(const NetHost *host, Letter *letter) {
    return letter->bytes + body_offset(host) + SHORT_HEADER_BYTES;
}

static size_t seal(NetHost *host, uint32_t index, uint8_t *datagram, size_t body_bytes) {
    if (!host->sealed) return body_bytes;
    put_big_16(datagram, KIND_SEALED << 8 | host->enet->peers[index].outgoingPeerID);
    return cipher_seal(&host->peers[index].cipher, datagram, SEALED_PREFIX_BYTES, body_bytes);
}

static void count_sent(NetHost *host, size_t bytes) {
    host->traffic.bytes_sent += bytes;
    host->traffic.datagrams_sent++;
}

void outgoing_send(NetHost *host, ENetAddress to, const uint8_t *bytes, size_t count) {
    count_sent(host, count);
    enet_socket_send(host->enet->socket, &to, &(ENetBuffer){.data = (void *)bytes, .dataLength = count}, 1);
}

/* Lets the peer's first letter ride in ENet's datagram, if it fits. Returns the bytes added at `to`. */
static size_t take_along(NetHost *host, uint32_t index, uint8_t *to, size_t used) {
    ENetPeer *peer = &host->enet->peers[index];
    Peer *state = &host->peers[index];
    if (!state->first_letter) return 0;
    Letter *letter = &host->outbox.items[state->first_letter - 1];
    size_t count = letter->count;
    if (used + count > peer->mtu) return 0;
    memcpy(to, commands_of(host, letter), count);
    letter->count = 0;
    return count;
}

/* A server's ENet writes the peer's connect id where the checksum goes, and that is how the peer is known. */
static uint32_t identify(NetHost *host, const ENetBuffer *header) {
    uint32_t index = 0;
    if (!host->gate) return index;
    memcpy(&index, (const uint8_t *)header->data + header->dataLength - CHECKSUM_BYTES, sizeof index);
    for (ENetProtocol *command = host->enet->commands; command < host->enet->commands + host->enet->commandCount;
         command++)
        if ((command->header.command & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT)
            command->verifyConnect.connectID = host->peers[index].connect_id;
    return index;
}

enet_uint32 ENET_CALLBACK outgoing_intercept(const ENetBuffer *buffers, size_t count) {
    if (count == 1) return 0; /* a datagram that arrived, and was given this checksum */
    ENetHost *enet = (ENetHost *)((const char *)buffers - offsetof(ENetHost, buffers));
    NetHost *host = host_of(enet);
    uint32_t index = identify(host, buffers);
    uint8_t *body = host->outgoing + body_offset(host);
    size_t length = buffers->dataLength - CHECKSUM_BYTES;
    memcpy(body, buffers->data, length);
    for (const ENetBuffer *buffer = buffers + 1; buffer < buffers + count; length += buffer++->dataLength)
        if (buffer->dataLength) memcpy(body + length, buffer->data, buffer->dataLength);
    if (host->knocker && enet->peers->state == ENET_PEER_STATE_CONNECTING) {
        uint8_t connect[CONNECT_BYTES];
        memcpy(connect, body, sizeof connect);
        length = knocker_wrap(host, connect, host->outgoing);
    } else {
        length = seal(host, index, host->outgoing, length + take_along(host, index, body + length, length));
    }
    count_sent(host, length);
    enet->buffers[0] = (ENetBuffer){.data = host->outgoing, .dataLength = length};
    enet->bufferCount = 1;
    return 0;
}

uint8_t *outbox_add(NetHost *host, uint32_t index, size_t count) {
    Peer *state = &host->peers[index];
    Letter *letter = state->last_letter ? &host->outbox.items[state->last_letter - 1] : NULL;
    if (!letter || SHORT_HEADER_BYTES + letter->count + count > host->enet->peers[index].mtu) {
        array_resize(&host->outbox, host->outbox.count + 1);
        letter = &array_last(&host->outbox);
        letter->index = index, letter->count = 0;
        state->last_letter = host->outbox.count;
        if (!state->first_letter) state->first_letter = state->last_letter;
    }
    letter->count += (uint32_t)count;
    return commands_of(host, letter) + letter->count - count;
}

void outbox_discard(NetHost *host, uint32_t index) {
    Peer *state = &host->peers[index];
    for (uint32_t i = state->first_letter; i && i <= state->last_letter; i++)
        if (host->outbox.items[i - 1].index == index) host->outbox.items[i - 1].count = 0;
    state->first_letter = state->last_letter = 0;
}

static void finish_letter(NetHost *host, Letter *letter) {
    const ENetPeer *peer = &host->enet->peers[letter->index];
    put_big_16(letter->bytes + body_offset(host),
               peer->outgoingPeerID | peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT);
    letter->count = (uint32_t)seal(host, letter->index, letter->bytes, SHORT_HEADER_BYTES + letter->count);
    letter->to = peer->address;
    count_sent(host, letter->count);
}

void outbox_flush(NetHost *host) {
    Letter *run = host->outbox.items;
    uint32_t length = 0;
    array_each(Letter, letter, &host->outbox) {
        host->peers[letter->index].first_letter = host->peers[letter->index].last_letter = 0;
        if (letter->count) {
            finish_letter(host, letter);
            length++;
        } else {
            batch_send(host->enet->socket, run, length);
            run = letter + 1, length = 0;
        }
    }
    batch_send(host->enet->socket, run, length);
    host->outbox.count = 0;
}

void outgoing_farewell(NetHost *host, uint32_t index, uint32_t reason) {
    if (host->enet->peers[index].outgoingPeerID == NO_PEER_ID) return;
    ENetProtocolDisconnect command = {{ENET_PROTOCOL_COMMAND_DISCONNECT | ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED, 0xff},
                                      ENET_HOST_TO_NET_32(reason)};
    for (int i = 0; i < FAREWELL_COPIES; i++) {
        Letter letter = {index, sizeof command};
        memcpy(commands_of(host, &letter), &command, sizeof command);
        finish_letter(host, &letter);
        batch_send(host->enet->socket, &letter, 1);
    }
}
