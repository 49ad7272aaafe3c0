#include "net/socket_address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define close_socket closesocket
#else
#include <unistd.h>
#define close_socket close
#endif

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

bool net_address_equal(NetAddress a, NetAddress b) { return a.port == b.port && memcmp(a.ip, b.ip, sizeof a.ip) == 0; }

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

/* Connecting a datagram socket sends nothing, and fails without a route. */
static bool has_route(NetAddress address) {
    struct sockaddr_storage to;
    address.port = 1;
    socklen_t size = net_address_to_socket(address, &to);
    int probe = (int)socket(to.ss_family, SOCK_DGRAM, 0);
    if (probe < 0) return false;
    bool routed = connect(probe, (struct sockaddr *)&to, size) == 0;
    close_socket(probe);
    return routed;
}

/* IPv4 comes first, since a server listens to that alone unless it is told otherwise. */
static NetAddress best_of(const struct addrinfo *found) {
    NetAddress best = net_address_from_socket(found->ai_addr);
    if (!found->ai_next) return best;
    for (int best_rank = -1; found; found = found->ai_next) {
        NetAddress address = net_address_from_socket(found->ai_addr);
        int rank = 2 * has_route(address) + net_address_is_ipv4(address);
        if (rank > best_rank) best = address, best_rank = rank;
    }
    return best;
}

static bool look_up(const char *host, int flags, NetAddress *address) {
#ifdef _WIN32
    if (WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) != 0) return false;
#endif
    struct addrinfo *found;
    bool known = getaddrinfo(host, NULL, &(struct addrinfo){.ai_flags = flags, .ai_socktype = SOCK_DGRAM}, &found) == 0;
    if (known) *address = best_of(found);
    if (known) freeaddrinfo(found);
#ifdef _WIN32
    WSACleanup();
#endif
    return known;
}

/* With `is_name`, no name is looked up. */
static bool parse(const char *text, NetAddress *address, bool *is_name, Error *err) {
    if (strncmp(text, "udp://", 6) == 0) text += 6; /* as the daemon's log gives it */
    if (strstr(text, "://")) return fail(err, "expected HOST:PORT, and no URL, found \"%.100s\"", text);
    const char *colon = strrchr(text, ':');
    char host[256];
    if (!colon && text[0] && !text[strspn(text, "0123456789")])
        return fail(err, "expected HOST:PORT, such as 127.0.0.1:%.5s, found \"%.100s\"", text, text);
    if (!colon || colon == text || (size_t)(colon - text) >= sizeof host)
        return fail(err, "expected HOST:PORT, such as 127.0.0.1:7777, found \"%.100s\"", text);
    bool ipv6 = strchr(text, ':') != colon;
    if (ipv6 && (text[0] != '[' || colon[-1] != ']'))
        return fail(err, "expected an IPv6 address in brackets, such as [::1]:8080, found \"%.100s\"", text);
    char *end;
    unsigned long port = strtoul(colon + 1, &end, 10);
    if (colon[1] < '0' || colon[1] > '9' || *end || port > UINT16_MAX)
        return fail(err, "expected a port from 0 to 65535, found \"%.100s\"", colon + 1);
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * ipv6, text + ipv6);
    bool found = look_up(host, ipv6 || is_name ? AI_NUMERICHOST : 0, address);
    if (is_name) *is_name = !found;
    if (!found && (ipv6 || !is_name)) return fail(err, "no address was found for \"%.100s\"", host);
    address->port = (uint16_t)port;
    return true;
}

bool net_address_parse(const char *text, NetAddress *address, Error *err) { return parse(text, address, NULL, err); }

bool net_address_parse_numeric(const char *text, NetAddress *address, bool *is_name, Error *err) {
    return parse(text, address, is_name, err);
}

const char *net_address_format(NetAddress address, char text[NET_ADDRESS_TEXT_BYTES]) {
    bool ipv4 = net_address_is_ipv4(address);
    char host[INET6_ADDRSTRLEN];
    inet_ntop(ipv4 ? AF_INET : AF_INET6, address.ip + (ipv4 ? IPV4_AT : 0), host, sizeof host);
    snprintf(text, NET_ADDRESS_TEXT_BYTES, ipv4 ? "%s:%d" : "[%s]:%d", host, address.port);
    return text;
}
