#include "server/match/gateway.h"

#include <assert.h>

void gateway_add(Gateway *gateway, Transport *transport) {
    assert(gateway->count < GATEWAY_MAX_TRANSPORTS);
    gateway->transports[gateway->count++] = transport;
}

void gateway_free(Gateway *gateway) {
    for (uint32_t i = 0; i < gateway->count; i++) {
        net_destroy(gateway->transports[i]);
        array_free(&gateway->sessions[i]);
    }
    array_free(&gateway->routes);
}

static void unroute(Gateway *gateway, SessionId id) {
    GatewayRoute *route = &gateway->routes.items[id];
    route->sessions->items[route->peer] = NO_INDEX;
    route->transport = NULL;
}

static void connect_peer(Gateway *gateway, GatewayRoute route) {
    NetPeer peer = net_peer(route.transport, route.peer);
    SessionId id = match_connect(gateway->match, &(MatchClient){peer.address, peer.claims, peer.max_payload});
    while (gateway->routes.count <= id) array_push(&gateway->routes, (GatewayRoute){0});
    gateway->routes.items[id] = route;
    route.sessions->items[route.peer] = id;
}

static void pass_on(Gateway *gateway, Transport *transport, IndexArray *sessions, const NetEvent *event) {
    Match *match = gateway->match;
    while (sessions->count <= event->peer) array_push(sessions, NO_INDEX);
    SessionId id = sessions->items[event->peer];
    if (id == NO_INDEX && event->kind != NET_CONNECTED) return;
    switch (event->kind) {
    case NET_MESSAGE: match_receive(match, id, event->bytes, event->count); break;
    case NET_AWAY: match_note_away(match, id); break;
    case NET_BACK: match_note_back(match, id, net_peer(transport, event->peer).address); break;
    case NET_OVERSIZED: match_close(match, id, CLOSE_TOO_LARGE, NULL); break;
    case NET_CONNECTED:
    case NET_DISCONNECTED:
        if (id != NO_INDEX) {
            unroute(gateway, id);
            match_disconnect(match, id);
        }
        if (event->kind == NET_CONNECTED) connect_peer(gateway, (GatewayRoute){transport, event->peer, sessions});
        break;
    }
}

void gateway_receive(Gateway *gateway, double now) {
    match_set_time(gateway->match, now);
    for (uint32_t i = 0; i < gateway->count; i++)
        for (NetEvent event; net_poll(gateway->transports[i], &event);)
            pass_on(gateway, gateway->transports[i], &gateway->sessions[i], &event);
    for (SessionId id = 0; id < gateway->routes.count; id++) {
        const GatewayRoute *route = &gateway->routes.items[id];
        if (route->transport)
            match_note_round_trip(gateway->match, id, net_peer(route->transport, route->peer).round_trip_ms);
    }
}

void gateway_send(Gateway *gateway) {
    for (Outbox outbox; match_take_outbox(gateway->match, &outbox);) {
        GatewayRoute route = gateway->routes.items[outbox.session];
        bool failed = false;
        /* After a gap the reliable messages would make no sense, but a goodbye is worth a try. */
        for (OutboxMessage message; outbox_next(&outbox, &message);)
            if (!failed || (outbox.closes && !outbox.messages.left))
                failed |= !net_send(route.transport, route.peer, message.reliable, message.bytes, message.count) &&
                          message.reliable;
        if (outbox.closes) {
            net_close(route.transport, route.peer, outbox.reason);
            unroute(gateway, outbox.session);
        } else if (failed) {
            match_note_send_failed(gateway->match, outbox.session);
        }
    }
    for (uint32_t i = 0; i < gateway->count; i++) net_flush(gateway->transports[i]);
}

uint32_t gateway_peer_count(const Gateway *gateway) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < gateway->count; i++) count += net_peer_count(gateway->transports[i]);
    return count;
}

NetTraffic gateway_traffic(const Gateway *gateway) {
    NetTraffic sum = {0};
    for (uint32_t i = 0; i < gateway->count; i++) {
        const NetTraffic *each = &gateway->transports[i]->traffic;
        sum.bytes_sent += each->bytes_sent;
        sum.bytes_received += each->bytes_received;
        sum.datagrams_sent += each->datagrams_sent;
        sum.datagrams_received += each->datagrams_received;
        for (int drop = 0; drop < NET_DROP_COUNT; drop++) sum.drops[drop] += each->drops[drop];
    }
    return sum;
}
