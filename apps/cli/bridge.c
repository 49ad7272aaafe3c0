#include "apps/cli/bridge.h"

#include "net/enet/udp.h"
#include "proto/messages.h"

enum { HANDSHAKE_MS = 10000, TIMEOUT_MS = 30000 };

typedef struct BridgeLink {
    Transport *server; /* NULL until the hello, whose name and role a token needs */
    Bytes hello;
} BridgeLink;

static void unlink_peer(BridgeLink *link) {
    net_destroy(link->server);
    array_free(&link->hello);
    link->server = NULL;
}

static void turn_away(Bridge *bridge, uint32_t peer, uint32_t reason, const char *text) {
    Bytes *message = &bridge->links.items[peer].hello;
    Wire w = message_begin(message, MESSAGE_GOODBYE);
    wire_goodbye(&w, &(Goodbye){reason, text});
    net_send(bridge->web, peer, true, message->items, message->count);
    net_close(bridge->web, peer, reason);
    unlink_peer(&bridge->links.items[peer]);
}

static void connect_to_server(Bridge *bridge, const NetEvent *first) {
    BridgeLink *link = &bridge->links.items[first->peer];
    Wire w = wire_reader(first->bytes, first->count);
    Hello hello = {.name = "Player"};
    if (wire_get(&w, UINT32_MAX) == MESSAGE_HELLO) wire_hello(&w, &hello);
    const char *text =
        credentials_token(bridge->credentials, bridge->joins++, hello.name, hello.role == ROLE_SPECTATOR);
    Token token;
    Error err;
    if (!text || token_parse(text, &token, &err))
        link->server =
            udp_connect(&(UdpClientDef){bridge->server, HANDSHAKE_MS, TIMEOUT_MS, text ? &token : NULL}, &err);
    if (link->server)
        bytes_append(&link->hello, first->bytes, first->count);
    else
        turn_away(bridge, first->peer, CLOSE_TOKEN, err.text);
}

static void hear_browser(Bridge *bridge, const NetEvent *event) {
    while (bridge->links.count <= event->peer) array_push(&bridge->links, (BridgeLink){0});
    BridgeLink *link = &bridge->links.items[event->peer];
    if (event->kind == NET_DISCONNECTED) unlink_peer(link);
    if (event->kind == NET_OVERSIZED)
        turn_away(bridge, event->peer, CLOSE_TOO_LARGE, close_reason_text(CLOSE_TOO_LARGE));
    if (event->kind != NET_MESSAGE || !event->count) return;
    if (!link->server)
        connect_to_server(bridge, event);
    else if (!net_send(link->server, 0, event->reliable, event->bytes, event->count) && event->reliable)
        turn_away(bridge, event->peer, CLOSE_FLOOD, close_reason_text(CLOSE_FLOOD));
}

static void hear_server(Bridge *bridge, uint32_t peer) {
    BridgeLink *link = &bridge->links.items[peer];
    for (NetEvent event; link->server && net_poll(link->server, &event);) {
        if (event.kind == NET_CONNECTED)
            net_send(link->server, 0, true, link->hello.items, link->hello.count);
        else if (event.kind != NET_MESSAGE)
            turn_away(bridge, peer, event.refusal && event.refusal < NET_DROP_GONE ? CLOSE_TOKEN : event.reason,
                      event.refusal ? net_refusal_text(event.refusal) : close_reason_text(event.reason));
        else if (!net_send(bridge->web, peer, event.reliable, event.bytes, event.count) && event.reliable)
            turn_away(bridge, peer, CLOSE_TOO_SLOW, close_reason_text(CLOSE_TOO_SLOW));
    }
    if (link->server) net_flush(link->server);
}

void bridge_pump(Bridge *bridge) {
    for (NetEvent event; net_poll(bridge->web, &event);) hear_browser(bridge, &event);
    for (uint32_t peer = 0; peer < bridge->links.count; peer++) hear_server(bridge, peer);
    net_flush(bridge->web);
}

void bridge_free(Bridge *bridge) {
    array_each(BridgeLink, link, &bridge->links) unlink_peer(link);
    array_free(&bridge->links);
    net_destroy(bridge->web);
}
