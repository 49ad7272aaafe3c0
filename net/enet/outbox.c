/* The datagrams that are sent past ENet: unreliable messages, handshakes and farewells. */
#include "net/enet/host.h"

enum { FAREWELL_COPIES = 3, DATAGRAMS_PER_JOB = 32 };

static uint8_t *commands_of(const UdpHost *host, Datagram *datagram) {
    return datagram->bytes + body_offset(&host->peers[datagram->index]) + SHORT_HEADER_BYTES;
}

size_t outbox_seal(UdpHost *host, uint32_t index, uint8_t *datagram, size_t body_bytes) {
    if (!host->peers[index].sealed) return body_bytes;
    put_big_16(datagram, KIND_SEALED << 8 | peer_remote_id(&host->enet->peers[index]));
    return cipher_seal(&host->peers[index].cipher, datagram, SEALED_PREFIX_BYTES, body_bytes);
}

void outbox_send_now(UdpHost *host, NetAddress to, const uint8_t *bytes, size_t count) {
    count_sent(host, count);
    socket_send(socket_towards(host, to), to, bytes, count);
}

size_t outbox_take_along(UdpHost *host, uint32_t index, uint8_t *to, size_t used) {
    const Peer *state = &host->peers[index];
    if (!state->first_datagram) return 0;
    Datagram *datagram = &host->outbox.items[state->first_datagram - 1];
    size_t count = datagram->count;
    if (used + count > peer_mtu(&host->enet->peers[index])) return 0;
    memcpy(to, commands_of(host, datagram), count);
    datagram->count = 0;
    return count;
}

uint8_t *outbox_add(UdpHost *host, uint32_t index, size_t count) {
    Peer *state = &host->peers[index];
    Datagram *datagram = state->last_datagram ? &host->outbox.items[state->last_datagram - 1] : NULL;
    if (!datagram || SHORT_HEADER_BYTES + datagram->count + count > peer_mtu(&host->enet->peers[index])) {
        array_resize(&host->outbox, host->outbox.count + 1);
        datagram = &array_last(&host->outbox);
        datagram->index = index, datagram->count = 0;
        state->last_datagram = host->outbox.count;
        if (!state->first_datagram) state->first_datagram = state->last_datagram;
    }
    datagram->count += (uint32_t)count;
    return commands_of(host, datagram) + datagram->count - count;
}

void outbox_discard(UdpHost *host, uint32_t index) {
    Peer *state = &host->peers[index];
    for (uint32_t i = state->first_datagram; i && i <= state->last_datagram; i++)
        if (host->outbox.items[i - 1].index == index) host->outbox.items[i - 1].count = 0;
    state->first_datagram = state->last_datagram = 0;
}

/* All but the encrypting, which may be done on any thread. */
static void address_datagram(UdpHost *host, Datagram *datagram) {
    const ENetPeer *peer = &host->enet->peers[datagram->index];
    Peer *state = &host->peers[datagram->index];
    if (state->sealed) put_big_16(datagram->bytes, KIND_SEALED << 8 | peer_remote_id(peer));
    put_big_16(datagram->bytes + body_offset(state), peer_remote_id(peer) | peer_remote_session(peer)
                                                                                << ENET_PROTOCOL_HEADER_SESSION_SHIFT);
    datagram->count += SHORT_HEADER_BYTES + (state->sealed ? SEALED_OVERHEAD : 0);
    datagram->sequence = state->cipher.sent++;
    datagram->to = state->address;
    count_sent(host, datagram->count);
}

/* It skips those that have left. */
static void seal_and_send(const UdpHost *host, Datagram *first, Datagram *end) {
    for (Datagram *datagram = first; datagram < end; datagram++) {
        const Peer *state = &host->peers[datagram->index];
        if (datagram->count && state->sealed)
            cipher_seal_as(&state->cipher, datagram->sequence, datagram->bytes, SEALED_PREFIX_BYTES,
                           datagram->count - SEALED_OVERHEAD);
    }
    batch_send(host, first, (uint32_t)(end - first));
}

/* One peer's stay together, and so in order. */
static Datagram *start_of_share(const UdpHost *host, uint32_t place) {
    Datagram *all = host->outbox.items;
    while (place && place < host->outbox.count && all[place].index == all[place - 1].index) place++;
    return all + place;
}

static void send_share(void *host, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    seal_and_send(host, start_of_share(host, begin), start_of_share(host, end));
}

void outbox_flush(UdpHost *host) {
    array_each(Datagram, datagram, &host->outbox) {
        host->peers[datagram->index].first_datagram = host->peers[datagram->index].last_datagram = 0;
        if (datagram->count) address_datagram(host, datagram);
    }
    jobs_run(host->jobs, send_share, host, host->outbox.count, DATAGRAMS_PER_JOB);
    host->outbox.count = 0;
}

void outbox_send_farewell(UdpHost *host, uint32_t index, uint32_t reason) {
    if (peer_remote_id(&host->enet->peers[index]) == NO_PEER_ID || host->peers[index].displaced) return;
    ENetProtocolDisconnect command = {{FAREWELL_COMMAND, 0xff}, ENET_HOST_TO_NET_32(reason)};
    for (int i = 0; i < FAREWELL_COPIES; i++) {
        Datagram datagram = {index, sizeof command};
        memcpy(commands_of(host, &datagram), &command, sizeof command);
        address_datagram(host, &datagram);
        seal_and_send(host, &datagram, &datagram + 1);
    }
}
