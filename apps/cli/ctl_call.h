/* One request to a server's admin address. It is plain HTTP/1.0, so that no run of `tumble` has to load libcurl. */
#pragma once

#include "net/address.h"
#include "server/daemon/admin/admin_token.h"

typedef struct CtlServer {
    NetAddress address;
    AdminToken token;
} CtlServer;

/* Returns the body of the answer, whatever its status; free it. NULL if none came. */
char *ctl_call(const CtlServer *server, const char *method, const char *target, const char *body, Error *err);
