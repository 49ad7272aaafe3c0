#include "server/daemon/admin/routes.h"

#include "base/clock.h"
#include "server/daemon/admin/control.h"
#include "server/daemon/admin/metrics.h"

#include <inttypes.h>
#include <microhttpd.h>

static unsigned write_health(Daemon *daemon, Call *call) {
    bool ticking = pacer_is_healthy(&daemon->pacer, clock_now_ns());
    fputs(ticking ? "ok\n" : "stalled\n", call->text);
    return ticking ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
}

static unsigned write_readiness(Daemon *daemon, Call *call) {
    fputs(daemon->match->draining ? "draining\n" : "ok\n", call->text);
    return daemon->match->draining ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK;
}

static unsigned write_status(Daemon *daemon, Call *call) {
    Census census = census_take(&daemon->census, sim_world(daemon->sim));
    TickTimes times = pacer_recent_times(&daemon->pacer);
    const uint32_t *counts = daemon->match->counts.present;
    fprintf(call->text,
            "{\"tick\": %" PRIu64 ", \"players\": %u, \"spectators\": %u, \"parts\": %u, \"awake\": %u, "
            "\"lateTicks\": %" PRIu64 ", \"tickMs\": {\"p50\": %.3f, \"p99\": %.3f, \"max\": %.3f}, "
            "\"version\": \"" TUMBLE_VERSION "\"}\n",
            sim_world(daemon->sim)->tick, counts[ROLE_PLAYER], counts[ROLE_SPECTATOR], census.parts, census.awake,
            daemon->pacer.late_ticks, times.p50, times.p99, times.max);
    return MHD_HTTP_OK;
}

static unsigned write_metrics(Daemon *daemon, Call *call) {
    metrics_write(daemon, call->has_token, call->text);
    return MHD_HTTP_OK;
}

const Route routes[] = {
    {"GET", "/healthz", "text/plain", write_health},
    {"GET", "/readyz", "text/plain", write_readiness},
    {"GET", "/status", "application/json", write_status},
    {"GET", "/metrics", "text/plain; version=0.0.4", write_metrics},
    {"GET", "/players", NULL, control_list},
    {"GET", "/tree", NULL, control_tree},
    {"GET", "/top", NULL, control_top, control_await_top},
    {"GET", "/trace", NULL, control_trace, control_await_trace},
    {"POST", "/kick", NULL, control_kick},
    {"POST", "/lua", NULL, control_evaluate, control_await_result},
    {"POST", "/reload", NULL, control_reload, control_await_reload},
    {"POST", "/save", NULL, control_save, control_await_save},
    {"POST", "/drain", NULL, control_drain},
    {"GET", "/data", NULL, control_read_data, control_await_data},
    {"GET", "/data/export", NULL, control_export_data, control_await_data},
    {"POST", "/data/set", NULL, control_write_data, control_await_write, .takes_large_body = true},
    {"POST", "/data/erase", NULL, control_erase_data, control_await_erasure},
    {"POST", "/data/backup", NULL, control_back_up, control_await_backup},
    {"GET", "/bans", NULL, control_list_bans, control_await_data},
    {"POST", "/ban", NULL, control_ban, control_await_data},
    {"POST", "/unban", NULL, control_unban, control_await_data},
    {NULL},
};
