#include "server/host/daemon.h"

#include "base/clock.h"
#include "base/flags.h"
#include "base/job_pool.h"
#include "server/host/admin.h"
#include "server/host/arrivals.h"
#include "server/host/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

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
    sessions_receive(daemon->sessions);
    if (daemon->settings->reload && daemon->drain.stage == DRAIN_NOT_BEGUN)
        reloader_poll(daemon->reloader, &daemon->sessions->input);
    script_http_receive(&daemon->http, &daemon->sessions->input);
    now = end_phase(daemon, PHASE_RECEIVE, now);
    keeper_tick(&daemon->keeper, &daemon->sessions->input);
    sim_input_clear(&daemon->sessions->input);
    now = end_phase(daemon, PHASE_PHYSICS, now);
    profile_split_simulation(&daemon->profile, sim_report(daemon->sim));
    script_link_pass_on(&daemon->script_link, daemon->sim, daemon->sessions);
    arrivals_tell_viewers(daemon->sim, daemon->sessions);
    replicator_publish(daemon->replicator);
    now = end_phase(daemon, PHASE_ENCODE, now);
    script_link_kick(daemon->sim, daemon->sessions);
    script_http_send(&daemon->http, &sim_report(daemon->sim)->scripts, &daemon->sessions->input);
    if (sim_report(daemon->sim)->scripts.shutdown) drain_begin(daemon, "game:shutdown()");
    drain_advance(daemon);
    sessions_flush(daemon->sessions);
    return end_phase(daemon, PHASE_SEND, now);
}

static void tell_supervisors(Daemon *daemon, uint64_t now) {
    AgonesState state = {.healthy = pacer_is_healthy(&daemon->pacer, now),
                         .draining = daemon->sessions->draining,
                         .over = daemon->drain.stage >= DRAIN_OVER,
                         .players = daemon->sessions->counts[ROLE_PLAYER] + daemon->sessions->away[ROLE_PLAYER],
                         .max_players = (uint32_t)daemon->settings->max_players};
    agones_update(daemon->agones, state);
    systemd_update(daemon->systemd, state.healthy, state.players);
}

static void on_timer(uv_poll_t *ticker, int status, int events) {
    (void)status, (void)events;
    Daemon *daemon = ticker->data;
    uint64_t began = clock_now_ns(), ended = tick(daemon, began);
    profile_end_tick(&daemon->profile, sim_world(daemon->sim)->tick, pacer_deadline(&daemon->pacer), began,
                     &daemon->settings->log);
    uint64_t skipped = pacer_note_tick(&daemon->pacer, began, ended);
    if (skipped)
        log_write(&daemon->settings->log, LOG_WARNING, "fell %.1f s behind, and gave that time up",
                  (double)skipped / TICKS_PER_SECOND);
    keeper_after_tick(&daemon->keeper);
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
    daemon->sim = keeper_open_world(&daemon->keeper, settings,
                                    (SimDef){.world_path = settings->world,
                                             .jobs = daemon->jobs,
                                             .seed = (uint64_t)settings->seed,
                                             .script_budget = (uint64_t)settings->script_budget,
                                             .script_memory_mib = (uint64_t)settings->script_memory},
                                    err);
    if (!daemon->sim) return false;
    array_each(const SourceMessage, message, &sim_source(daemon->sim)->messages)
        log_write(&settings->log, LOG_WARNING, "%s", message->text);
    daemon->reloader = reloader_create(sim_world(daemon->sim), &settings->log);
    ReplicatorDef def = {(uint32_t)(TICKS_PER_SECOND / settings->snapshot_rate),
                         listener_net_rate(settings, settings->budget), listener_net_rate(settings, settings->burst),
                         (uint32_t)settings->max_backlog};
    daemon->replicator = replicator_create(sim_world(daemon->sim), &def);
    sim_observe(daemon->sim, replicator_observer(daemon->replicator));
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
    if (!start_world(daemon, err)) return false;
    daemon->sessions = sessions_create(daemon->settings, daemon->replicator, sim_world(daemon->sim), err);
    if (daemon->sessions) daemon->sessions->players = sim_players(daemon->sim);
    daemon->admin = daemon->sessions ? admin_create(daemon, err) : NULL;
    if (!daemon->admin || !script_http_start(&daemon->http, daemon->settings, err) ||
        !agones_create(&daemon->agones, &daemon->settings->log, err) || !keeper_start(&daemon->keeper, err) ||
        !start_ticking(daemon, err))
        return false;
    daemon->systemd = systemd_create(&daemon->settings->log);
    char game[NET_ADDRESS_TEXT_BYTES], admin[NET_ADDRESS_TEXT_BYTES];
    log_write(&daemon->settings->log, LOG_INFO, "serving %s on udp://%s, with its status at http://%s/status",
              daemon->settings->world, net_address_format(net_local_address(daemon->sessions->host), game),
              net_address_format(admin_address(daemon->admin), admin));
    return true;
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

static void stop(Daemon *daemon) {
    uv_walk(&daemon->loop, close_handle, NULL);
    /* From here a further signal could only spoil the exit status. */
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    uv_run(&daemon->loop, UV_RUN_DEFAULT);
    uv_loop_close(&daemon->loop);
    if (daemon->timer >= 0) close(daemon->timer);
    keeper_stop(&daemon->keeper);
    admin_destroy(daemon->admin);
    systemd_destroy(daemon->systemd);
    agones_destroy(daemon->agones);
    script_http_stop(&daemon->http);
    reloader_destroy(daemon->reloader);
    sessions_destroy(daemon->sessions);
    if (daemon->sim) sim_unobserve(daemon->sim, daemon->replicator);
    replicator_destroy(daemon->replicator);
    sim_destroy(daemon->sim);
    job_pool_destroy(daemon->jobs);
}

int daemon_run(const Settings *settings) {
    Daemon daemon = {settings, .timer = -1};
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
    stop(&daemon);
    return started ? EXIT_SUCCESS : EXIT_REFUSED;
}
