#include "net/simulated/simulated.h"

#include <assert.h>
#include <string.h>

/* What one end has sent and the other has yet to take. */
typedef struct Lanes {
    Link unreliable;
    Array(LinkDatagram) reliable; /* in order */
    size_t reliable_bytes;
    bool announced; /* the receiver has been told of the connection */
    bool closed;    /* by the sender */
    bool ended;     /* the receiver wants no more events */
    uint32_t close_reason;
} Lanes;

typedef struct Connection {
    Lanes to_server, to_client;
    bool has_claims;
    Claims claims;
} Connection;

typedef struct SimulatedEnd {
    Transport transport;
    const double *clock;
    bool is_server;
    Array(Connection *) connections; /* a server owns them; a client has its one */
    uint8_t *delivered;
} SimulatedEnd;

static Lanes *lanes_of(const SimulatedEnd *end, uint32_t peer, bool outgoing) {
    Connection *connection = end->connections.items[peer];
    return end->is_server == outgoing ? &connection->to_client : &connection->to_server;
}

static bool take_message(SimulatedEnd *end, Lanes *lanes, NetEvent *event) {
    LinkDatagram message;
    event->reliable = lanes->reliable.count && lanes->reliable.items[0].due <= *end->clock;
    if (event->reliable) {
        message = lanes->reliable.items[0];
        memmove(lanes->reliable.items, lanes->reliable.items + 1, --lanes->reliable.count * sizeof message);
        lanes->reliable_bytes -= message.count;
    } else if (!link_receive(&lanes->unreliable, *end->clock, &message)) {
        return false;
    }
    event->bytes = end->delivered = message.bytes;
    event->count = message.count;
    end->transport.traffic.bytes_received += message.count;
    return true;
}

static bool poll_events(Transport *transport, NetEvent *event) {
    SimulatedEnd *end = (SimulatedEnd *)transport;
    memory_free(end->delivered);
    end->delivered = NULL;
    for (uint32_t peer = 0; peer < end->connections.count; peer++) {
        Lanes *lanes = lanes_of(end, peer, false);
        if (lanes->ended) continue;
        *event = (NetEvent){lanes->announced ? NET_MESSAGE : NET_CONNECTED, peer};
        if (!lanes->announced) return lanes->announced = true;
        if (take_message(end, lanes, event)) return true;
        *event = (NetEvent){NET_DISCONNECTED, peer, .reason = lanes->close_reason};
        if (lanes->closed && !lanes->reliable.count) return lanes->ended = true;
    }
    return false;
}

static bool send_message(Transport *transport, uint32_t peer, bool reliable, const uint8_t *bytes, size_t count) {
    SimulatedEnd *end = (SimulatedEnd *)transport;
    Lanes *lanes = lanes_of(end, peer, true);
    if (lanes->closed || count > (reliable ? NET_MAX_MESSAGE_BYTES : SIMULATED_MAX_PAYLOAD)) return false;
    if (reliable && lanes->reliable_bytes + count > NET_MAX_QUEUED_BYTES) return false;
    transport->traffic.bytes_sent += count;
    if (!reliable) {
        link_send(&lanes->unreliable, *end->clock, bytes, count);
        return true;
    }
    LinkFaults faults = lanes->unreliable.faults;
    double delay = faults.latency * (random_unit(&lanes->unreliable.random) < faults.loss ? 3 : 1);
    array_push(&lanes->reliable, (LinkDatagram){*end->clock + delay, memory_copy(bytes, count), count});
    lanes->reliable_bytes += count;
    return true;
}

static void flush(Transport *transport) { (void)transport; }

static void close_peer(Transport *transport, uint32_t peer, uint32_t reason) {
    const SimulatedEnd *end = (SimulatedEnd *)transport;
    Lanes *outgoing = lanes_of(end, peer, true);
    if (!outgoing->closed) outgoing->close_reason = reason;
    outgoing->closed = lanes_of(end, peer, false)->ended = true;
}

static NetPeer describe_peer(const Transport *transport, uint32_t peer) {
    const Connection *connection = ((const SimulatedEnd *)transport)->connections.items[peer];
    double round_trip =
        connection->to_server.unreliable.faults.latency + connection->to_client.unreliable.faults.latency;
    return (NetPeer){{{[15] = 1}, (uint16_t)(peer + 1)},
                     connection->has_claims ? &connection->claims : NULL,
                     SIMULATED_MAX_PAYLOAD,
                     (uint32_t)(1000 * round_trip + 0.5)};
}

static uint32_t count_peers(const Transport *transport) {
    const SimulatedEnd *end = (const SimulatedEnd *)transport;
    uint32_t count = 0;
    for (uint32_t peer = 0; peer < end->connections.count; peer++) count += !lanes_of(end, peer, false)->ended;
    return count;
}

static void free_lanes(Lanes *lanes) {
    link_free(&lanes->unreliable);
    array_each(LinkDatagram, message, &lanes->reliable) memory_free(message->bytes);
    array_free(&lanes->reliable);
}

static void destroy(Transport *transport) {
    SimulatedEnd *end = (SimulatedEnd *)transport;
    if (!end->is_server) close_peer(transport, 0, 0);
    for (uint32_t peer = 0; end->is_server && peer < end->connections.count; peer++) {
        free_lanes(&end->connections.items[peer]->to_server);
        free_lanes(&end->connections.items[peer]->to_client);
        memory_free(end->connections.items[peer]);
    }
    array_free(&end->connections);
    memory_free(end->delivered);
    memory_free(end);
}

static SimulatedEnd *create(const double *clock, bool is_server) {
    static const TransportMethods methods = {poll_events,   send_message, flush,  close_peer,
                                             describe_peer, count_peers,  destroy};
    return memory_copy(&(SimulatedEnd){{&methods}, clock, is_server}, sizeof(SimulatedEnd));
}

Transport *simulated_listen(const double *clock) { return &create(clock, true)->transport; }

Transport *simulated_connect(Transport *server, LinkFaults faults, uint64_t seed, const Claims *claims) {
    SimulatedEnd *listener = (SimulatedEnd *)server, *client = create(listener->clock, false);
    assert(listener->is_server);
    Connection *connection = memory_new(1, sizeof *connection);
    connection->to_server.unreliable = (Link){faults, {hash_mix(2 * seed)}};
    connection->to_client.unreliable = (Link){faults, {hash_mix(2 * seed + 1)}};
    connection->has_claims = claims;
    if (claims) connection->claims = *claims;
    array_push(&listener->connections, connection);
    array_push(&client->connections, connection);
    return &client->transport;
}

Link *simulated_link(Transport *client, bool to_server) {
    return &lanes_of((SimulatedEnd *)client, 0, to_server)->unreliable;
}
