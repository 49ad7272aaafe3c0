#include "server/web/guard.h"

#include "net/socket_address.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { ITEM_BYTES = 300 };

/* Takes the next item off a list with commas. */
static bool next_item(const char **list, char item[ITEM_BYTES]) {
    if (!*list || !*(*list += strspn(*list, ", "))) return false;
    size_t length = strcspn(*list, ", ");
    snprintf(item, ITEM_BYTES, "%.*s", (int)(length < ITEM_BYTES ? length : 0), *list);
    *list += length;
    return true;
}

/* No name is looked up. */
static bool read_ip(const char *text, NetAddress *address) {
    uint32_t ipv4;
    *address = (NetAddress){0};
    if (inet_pton(AF_INET, text, &ipv4) != 1) return inet_pton(AF_INET6, text, address->ip) == 1;
    *address = net_address_from_ipv4(ipv4, 0);
    return true;
}

bool web_guard_init(WebGuard *guard, bool is_private, const char *origins, const char *proxies, Error *err) {
    *guard = (WebGuard){is_private, origins};
    char item[ITEM_BYTES];
    while (next_item(&origins, item)) {
        const char *rest = strstr(item, "://");
        if (strcmp(item, "*") != 0 && (!rest || !rest[3] || strchr(rest + 3, '/')))
            return fail(
                err, "--web-origins: expected an origin such as https://game.example, without a path, found \"%.60s\"",
                item);
    }
    for (NetAddress proxy; next_item(&proxies, item); array_push(&guard->proxies, proxy))
        if (!read_ip(item, &proxy)) return fail(err, "--web-proxies: expected an IP address, found \"%.60s\"", item);
    return true;
}

bool web_guard_is_proxy(const WebGuard *guard, NetAddress peer) {
    array_each(const NetAddress, proxy, &guard->proxies)
        if (memcmp(proxy->ip, peer.ip, sizeof peer.ip) == 0) return true;
    return net_address_is_own(peer);
}

/* Each proxy adds its own peer at the end. All before the last stranger is the stranger's to make up. */
NetAddress web_guard_client(const WebGuard *guard, const WebAsker *asker) {
    NetAddress client = asker->peer, named;
    const char *list = web_guard_is_proxy(guard, client) ? asker->forwarded_for : NULL;
    for (char item[ITEM_BYTES]; next_item(&list, item);)
        if (read_ip(item, &named) && !web_guard_is_proxy(guard, named)) client = named;
    client.port = asker->peer.port;
    return client;
}

/* Any port will do, since a tunnel may change it. */
static bool names_loopback(const char *host) {
    bool bracketed = host[0] == '[';
    size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    const char *port = host + bracketed + length;
    port += bracketed && *port, port += *port == ':';
    char name[ITEM_BYTES];
    NetAddress address;
    snprintf(name, sizeof name, "%.*s", (int)length, host + bracketed);
    return !port[strspn(port, "0123456789")] &&
           (strcasecmp(name, "localhost") == 0 || (read_ip(name, &address) && net_address_is_loopback(address)));
}

static bool is_allowed_origin(const WebGuard *guard, const WebAsker *asker) {
    const char *site = strstr(asker->origin, "://"), *list = guard->origins;
    bool forwarded = asker->forwarded_host && web_guard_is_proxy(guard, asker->peer);
    if (site && strcasecmp(site + 3, forwarded ? asker->forwarded_host : asker->host) == 0) return true;
    for (char item[ITEM_BYTES]; next_item(&list, item);)
        if (strcmp(item, "*") == 0 || strcasecmp(item, asker->origin) == 0) return true;
    return false;
}

const char *web_guard_objection(const WebGuard *guard, const WebAsker *asker) {
    if (!asker->host) return "the request has no Host";
    /* Or a page elsewhere could point its own name at 127.0.0.1, and a proxy would make it public unawares. */
    if (guard->is_private && (!names_loopback(asker->host) || asker->forwarded_for))
        return "this server answers only to localhost; give it --guests, --token-key or --open to be reached from "
               "elsewhere";
    /* Only browsers send an origin, and only they need this protection. */
    return asker->origin && !is_allowed_origin(guard, asker)
               ? "pages of that origin may not join; name it in --web-origins"
               : NULL;
}
