/* The transport over ENet: UDP, with proof of a client's address and a cipher. See docs/internals/transport.md. */
#pragma once

#include "base/jobs.h"
#include "net/admission/admission.h"
#include "net/transport.h"

enum {
    UDP_MAX_PEERS = 4095,
    UDP_CIPHER_BYTES = 23, /* of each datagram, for a client with a token */
    UDP_SERVER_BUFFER_BYTES = 4 << 20,
};

typedef struct UdpServerDef {
    NetAddress address; /* [::] takes IPv4 too */
    uint32_t max_peers;
    NetLimits limits;
    Admission *admission;
    uint32_t token_reason; /* the disconnect data for a stock ENet client, where a token is needed */
    Jobs *jobs;            /* that encrypt and send; may be NULL */
} UdpServerDef;

typedef struct UdpClientDef {
    NetAddress server;
    uint32_t handshake_ms, timeout_ms;
    const Token *token; /* may be NULL, and then nothing is encrypted */
    uint32_t ping_ms;   /* 0 for the usual */
} UdpClientDef;

/* Both return NULL with a reason. */
Transport *udp_listen(const UdpServerDef *def, Error *err);
Transport *udp_connect(const UdpClientDef *def, Error *err);
NetAddress udp_local_address(const Transport *transport);
/* What the system granted. */
uint32_t udp_receive_buffer_bytes(const Transport *transport);
