#include "server/daemon/drain.h"

#include "base/clock.h"
#include "server/daemon/daemon.h"

/* What the later stages keep of --drain, however long the earlier ones take: these seconds, or a share if less. */
#define KEPT_FOR_LEAVING_SECONDS 2.5
#define KEPT_FOR_OVER_SECONDS 0.5
/* Even after a save that took all the time that was left. */
#define LEAST_FOR_AGONES_SECONDS 0.1

static uint64_t in_ns(double seconds) { return (uint64_t)(seconds * 1e9); }

void drain_begin(Daemon *daemon, const char *cause) {
    if (daemon->drain.stage != DRAIN_NOT_BEGUN) return;
    double seconds = daemon->settings->drain;
    uint64_t end = clock_now_ns() + in_ns(seconds);
    daemon->drain = (Drain){DRAIN_CLOSING, end - in_ns(fmin(KEPT_FOR_LEAVING_SECONDS, seconds / 2)),
                            end - in_ns(fmin(KEPT_FOR_OVER_SECONDS, seconds / 4)), end};
    log_write(&daemon->settings->log, LOG_INFO, "%s: shutting down within %g s", cause, seconds);
    daemon->match->draining = true;
    sim_input_closing(&daemon->match->input, cause);
    systemd_say_stopping(daemon->systemd, seconds);
}

void drain_hurry(Drain *drain) { *drain = (Drain){drain->stage}; }

static bool end_closing(Daemon *daemon, uint64_t now) {
    bool closed = sim_report(daemon->sim)->scripts.closed;
    if (!closed && now < daemon->drain.closing_ends) return false;
    if (!closed)
        log_write(&daemon->settings->log, LOG_WARNING, "a handler of game.closing is still waiting, but time is up");
    match_close_all(daemon->match);
    return true;
}

static bool end_leaving(Daemon *daemon, uint64_t now) {
    uint32_t requests = script_http_pending(&daemon->http);
    bool quiet = !requests && !gateway_peer_count(&daemon->gateway) && !daemon->match->input.events.count &&
                 gate_is_idle(&daemon->match->gate);
    if (!quiet && now < daemon->drain.leaving_ends) return false;
    if (requests)
        log_write(&daemon->settings->log, LOG_WARNING, "%u of scripts' HTTP requests are unanswered, but time is up",
                  requests);
    storage_finish(&daemon->storage);
    uint64_t soonest = clock_now_ns() + in_ns(LEAST_FOR_AGONES_SECONDS);
    if (daemon->drain.over_ends < soonest) daemon->drain.over_ends = soonest;
    return true;
}

void drain_advance(Daemon *daemon) {
    Drain *drain = &daemon->drain;
    uint64_t now = clock_now_ns();
    switch (drain->stage) {
    case DRAIN_CLOSING: drain->stage += end_closing(daemon, now); break;
    case DRAIN_LEAVING: drain->stage += end_leaving(daemon, now); break;
    case DRAIN_OVER: drain->stage += agones_knows_of_end(daemon->agones) || now >= drain->over_ends; break;
    default: break;
    }
}
