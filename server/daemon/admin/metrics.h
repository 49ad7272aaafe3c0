/* /metrics, in Prometheus's text format. No label holds a user's text. */
#pragma once

#include "server/daemon/daemon.h"

void metrics_write(Daemon *daemon, FILE *body);
