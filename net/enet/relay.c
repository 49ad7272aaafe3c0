#include "net/enet/relay.h"

#include "net/enet/socket.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { MAX_DATAGRAMS_PER_PUMP = 256 };

typedef struct Side {
    ENetSocket socket;
    NetAddress peer; /* the client's has port 0 until it first speaks */
    Link outgoing;
} Side;

struct Relay {
    Side client, server;
};

static bool open_side(Side *side, NetAddress local, LinkFaults faults, uint64_t seed) {
    side->outgoing = (Link){faults, {hash_mix(seed)}};
    return (side->socket = socket_open(local)) != ENET_SOCKET_NULL;
}

Relay *relay_create(NetAddress server, LinkFaults faults, uint64_t seed, Error *err) {
    Relay *relay = memory_new(1, sizeof *relay);
    relay->client.socket = relay->server.socket = ENET_SOCKET_NULL;
    relay->server.peer = server;
    bool on_loopback = net_address_is_ipv4(server) && net_address_is_loopback(server);
    if (enet_initialize() == 0 && open_side(&relay->client, loopback_address(), faults, 2 * seed) &&
        open_side(&relay->server, on_loopback ? loopback_address() : wildcard_like(server), faults, 2 * seed + 1))
        return relay;
    error_set(err, "cannot open a socket: %s", strerror(errno));
    relay_destroy(relay);
    return NULL;
}

static void take_in(Side *from, Side *to, double now) {
    uint8_t bytes[ENET_PROTOCOL_MAXIMUM_MTU];
    for (int i = 0; i < MAX_DATAGRAMS_PER_PUMP; i++) {
        NetAddress sender;
        int count = socket_receive(from->socket, &sender, bytes, sizeof bytes);
        if (count < 0) return;
        if (!from->peer.port) from->peer = sender;
        if (count && net_address_equal(sender, from->peer)) link_send(&to->outgoing, now, bytes, (size_t)count);
    }
}

static void pass_on(Side *side, double now) {
    for (LinkDatagram due; link_receive(&side->outgoing, now, &due); memory_free(due.bytes))
        socket_send(side->socket, side->peer, due.bytes, due.count);
}

void relay_set_faults(Relay *relay, LinkFaults faults) {
    relay->client.outgoing.faults = relay->server.outgoing.faults = faults;
}

void relay_pump_idle(Relay *relay, double now) {
    take_in(&relay->server, &relay->client, now);
    pass_on(&relay->server, now);
    pass_on(&relay->client, now);
}

void relay_pump(Relay *relay, double now) {
    take_in(&relay->client, &relay->server, now);
    relay_pump_idle(relay, now);
}

void relay_destroy(Relay *relay) {
    if (!relay) return;
    relay->server.outgoing.faults = (LinkFaults){0};
    if (relay->server.socket != ENET_SOCKET_NULL) take_in(&relay->client, &relay->server, 0);
    pass_on(&relay->server, INFINITY);
    enet_socket_destroy(relay->client.socket);
    enet_socket_destroy(relay->server.socket);
    link_free(&relay->client.outgoing);
    link_free(&relay->server.outgoing);
    enet_deinitialize();
    memory_free(relay);
}

NetAddress relay_address(const Relay *relay) { return socket_local_address(relay->client.socket); }
