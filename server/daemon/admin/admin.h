/* The HTTP server of the admin address, on the daemon's own loop. */
#pragma once

#include "server/daemon/daemon.h"

typedef struct Admin Admin;

/* NULL if the address or the token file cannot be used. */
Admin *admin_create(Daemon *daemon, Error *err);
/* After the loop's handles have been closed. Accepts NULL. */
void admin_destroy(Admin *admin);
/* Answers the calls that waited for this tick. */
void admin_after_tick(Admin *admin);
/* Whether any call waits. */
bool admin_is_awaited(const Admin *admin);
NetAddress admin_address(const Admin *admin);
