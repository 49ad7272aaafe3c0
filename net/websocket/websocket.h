/* WebSocket pipes, over sockets on which HTTP has already agreed to the upgrade. wslay does the framing. */
#pragma once

#include "net/web/pipe.h"

enum { WEBSOCKET_ACCEPT_BYTES = 29 };

typedef struct WebSocketDef {
    int socket;
    NetAddress address;
    const uint8_t *early; /* what was read from it beyond the HTTP head */
    size_t early_bytes;
    void (*release)(void *context); /* closes the socket; NULL for plain `close` */
    void *context;
} WebSocketDef;

/* NULL with a reason. */
Carrier *websockets_create(PipeOwner *owner, bool is_client, Error *err);
void websockets_add(Carrier *carrier, const WebSocketDef *def);
/* The answer to a Sec-WebSocket-Key. Returns `accept`. */
const char *websocket_accept_key(const char *key, char accept[WEBSOCKET_ACCEPT_BYTES]);
