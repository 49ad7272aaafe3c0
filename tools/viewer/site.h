/* The viewer's web server: the page's files, and a visit for each open page. */
#pragma once

#include "net/address.h"
#include "tools/tumble/credentials.h"

#include <stddef.h>

typedef struct Site Site;

typedef struct SiteDef {
    NetAddress listen, server;
    Credentials credentials;
    bool any_port;     /* will do, if that of `listen` is taken */
    const char *three; /* the text of three.js, borrowed */
    size_t three_size;
} SiteDef;

/* NULL with a reason. */
Site *site_create(const SiteDef *def, Error *err);
void site_destroy(Site *site);
NetAddress site_address(const Site *site);
/* Serves for a moment. */
void site_run(Site *site);
