/* An IP address of either family, with a port. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { NET_ADDRESS_TEXT_BYTES = sizeof "[ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255]:65535" };

typedef struct NetAddress {
    uint8_t ip[16]; /* an IPv4 address is held as ::ffff:a.b.c.d */
    uint16_t port;
} NetAddress;

/* Reads HOST:PORT or [IPV6]:PORT. A name gives its IPv4 address, unless only its IPv6 one can be reached. Looking it up
 * blocks. */
bool net_address_parse(const char *text, NetAddress *address, Error *err);
/* The same at once, but a name is left for net_address_parse: `*is_name` is then set. */
bool net_address_parse_numeric(const char *text, NetAddress *address, bool *is_name, Error *err);
bool net_address_equal(NetAddress a, NetAddress b);
/* Returns `text`. */
const char *net_address_format(NetAddress address, char text[NET_ADDRESS_TEXT_BYTES]);
/* Both have the four bytes in the network's order. */
NetAddress net_address_from_ipv4(uint32_t host, uint16_t port);
uint32_t net_address_ipv4(NetAddress address);
bool net_address_is_ipv4(NetAddress address);
/* 0.0.0.0 or ::, on which a server listens to every interface. */
bool net_address_is_wildcard(NetAddress address);
bool net_address_is_loopback(NetAddress address);
/* 127.0.0.1 or ::1, which is where a program on this machine comes from unless it asks for another address. */
bool net_address_is_own(NetAddress address);
/* What limits for each address go by: an IPv4 address, or the first 64 bits of an IPv6 one, which one home has. */
uint64_t net_address_network(NetAddress address);
