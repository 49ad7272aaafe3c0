/* Who is asking, and whether the page that they ask from may. */
#pragma once

#include "base/array.h"
#include "net/address.h"

typedef struct WebGuard {
    bool is_private;
    const char *origins;
    Array(NetAddress) proxies;
} WebGuard;

/* The headers that matter here. Each may be NULL. */
typedef struct WebAsker {
    NetAddress peer;
    const char *host, *origin, *forwarded_for, *forwarded_host;
} WebAsker;

/* Both lists have commas, and may be NULL. */
bool web_guard_init(WebGuard *guard, bool is_private, const char *origins, const char *proxies, Error *err);
/* A program on this machine, or one that was named. */
bool web_guard_is_proxy(const WebGuard *guard, NetAddress peer);
/* The client's address, which a proxy gives in its place. */
NetAddress web_guard_client(const WebGuard *guard, const WebAsker *asker);
/* Why it is refused, or NULL. */
const char *web_guard_objection(const WebGuard *guard, const WebAsker *asker);
