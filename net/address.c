#include "net/socket_address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IPV4_AT = 12 };

static const uint8_t ipv4_prefix[IPV4_AT] = {[10] = 0xff, 0xff}, zeros[16];

NetAddress net_address_from_ipv4(uint32_t host, uint16_t port) {
    NetAddress address = {.port = port};
    memcpy(address.ip, ipv4_prefix, IPV4_AT);
    memcpy(address.ip + IPV4_AT, &host, sizeof host);
    return address;
}

uint32_t net_address_ipv4(NetAddress address) {
    uint32_t host;
    memcpy(&host, address.ip + IPV4_AT, sizeof host);
    return host;
}

bool net_address_is_ipv4(NetAddress address) { return memcmp(address.ip, ipv4_prefix, IPV4_AT) == 0; }

bool net_address_is_wildcard(NetAddress address) {
    return net_address_is_ipv4(address) ? !net_address_ipv4(address) : memcmp(address.ip, zeros, 16) == 0;
}

bool net_address_is_own(NetAddress address) {
    if (net_address_is_ipv4(address)) return memcmp(address.ip + IPV4_AT, (const uint8_t[]){127, 0, 0, 1}, 4) == 0;
    return memcmp(address.ip, zeros, 15) == 0 && address.ip[15] == 1;
}

bool net_address_is_loopback(NetAddress address) {
    return net_address_is_ipv4(address) ? address.ip[IPV4_AT] == 127 : net_address_is_own(address);
}

uint64_t net_address_network(NetAddress address) {
    uint64_t network;
    memcpy(&network, address.ip + (net_address_is_ipv4(address) ? 8 : 0), sizeof network);
    return network;
}

socklen_t net_address_to_socket(NetAddress address, struct sockaddr_storage *to) {
    if (net_address_is_ipv4(address)) {
        struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(address.port)};
        memcpy(&four.sin_addr, address.ip + IPV4_AT, sizeof four.sin_addr);
        memcpy(to, &four, sizeof four);
        return sizeof four;
    }
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(address.port)};
    memcpy(&six.sin6_addr, address.ip, sizeof address.ip);
    memcpy(to, &six, sizeof six);
    return sizeof six;
}

NetAddress net_address_from_socket(const void *from) {
    const struct sockaddr_in *four = from;
    if (four->sin_family == AF_INET) return net_address_from_ipv4(four->sin_addr.s_addr, ntohs(four->sin_port));
    const struct sockaddr_in6 *six = from;
    NetAddress address = {.port = ntohs(six->sin6_port)};
    memcpy(address.ip, &six->sin6_addr, sizeof address.ip);
    return address;
}

static bool look_up(const char *host, int family, NetAddress *address) {
#ifdef _WIN32
    if (WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) != 0) return false;
#endif
    struct addrinfo *found;
    bool known = getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = family}, &found) == 0;
    if (known) *address = net_address_from_socket(found->ai_addr);
    if (known) freeaddrinfo(found);
#ifdef _WIN32
    WSACleanup();
#endif
    return known;
}

bool net_address_parse(const char *text, NetFamilies families, NetAddress *address, Error *err) {
    if (strncmp(text, "udp://", 6) == 0) text += 6; /* as the daemon's log gives it */
    if (strstr(text, "://")) return fail(err, "expected HOST:PORT, and no URL, found \"%.100s\"", text);
    const char *colon = strrchr(text, ':');
    char host[256];
    if (!colon && text[0] && !text[strspn(text, "0123456789")])
        return fail(err, "expected HOST:PORT, such as 127.0.0.1:%.5s, found \"%.100s\"", text, text);
    if (!colon || colon == text || (size_t)(colon - text) >= sizeof host)
        return fail(err, "expected HOST:PORT, such as 127.0.0.1:7777, found \"%.100s\"", text);
    bool ipv6 = strchr(text, ':') != colon;
    if (ipv6 && families == NET_IPV4_ONLY)
        return fail(err, "\"%.100s\" is not HOST:PORT; IPv6 is not supported here", text);
    if (ipv6 && (text[0] != '[' || colon[-1] != ']'))
        return fail(err, "expected an IPv6 address in brackets, such as [::1]:8080, found \"%.100s\"", text);
    char *end;
    unsigned long port = strtoul(colon + 1, &end, 10);
    if (colon[1] < '0' || colon[1] > '9' || *end || port > UINT16_MAX)
        return fail(err, "expected a port from 0 to 65535, found \"%.100s\"", colon + 1);
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * ipv6, text + ipv6);
    if ((ipv6 || !look_up(host, AF_INET, address)) && (families == NET_IPV4_ONLY || !look_up(host, AF_INET6, address)))
        return fail(err, "no %saddress was found for \"%.100s\"", families == NET_IPV4_ONLY ? "IPv4 " : "", host);
    address->port = (uint16_t)port;
    return true;
}

const char *net_address_format(NetAddress address, char text[NET_ADDRESS_TEXT_BYTES]) {
    bool ipv4 = net_address_is_ipv4(address);
    char host[INET6_ADDRSTRLEN];
    inet_ntop(ipv4 ? AF_INET : AF_INET6, address.ip + (ipv4 ? IPV4_AT : 0), host, sizeof host);
    snprintf(text, NET_ADDRESS_TEXT_BYTES, ipv4 ? "%s:%d" : "[%s]:%d", host, address.port);
    return text;
}
