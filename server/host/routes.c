#include "server/host/routes.h"

#include "base/clock.h"
#include "server/host/metrics.h"

#include <inttypes.h>

static bool write_health(Daemon *daemon, FILE *body) {
    bool ticking = pacer_is_healthy(&daemon->pacer, clock_now_ns());
    fputs(ticking ? "ok\n" : "stalled\n", body);
    return ticking;
}

static bool write_readiness(Daemon *daemon, FILE *body) {
    fputs(daemon->sessions->draining ? "draining\n" : "ok\n", body);
    return !daemon->sessions->draining;
}

static bool write_status(Daemon *daemon, FILE *body) {
    Census census = census_take(&daemon->census, sim_world(daemon->sim));
    TickTimes times = pacer_recent_times(&daemon->pacer);
    const uint32_t *counts = daemon->sessions->counts;
    fprintf(body,
            "{\"tick\": %" PRIu64 ", \"players\": %u, \"spectators\": %u, \"parts\": %u, \"awake\": %u, "
            "\"lateTicks\": %" PRIu64 ", \"tickMs\": {\"p50\": %.3f, \"p99\": %.3f, \"max\": %.3f}, "
            "\"version\": \"" TUMBLE_VERSION "\"}\n",
            sim_world(daemon->sim)->tick, counts[ROLE_PLAYER], counts[ROLE_SPECTATOR], census.parts, census.awake,
            daemon->pacer.late_ticks, times.p50, times.p99, times.max);
    return true;
}

const Route routes[] = {
    {"/healthz", "text/plain", write_health},
    {"/readyz", "text/plain", write_readiness},
    {"/status", "application/json", write_status},
    {"/metrics", "text/plain; version=0.0.4", metrics_write},
    {NULL},
};
