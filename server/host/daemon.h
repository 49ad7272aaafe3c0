/* The running server. One thread owns all of it. */
#pragma once

#include "server/host/pacer.h"
#include "server/host/reloader.h"
#include "server/host/script_link.h"
#include "server/host/sessions.h"
#include "server/sim/sim.h"

#include <uv.h>

typedef enum TickPhase { PHASE_RECEIVE, PHASE_SIMULATE, PHASE_ENCODE, PHASE_SEND, PHASE_COUNT } TickPhase;

/* Counting parts takes a pass over the world, so requests that come close together share one. */
typedef struct Census {
    uint64_t stale_tick;
    uint32_t parts, awake;
} Census;

typedef struct Daemon {
    const Settings *settings;
    Jobs *jobs;
    Sim *sim;
    Replicator *replicator;
    Sessions *sessions;
    ScriptLink script_link;
    Reloader *reloader; /* NULL without --reload */
    struct Admin *admin;

    uv_loop_t loop;
    uv_poll_t ticker;
    uv_signal_t signals[3];
    int timer; /* a timerfd: libuv's timers are a millisecond coarse */
    Pacer pacer;
    uint64_t phase_ns[PHASE_COUNT];
    uint64_t drain_deadline; /* once the sessions are draining */
    Census census;
} Daemon;

/* Serves until it is told to stop. Returns the exit status. */
int daemon_run(const Settings *settings);
