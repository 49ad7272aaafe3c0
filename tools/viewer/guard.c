#include "tools/viewer/guard.h"

#include <arpa/inet.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* No name is looked up. Any port will do, since a tunnel may change it. */
static bool names_loopback(const char *host) {
    char name[sizeof "255.255.255.255"];
    size_t length = strcspn(host, ":");
    const char *port = host + length + (host[length] == ':');
    if (length >= sizeof name || port[strspn(port, "0123456789")]) return false;
    snprintf(name, length + 1, "%s", host);
    struct in_addr address;
    return strcasecmp(name, "localhost") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

const char *guard_objection(struct MHD_Connection *connection, const char *method, const char *path) {
    const char *host = header(connection, "Host"), *origin = header(connection, "Origin"),
               *site = header(connection, "Sec-Fetch-Site");
    if (!host || !names_loopback(host)) return "the viewer answers only to localhost and 127.0.0.1";
    bool own_origin = origin && strncmp(origin, "http://", 7) == 0 && strcasecmp(origin + 7, host) == 0;
    bool own_site = !site || strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0;
    /* A link from elsewhere may open the page. */
    if ((origin && !own_origin) || (!own_site && strcmp(path, "/") != 0)) return "the viewer serves only its own page";
    return strcmp(method, "POST") == 0 && !origin ? "a POST needs the viewer's own Origin" : NULL;
}

void guard_add_headers(struct MHD_Response *response) {
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                            "require-trusted-types-for 'script'");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cache-Control", "no-store");
}
