/* The running server. One thread owns all of it. */
#pragma once

#include "server/host/agones.h"
#include "server/host/census.h"
#include "server/host/drain.h"
#include "server/host/keeper.h"
#include "server/host/pacer.h"
#include "server/host/profile.h"
#include "server/host/reloader.h"
#include "server/host/script_http.h"
#include "server/host/script_link.h"
#include "server/host/sessions.h"
#include "server/host/systemd.h"
#include "server/sim/sim.h"

#include <uv.h>

struct Daemon {
    const Settings *settings;
    Jobs *jobs;
    Sim *sim;
    Keeper keeper;
    Replicator *replicator;
    Sessions *sessions;
    ScriptLink script_link;
    ScriptHttp http;
    Reloader *reloader;
    struct Admin *admin;
    uint32_t evaluations; /* lines of Lua that the admin has sent */
    Systemd *systemd;     /* NULL unless it runs under one, as is the next */
    Agones *agones;

    uv_loop_t loop;
    uv_poll_t ticker;
    uv_signal_t signals[3];
    int timer; /* a timerfd: libuv's timers are a millisecond coarse */
    Pacer pacer;
    Profile profile;
    Drain drain;
    bool signalled;
    Census census;
};

/* Serves until it is told to stop. Returns the exit status. */
int daemon_run(const Settings *settings);
