/* ENet's datagrams on their way out. */
#include "net/enet/host.h"

/* A server's ENet writes the peer's connect id where the checksum goes, and that is how the peer is known. */
static uint32_t identify(UdpHost *host, const ENetBuffer *header) {
    uint32_t index = 0;
    if (!host->server) return index;
    memcpy(&index, (const uint8_t *)header->data + header->dataLength - CHECKSUM_BYTES, sizeof index);
    host_set_verified_id(host->enet, host->peers[index].connect_id);
    return index;
}

enet_uint32 ENET_CALLBACK outgoing_intercept(const ENetBuffer *buffers, size_t count) {
    if (count == 1) return 0; /* a datagram that arrived, and was given this checksum */
    ENetHost *enet = host_of_buffers(buffers);
    UdpHost *host = host_context(enet);
    uint32_t index = identify(host, buffers);
    uint8_t *body = host->outgoing + body_offset(&host->peers[index]);
    size_t length = buffers->dataLength - CHECKSUM_BYTES;
    memcpy(body, buffers->data, length);
    for (const ENetBuffer *buffer = buffers + 1; buffer < buffers + count; length += buffer++->dataLength)
        if (buffer->dataLength) memcpy(body + length, buffer->data, buffer->dataLength);
    if (host->client && enet->peers->state == ENET_PEER_STATE_CONNECTING) {
        uint8_t connect[CONNECT_BYTES];
        memcpy(connect, body, sizeof connect);
        length = client_handshake_wrap(host, connect, host->outgoing);
    } else if (host->peers[index].displaced) {
        length = 0; /* ENet cannot be kept from sending, but an empty datagram does no harm */
    } else {
        length =
            outbox_seal(host, index, host->outgoing, length + outbox_take_along(host, index, body + length, length));
    }
    count_sent(host, length);
    NetAddress to = host->peers[index].address;
    if (length && !net_address_is_ipv4(to)) socket_send(host->ipv6.outer, to, host->outgoing, length);
    host_replace_sent(enet, host->outgoing, net_address_is_ipv4(to) ? length : 0);
    return 0;
}
