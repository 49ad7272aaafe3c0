/* IPv4 addresses with a port: ENet has no IPv6. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { NET_ADDRESS_TEXT_BYTES = sizeof "255.255.255.255:65535" };

typedef struct NetAddress {
    uint32_t host; /* in the network's byte order */
    uint16_t port;
} NetAddress;

/* Reads HOST:PORT. Looking a name up blocks. */
bool net_address_parse(const char *text, NetAddress *address, Error *err);
/* Returns `text`. */
const char *net_address_format(NetAddress address, char text[NET_ADDRESS_TEXT_BYTES]);
bool net_address_is_loopback(NetAddress address);
/* 127.0.0.1, which is where a program on this machine comes from unless it asks for another address. */
bool net_address_is_own(NetAddress address);
