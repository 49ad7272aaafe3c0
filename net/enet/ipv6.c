/* IPv6, for which ENet has no socket. What arrives at the outer socket is passed to ENet's over loopback, behind its
 * sender's address. ENet thus has every such peer at the inner socket, and what is meant for them leaves by the outer.
 */
#include "net/enet/host.h"

enum {
    /* ENet's socket must have room for them all. */
    MAX_FORWARDED = 64,
    /* Linux delivers over loopback before the send returns. Other systems take some microseconds. */
    LOOPBACK_WAIT_MS = 1,
};

bool ipv6_open(UdpHost *host, NetAddress local) {
    Ipv6Sockets *ipv6 = &host->ipv6;
    if ((ipv6->inner = socket_open(loopback_address())) == ENET_SOCKET_NULL) return false;
    /* ENet sends it only empty datagrams, which nobody reads. */
    enet_socket_set_option(ipv6->inner, ENET_SOCKOPT_RCVBUF, 1);
    ipv6->route = enet_address_of(socket_local_address(ipv6->inner));
    ipv6->enet = loopback_address();
    ipv6->enet.port = socket_local_address(host->enet->socket).port;
    return (ipv6->outer = socket_open(local)) != ENET_SOCKET_NULL;
}

void ipv6_close(Ipv6Sockets *ipv6) {
    if (ipv6->outer != ENET_SOCKET_NULL) enet_socket_destroy(ipv6->outer);
    if (ipv6->inner != ENET_SOCKET_NULL) enet_socket_destroy(ipv6->inner);
}

void ipv6_forward(UdpHost *host) {
    const Ipv6Sockets *ipv6 = &host->ipv6;
    if (ipv6->outer == ENET_SOCKET_NULL) return;
    /* With a byte to spare, one that is too long stays so. */
    uint8_t bytes[sizeof(NetAddress) + NET_MAX_DATAGRAM_BYTES + 1];
    uint32_t forwarded = 0;
    for (NetAddress sender; forwarded < MAX_FORWARDED; forwarded++) {
        int count = socket_receive(ipv6->outer, &sender, bytes + sizeof sender, sizeof bytes - sizeof sender);
        if (count < 0) break;
        /* Only a forged packet comes from a mapped IPv4 address, and it would pass for that peer's. */
        if (net_address_is_ipv4(sender)) continue;
        memcpy(bytes, &sender, sizeof sender);
        socket_send(ipv6->inner, ipv6->enet, bytes, sizeof sender + (size_t)count);
    }
    if (forwarded) socket_wait(host->enet->socket, ENET_SOCKET_NULL, LOOPBACK_WAIT_MS);
}

ENetBuffer ipv6_unwrap(UdpHost *host) {
    ENetBuffer received = host_received(host->enet);
    ENetAddress route = host_route(host->enet);
    host->sender = net_address_from_ipv4(route.host, route.port);
    if (host->ipv6.outer == ENET_SOCKET_NULL || route.host != host->ipv6.route.host ||
        route.port != host->ipv6.route.port || received.dataLength < sizeof host->sender)
        return received;
    memcpy(&host->sender, received.data, sizeof host->sender);
    return (ENetBuffer){.data = (uint8_t *)received.data + sizeof host->sender,
                        .dataLength = received.dataLength - sizeof host->sender};
}
