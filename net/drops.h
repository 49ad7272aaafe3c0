/* Why a datagram was thrown away. */
#pragma once

#include <stdint.h>

typedef enum NetDrop {
    NET_KEPT,
    /* Refusals: the client is told this number. */
    NET_DROP_VERSION,
    NET_DROP_TOKEN_MISSING,
    NET_DROP_TOKEN_UNWANTED,
    NET_DROP_TOKEN_FORGED,
    NET_DROP_TOKEN_EXPIRED,
    NET_DROP_TOKEN_USED,
    NET_DROP_TOKEN_WRONG_SERVER,
    NET_DROP_TOKEN_LIFETIME,
    NET_DROP_GONE,
    /* The rest get no answer. */
    NET_DROP_MALFORMED,
    NET_DROP_OVERSIZED,
    NET_DROP_STRANGER, /* not from the address of the connection that it names */
    NET_DROP_UNPROVED, /* its cookie is wrong or stale */
    NET_DROP_TAMPERED,
    NET_DROP_REPLAYED,
    NET_DROP_RATE,
    NET_DROP_HANDSHAKE_RATE,
    NET_DROP_HANDSHAKE_TIMEOUT,
    NET_DROP_ADDRESS_LIMIT,
    NET_DROP_NO_ROOM,
    NET_DROP_COUNT,
} NetDrop;

/* One word for metrics. */
const char *net_drop_label(NetDrop drop);
/* A sentence for a client that was refused. Accepts numbers of later releases. */
const char *net_refusal_text(uint32_t refusal);
