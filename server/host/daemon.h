/* The running server. One thread owns all of it. */
#pragma once

#include "server/host/census.h"
#include "server/host/pacer.h"
#include "server/host/profile.h"
#include "server/host/reloader.h"
#include "server/host/script_link.h"
#include "server/host/sessions.h"
#include "server/sim/sim.h"

#include <uv.h>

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
    Profile profile;
    uint64_t drain_deadline; /* once the sessions are draining */
    Census census;
} Daemon;

/* Serves until it is told to stop. Returns the exit status. */
int daemon_run(const Settings *settings);
