/* UDP sockets of either family, on every system. None blocks. ENet's own functions set options and close them. */
#pragma once

#include "net/address.h"

#include <enet/enet.h>

/* 127.0.0.1, with any port. */
static inline NetAddress loopback_address(void) { return net_address_from_ipv4(ENET_HOST_TO_NET_32(0x7f000001), 0); }
/* Every interface of that address's family, with any port. */
static inline NetAddress wildcard_like(NetAddress address) {
    return net_address_is_ipv4(address) ? net_address_from_ipv4(0, 0) : (NetAddress){0};
}

/* An IPv6 one takes no IPv4. ENET_SOCKET_NULL with errno set. */
ENetSocket socket_open(NetAddress local);
NetAddress socket_local_address(ENetSocket from);
/* One that the system refuses is lost like any other. */
void socket_send(ENetSocket from, NetAddress to, const uint8_t *bytes, size_t count);
/* The datagram's length, cut to `capacity`; or -1 if none is waiting. */
int socket_receive(ENetSocket at, NetAddress *sender, uint8_t *bytes, size_t capacity);
/* Whether either has a datagram within that time. The second may be ENET_SOCKET_NULL. */
bool socket_wait(ENetSocket first, ENetSocket second, uint32_t milliseconds);
