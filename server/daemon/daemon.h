/* The running server. One thread owns all of it. */
#pragma once

#include "net/admission/admission.h"
#include "server/daemon/admin/admin_token.h"
#include "server/daemon/admin/census.h"
#include "server/daemon/agones.h"
#include "server/daemon/costs/meter.h"
#include "server/daemon/decomposer.h"
#include "server/daemon/drain.h"
#include "server/daemon/level_watch.h"
#include "server/daemon/pacer.h"
#include "server/daemon/pause.h"
#include "server/daemon/profile.h"
#include "server/daemon/reloader.h"
#include "server/daemon/script_http.h"
#include "server/daemon/script_log.h"
#include "server/daemon/storage.h"
#include "server/daemon/systemd.h"
#include "server/data/backup.h"
#include "server/match/gateway.h"

#include <uv.h>

struct Daemon {
    const Settings *settings;
    Jobs *jobs;
    Sim *sim;
    Storage storage;
    Store *store;
    Backup *backup; /* NULL unless one is being made */
    Match *match;
    Admission *admission;
    Gateway gateway;
    ScriptLog script_log;
    SourceMaps source_maps;
    ScriptHttp http;
    Reloader *reloader;
    LevelWatch *level_watch;
    Decomposer decomposer;
    struct Admin *admin;
    uint64_t unauthorized_requests, evicted_connections; /* of the admin address */
    uint32_t evaluations;                                /* lines of Lua that the admin has sent */
    Systemd *systemd;                                    /* NULL unless it runs under one, as is the next */
    Agones *agones;

    uv_loop_t loop;
    uv_poll_t ticker;
    uv_signal_t signals[3];
    int timer; /* a timerfd: libuv's timers are a millisecond coarse */
    Pacer pacer;
    Pause pause;
    Profile profile;
    Meter meter;
    AdminToken costs_key; /* lets a page read the meter, and nothing else; each run has another */
    Drain drain;
    uint64_t idle_since; /* when it last had a player, or was waiting to be allocated */
    float detail;        /* see overload.h */
    uint64_t late_updates, next_late_warning;
    bool signalled;
    Census census;
};

/* Serves until it is told to stop. Returns the exit status. */
int daemon_run(const Settings *settings);
