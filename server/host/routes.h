/* What the admin address answers. None of these needs credentials, so none reveals or changes the world. */
#pragma once

#include "server/host/daemon.h"

typedef struct Route {
    const char *path, *content_type;
    bool (*write)(Daemon *daemon, FILE *body); /* false for "service unavailable" */
} Route;

/* Ends with a NULL path. */
extern const Route routes[];
