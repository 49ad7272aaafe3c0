/* Joins any number of transports to a match: a peer of each becomes a session. */
#pragma once

#include "net/transport.h"
#include "server/match/match.h"

enum { GATEWAY_MAX_TRANSPORTS = 4 };

typedef struct GatewayRoute {
    Transport *transport; /* NULL if no session has this id */
    uint32_t peer;
    IndexArray *sessions; /* that transport's */
} GatewayRoute;

/* It starts as `{match}`, stays where it is, and owns the transports that it is given. */
typedef struct Gateway {
    Match *match;
    Transport *transports[GATEWAY_MAX_TRANSPORTS];
    IndexArray sessions[GATEWAY_MAX_TRANSPORTS]; /* by peer; NO_INDEX where there is none */
    uint32_t count;
    Array(GatewayRoute) routes; /* by session */
} Gateway;

void gateway_add(Gateway *gateway, Transport *transport);
void gateway_free(Gateway *gateway);
/* Gives the match the time, in seconds, and all that has arrived. */
void gateway_receive(Gateway *gateway, double now);
/* Sends the match's outboxes. */
void gateway_send(Gateway *gateway);
/* Both are sums over the transports. */
uint32_t gateway_peer_count(const Gateway *gateway);
NetTraffic gateway_traffic(const Gateway *gateway);
