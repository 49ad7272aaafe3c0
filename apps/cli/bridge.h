/* Passes the messages of browsers on to a server over ENet, each through a connection of its own. */
#pragma once

#include "apps/cli/credentials.h"
#include "base/array.h"
#include "net/transport.h"

/* The rest starts as zero. */
typedef struct Bridge {
    Transport *web;
    NetAddress server;
    Credentials *credentials;
    Array(struct BridgeLink) links; /* by the browser's peer */
    uint32_t joins;
} Bridge;

void bridge_pump(Bridge *bridge);
/* With its `web`. */
void bridge_free(Bridge *bridge);
