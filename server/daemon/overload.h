/* When ticks run long, clients get less detail before the simulation slows. See replicator_set_detail. */
#pragma once

#include "server/daemon/profile.h"

#define LEAST_DETAIL 0.15f

/* For the next tick, from what the last one took. It falls within a second, and takes several to come back. */
float overload_next_detail(float detail, const TickProfile *tick);
/* Joins get the time that ticks leave over. See replicator_set_join_bytes. */
float overload_next_join_bytes(float bytes, const TickProfile *tick);
