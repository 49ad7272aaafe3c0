/* /metrics, in Prometheus's text format. No label holds a user's text. */
#pragma once

#include "server/daemon/daemon.h"

/* Labels that the game has chosen may name its players, so they are only for one who has the token. */
void metrics_write(Daemon *daemon, bool has_token, FILE *body);
