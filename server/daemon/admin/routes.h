/* What the admin address answers. */
#pragma once

#include "server/daemon/admin/call.h"
#include "server/daemon/daemon.h"

/* Returns the HTTP status, or CALL_GOES_ON. */
typedef unsigned (*CallStep)(Daemon *daemon, Call *call);

typedef struct Route {
    const char *method, *path;
    const char *open_type; /* the content type of a route that needs no token; NULL for a guarded one */
    CallStep begin;
    CallStep go_on; /* after each tick, while the call goes on */
    bool takes_large_body;
} Route;

/* Ends with a NULL path. */
extern const Route routes[];
