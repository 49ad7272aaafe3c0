#include "net/address.h"

#include <enet/enet.h>
#include <stdio.h>
#include <string.h>

bool net_address_parse(const char *text, NetAddress *address, Error *err) {
    if (strncmp(text, "udp://", 6) == 0) text += 6; /* as the daemon's log gives it */
    const char *colon = strrchr(text, ':');
    char host[256];
    if (!colon || colon == text || (size_t)(colon - text) >= sizeof host)
        return fail(err, "expected HOST:PORT, such as 127.0.0.1:7777, found \"%.100s\"", text);
    if (strchr(text, ':') != colon) return fail(err, "\"%.100s\" is not HOST:PORT; IPv6 is not supported", text);
    char *end;
    unsigned long port = strtoul(colon + 1, &end, 10);
    if (colon[1] < '0' || colon[1] > '9' || *end || port > UINT16_MAX)
        return fail(err, "expected a port from 0 to 65535, found \"%.100s\"", colon + 1);
    snprintf(host, sizeof host, "%.*s", (int)(colon - text), text);
    ENetAddress found = {0};
    bool known = enet_initialize() == 0 && enet_address_set_host(&found, host) == 0;
    enet_deinitialize();
    *address = (NetAddress){found.host, (uint16_t)port};
    return known || fail(err, "no IPv4 address was found for \"%.100s\"", host);
}

const char *net_address_format(NetAddress address, char text[NET_ADDRESS_TEXT_BYTES]) {
    const uint8_t *b = (const uint8_t *)&address.host;
    snprintf(text, NET_ADDRESS_TEXT_BYTES, "%d.%d.%d.%d:%d", b[0], b[1], b[2], b[3], address.port);
    return text;
}

bool net_address_is_loopback(NetAddress address) { return *(const uint8_t *)&address.host == 127; }

bool net_address_is_own(NetAddress address) { return address.host == ENET_HOST_TO_NET_32(0x7f000001); }
