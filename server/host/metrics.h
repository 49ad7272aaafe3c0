/* /metrics, in Prometheus's text format. No label holds a user's text. */
#pragma once

#include "server/host/daemon.h"

/* Always true, as a route's `write`. */
bool metrics_write(Daemon *daemon, FILE *body);
