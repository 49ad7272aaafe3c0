#include "server/daemon/daemon.h"

#include "base/clock.h"
#include "base/flags.h"
#include "base/job_pool.h"
#include "server/daemon/admin/admin.h"
#include "server/daemon/admin/control.h"
#include "server/daemon/listener.h"
#include "server/daemon/overload.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { LAST_SAVE_SECONDS = 2 }; /* that the database gets even after a drain that was cut short */

/* Setting the timer also clears it. A deadline that has passed fires at once, but lets the loop turn first. */
static void arm(const Daemon *daemon) {
    uint64_t deadline = pacer_deadline(&daemon->pacer);
    struct itimerspec when = {.it_value = {(time_t)(deadline / 1000000000), (long)(deadline % 1000000000)}};
    timerfd_settime(daemon->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

/* Returns the time, at which the next phase begins. */
static uint64_t end_phase(Daemon *daemon, TickPhase phase, uint64_t began) {
    uint64_t now = clock_now_ns();
    daemon->profile.current.phase_ns[phase] += now - began;
    return now;
}

static uint64_t tick(Daemon *daemon, uint64_t now) {
    /* Scripts start in the first tick, and nobody may slip in before their `joining` is connected. */
    if (sim_world(daemon->sim)->tick) gateway_receive(&daemon->gateway, (double)now * 1e-9);
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    daemon->match->input.clock_ms = (uint64_t)wall.tv_sec * 1000 + (uint64_t)wall.tv_nsec / 1000000;
    bool reloads = daemon->settings->reload && daemon->drain.stage == DRAIN_NOT_BEGUN;
    if (reloads) reloader_poll(daemon->reloader, &daemon->match->input);
    level_watch_poll(daemon->level_watch, reloads, &daemon->match->input);
    decomposer_poll(&daemon->decomposer, daemon->sim, &daemon->match->input);
    script_http_receive(&daemon->http, &daemon->match->input);
    pause_update(&daemon->pause, daemon->match, admin_is_awaited(daemon->admin));
    now = end_phase(daemon, PHASE_RECEIVE, now);
    if (pause_holds(&daemon->pause)) {
        gateway_send(&daemon->gateway);
        return end_phase(daemon, PHASE_SEND, now);
    }
    daemon->match->recorder = daemon->storage.recorder;
    meter_begin_tick(&daemon->meter, daemon->match);
    match_step(daemon->match);
    now = end_phase(daemon, PHASE_PHYSICS, now);
    profile_split_simulation(&daemon->profile, sim_report(daemon->sim));
    script_log_write(&daemon->script_log, daemon->sim, &daemon->source_maps, &daemon->settings->log);
    match_publish(daemon->match);
    now = end_phase(daemon, PHASE_ENCODE, now);
    script_http_send(&daemon->http, &sim_report(daemon->sim)->scripts, &daemon->match->input);
    if (sim_report(daemon->sim)->scripts.shutdown) drain_begin(daemon, "game:shutdown()");
    drain_advance(daemon);
    gateway_send(&daemon->gateway);
    now = end_phase(daemon, PHASE_SEND, now);
    meter_end_tick(&daemon->meter, daemon->match, &daemon->profile.current);
    return now;
}

static void tell_supervisors(Daemon *daemon, uint64_t now) {
    AgonesState state = {.healthy = pacer_is_healthy(&daemon->pacer, now),
                         .draining = daemon->match->draining,
                         .over = daemon->drain.stage >= DRAIN_OVER,
                         .players =
                             daemon->match->counts.present[ROLE_PLAYER] + daemon->match->counts.away[ROLE_PLAYER],
                         .max_players = (uint32_t)daemon->settings->max_players};
    agones_update(daemon->agones, state, &daemon->match->input);
    systemd_update(daemon->systemd, state.healthy, state.players);
    if (state.players || agones_awaits_allocation(daemon->agones) || !daemon->idle_since) daemon->idle_since = now;
    double limit = daemon->settings->idle_shutdown;
    if (limit < 0) limit = daemon->agones ? AGONES_IDLE_SECONDS : 0;
    if (limit > 0 && (double)(now - daemon->idle_since) * 1e-9 >= limit) drain_begin(daemon, "idle");
}

/* At most once a minute. */
static void warn_of_late_updates(Daemon *daemon) {
    uint64_t late = replicator_totals(daemon->match->replicator).late_updates, tick = sim_world(daemon->sim)->tick;
    if (late == daemon->late_updates || tick < daemon->next_late_warning) return;
    log_write(&daemon->settings->log, LOG_WARNING,
              "scripts write more properties and attributes than a client's budget carries, so some arrive over a "
              "second late; write fewer, or raise --budget");
    daemon->late_updates = late;
    daemon->next_late_warning = tick + 60 * TICKS_PER_SECOND;
}

static void fit_load_to_ticks(Daemon *daemon) {
    Replicator *replicator = daemon->match->replicator;
    const TickProfile *last = &daemon->profile.previous;
    daemon->detail = overload_next_detail(daemon->detail, last);
    replicator_set_detail(replicator, daemon->detail);
    replicator_set_join_bytes(replicator, overload_next_join_bytes((float)replicator_join_bytes(replicator), last));
}

static void on_timer(uv_poll_t *ticker, int status, int events) {
    (void)status, (void)events;
    Daemon *daemon = ticker->data;
    uint64_t began = clock_now_ns(), ended = tick(daemon, began);
    profile_end_tick(&daemon->profile, sim_world(daemon->sim)->tick, pacer_deadline(&daemon->pacer), began,
                     &daemon->settings->log);
    fit_load_to_ticks(daemon);
    uint64_t skipped = pacer_note_tick(&daemon->pacer, began, ended);
    if (skipped)
        log_write(&daemon->settings->log, LOG_WARNING, "fell %.1f s behind, and gave that time up",
                  (double)skipped / TICKS_PER_SECOND);
    warn_of_late_updates(daemon);
    storage_after_tick(&daemon->storage);
    admin_after_tick(daemon->admin);
    tell_supervisors(daemon, ended);
    if (daemon->drain.stage == DRAIN_DONE) uv_stop(&daemon->loop);
    arm(daemon);
}

static void on_signal(uv_signal_t *handle, int number) {
    Daemon *daemon = handle->data;
    drain_begin(daemon, number == SIGINT ? "SIGINT" : number == SIGHUP ? "SIGHUP" : "SIGTERM");
    if (daemon->signalled) drain_hurry(&daemon->drain);
    daemon->signalled = true;
}

static bool start_world(Daemon *daemon, Error *err) {
    const Settings *settings = daemon->settings;
    daemon->jobs = job_pool_create((uint32_t)settings->threads);
    daemon->sim = storage_open_world(&daemon->storage, settings,
                                     (SimDef){.world_path = settings->world,
                                              .jobs = daemon->jobs,
                                              .seed = (uint64_t)settings->seed,
                                              .script_budget = (uint64_t)settings->script_budget,
                                              .script_memory_mib = (uint64_t)settings->script_memory},
                                     err);
    if (!daemon->sim) return false;
    array_each(const SourceMessage, message, &sim_source(daemon->sim)->messages)
        log_write(&settings->log, LOG_WARNING, "%s", message->text);
    daemon->source_maps.folder = sim_source(daemon->sim)->project.folder;
    meter_init(&daemon->meter);
    daemon->reloader = reloader_create(daemon->sim, &settings->log);
    daemon->store =
        store_open(&(StoreDef){settings->data, settings->data_is_default, settings->data_lease, &settings->log}, err);
    if (!daemon->store) return fail_in(err, "--data: cannot use ");
    if (settings->data_is_default && access(settings->data, F_OK) != 0 && access(".", W_OK) != 0)
        log_write(&settings->log, LOG_WARNING,
                  "the working folder is read-only, so no players' data or bans can be stored; give --data a place");
    MatchDef def = listener_match_def(settings);
    def.sim = daemon->sim;
    def.replication.jobs = daemon->jobs;
    def.store = daemon->store;
    daemon->gateway.match = daemon->match = match_create(&def);
    daemon->level_watch = level_watch_create(daemon->sim, settings->world, &settings->log,
                                             daemon->storage.has_level ? &daemon->match->input : NULL);
    return true;
}

static bool start_ticking(Daemon *daemon, Error *err) {
    daemon->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (daemon->timer < 0) return fail(err, "cannot make a timer: %s", strerror(errno));
    uv_poll_init(&daemon->loop, &daemon->ticker, daemon->timer);
    daemon->ticker.data = daemon;
    uv_poll_start(&daemon->ticker, UV_READABLE, on_timer);
    daemon->pacer = pacer_start(clock_now_ns());
    arm(daemon);
    return true;
}

/* Browsers do not open a wildcard address. */
static void log_link(const Settings *settings, NetAddress page) {
    char text[NET_ADDRESS_TEXT_BYTES];
    bool everywhere = net_address_is_wildcard(page);
    if (everywhere) page = net_address_from_ipv4(htonl(INADDR_LOOPBACK), page.port);
    log_write(&settings->log, LOG_INFO, "play at http%s://%s/%s", settings->web_key ? "s" : "",
              net_address_format(page, text), everywhere ? " here, and elsewhere by this machine's address" : "");
}

static bool start(Daemon *daemon, Error *err) {
    /* First, so that a signal during a long load still ends in a clean exit. */
    const int endings[] = {SIGTERM, SIGINT, SIGHUP};
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    /* Under nohup a hang-up stays ignored. */
    for (int i = 0; i < (hangup.sa_handler == SIG_IGN ? 2 : 3); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, endings[i]);
    }
    if (!start_world(daemon, err) || !admin_token_random(&daemon->costs_key, err)) return false;
    daemon->admission = listener_admission(daemon->settings);
    Transport *udp = listener_open(daemon->settings, daemon->admission, daemon->jobs, err);
    if (!udp) return false;
    gateway_add(&daemon->gateway, udp);
    NetAddress page = {0};
    WebCosts costs = {control_costs_for_page, daemon};
    Transport *web = daemon->settings->web
                         ? listener_open_web(daemon->settings, daemon->admission, daemon->sim, costs, &page, err)
                         : NULL;
    if (daemon->settings->web && !web) return false;
    if (web) gateway_add(&daemon->gateway, web);
    daemon->admin = admin_create(daemon, err);
    if (!daemon->admin || !script_http_start(&daemon->http, daemon->settings, err) ||
        !agones_create(&daemon->agones, &daemon->settings->log, err) || !storage_start(&daemon->storage, err) ||
        !start_ticking(daemon, err))
        return false;
    daemon->systemd = systemd_create(&daemon->settings->log);
    char game[NET_ADDRESS_TEXT_BYTES], admin[NET_ADDRESS_TEXT_BYTES];
    log_write(&daemon->settings->log, LOG_INFO, "serving %s on udp://%s, with its status at http://%s/status",
              daemon->settings->world, net_address_format(udp_local_address(udp), game),
              net_address_format(admin_address(daemon->admin), admin));
    if (web) log_link(daemon->settings, page);
    return true;
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

/* False if players' data was lost. */
static bool stop(Daemon *daemon) {
    uv_walk(&daemon->loop, close_handle, NULL);
    /* From here a further signal could only spoil the exit status. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    uv_loop_close(&daemon->loop);
    if (daemon->timer >= 0) close(daemon->timer);
    storage_stop(&daemon->storage);
    admin_destroy(daemon->admin);
    if (daemon->backup) backup_finish(daemon->backup, NULL);
    uint32_t unwritten = store_close(daemon->store, LAST_SAVE_SECONDS);
    if (unwritten)
        log_write(&daemon->settings->log, LOG_ERROR,
                  "%u writes of players' data, DataStores or bans are lost: the database did not take them in time",
                  unwritten);
    systemd_destroy(daemon->systemd);
    agones_destroy(daemon->agones);
    script_http_stop(&daemon->http);
    reloader_destroy(daemon->reloader);
    level_watch_destroy(daemon->level_watch);
    decomposer_stop(&daemon->decomposer);
    gateway_free(&daemon->gateway);
    admission_destroy(daemon->admission);
    match_destroy(daemon->match);
    meter_free(&daemon->meter);
    source_maps_free(&daemon->source_maps);
    sim_destroy(daemon->sim);
    job_pool_destroy(daemon->jobs);
    return !unwritten;
}

int daemon_run(const Settings *settings) {
    Daemon daemon = {settings, .timer = -1, .pause = {settings->pause_when_empty}, .detail = 1};
    int fault = uv_loop_init(&daemon.loop);
    if (fault) {
        fprintf(stderr, "tumbled: cannot start: %s\n", uv_strerror(fault));
        return EXIT_FAILURE;
    }
    Error err;
    bool started = start(&daemon, &err);
    if (started)
        uv_run(&daemon.loop, UV_RUN_DEFAULT);
    else
        settings_report_refusal(settings, &err);
    bool stored = stop(&daemon);
    return !started ? EXIT_REFUSED : !stored || daemon.storage.last_save_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
