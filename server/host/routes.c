#include "server/host/routes.h"

#include "base/clock.h"
#include "world/assembly.h"

#include <inttypes.h>

enum { CENSUS_TICKS = TICKS_PER_SECOND / 4, STALLED_SECONDS = 5 };

static Census take_census(Daemon *daemon) {
    const World *world = sim_world(daemon->sim);
    if (world->tick < daemon->census.stale_tick) return daemon->census;
    Census census = {world->tick + CENSUS_TICKS};
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        census.parts += part != NULL;
        census.awake += part && !part->anchored && !world_part_sleeping(world, part);
    }
    return daemon->census = census;
}

static bool write_health(Daemon *daemon, FILE *body) {
    bool ticking = clock_now_ns() - daemon->pacer.last_end < STALLED_SECONDS * UINT64_C(1000000000);
    fputs(ticking ? "ok\n" : "stalled\n", body);
    return ticking;
}

static bool write_readiness(Daemon *daemon, FILE *body) {
    fputs(daemon->sessions->draining ? "draining\n" : "ok\n", body);
    return !daemon->sessions->draining;
}

static bool write_status(Daemon *daemon, FILE *body) {
    Census census = take_census(daemon);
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

static void describe(FILE *body, const char *name, const char *type, const char *help) {
    fprintf(body, "# HELP tumble_%s %s\n# TYPE tumble_%s %s\n", name, help, name, type);
}

static void single(FILE *body, const char *name, const char *type, uint64_t value, const char *help) {
    describe(body, name, type, help);
    fprintf(body, "tumble_%s %" PRIu64 "\n", name, value);
}

static void write_tick_metrics(const Daemon *daemon, FILE *body) {
    static const char *const phase_names[PHASE_COUNT] = {"receive", "simulate", "encode", "send"};
    const Pacer *pacer = &daemon->pacer;
    TickTimes times = pacer_recent_times(pacer);
    describe(body, "tick_seconds", "summary", "All the work of one tick; quantiles are of the last 600.");
    fprintf(body,
            "tumble_tick_seconds{quantile=\"0.5\"} %.6f\ntumble_tick_seconds{quantile=\"0.99\"} %.6f\n"
            "tumble_tick_seconds_sum %.6f\ntumble_tick_seconds_count %" PRIu64 "\n",
            times.p50 * 1e-3, times.p99 * 1e-3, (double)pacer->busy * 1e-9, pacer->ticks);
    describe(body, "phase_seconds_total", "counter", "Time spent in each phase of the tick.");
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        fprintf(body, "tumble_phase_seconds_total{phase=\"%s\"} %.6f\n", phase_names[phase],
                (double)daemon->phase_ns[phase] * 1e-9);
    single(body, "late_ticks_total", "counter", pacer->late_ticks, "Ticks that began more than a period late.");
    single(body, "skipped_ticks_total", "counter", pacer->skipped_ticks, "Periods given up after stalls.");
}

static void write_network_metrics(const Daemon *daemon, FILE *body) {
    const Sessions *sessions = daemon->sessions;
    NetTraffic traffic = net_traffic(sessions->host);
    ReplicatorTotals totals = replicator_totals(daemon->replicator);
    single(body, "players", "gauge", sessions->counts[ROLE_PLAYER], "Players now connected.");
    single(body, "spectators", "gauge", sessions->counts[ROLE_SPECTATOR], "Spectators now connected.");
    single(body, "joins_total", "counter", sessions->admitted, "Clients admitted.");
    describe(body, "disconnects_total", "counter", "Clients that left, or were refused or dropped.");
    for (uint32_t reason = 0; reason < CLOSE_REASON_COUNT; reason++)
        fprintf(body, "tumble_disconnects_total{reason=\"%s\"} %" PRIu64 "\n", close_reason_label(reason),
                sessions->closed[reason]);
    single(body, "sent_bytes_total", "counter", traffic.bytes_sent, "UDP payload sent.");
    single(body, "received_bytes_total", "counter", traffic.bytes_received, "UDP payload received.");
    single(body, "sent_datagrams_total", "counter", traffic.datagrams_sent, "Datagrams sent.");
    single(body, "received_datagrams_total", "counter", traffic.datagrams_received, "Datagrams received.");
    single(body, "tree_bytes_total", "counter", totals.tree_bytes, "Of the tree stream, without resends.");
    single(body, "motion_bytes_total", "counter", totals.motion_bits / 8, "Of the poses in snapshots.");
    single(body, "motion_records_total", "counter", totals.motion_records, "Poses sent in snapshots.");
    single(body, "acknowledged_packets_total", "counter", totals.packets_acknowledged,
           "Snapshot packets that arrived.");
    single(body, "lost_packets_total", "counter", totals.packets_lost, "Snapshot packets taken for lost.");
}

static void write_script_metrics(const Daemon *daemon, FILE *body) {
    const ScriptLink *link = &daemon->script_link;
    single(body, "script_memory_bytes", "gauge", sim_report(daemon->sim)->scripts.bytes,
           "Held by scripts, garbage included.");
    single(body, "script_errors_total", "counter", link->errors, "Errors that scripts raised, and reloads refused.");
    single(body, "script_stops_total", "counter", link->stops, "Scripts stopped by the budget or the memory cap.");
    single(body, "sent_remote_events_total", "counter", link->remotes_sent, "A broadcast counts once.");
    single(body, "received_remote_events_total", "counter", daemon->sessions->remotes_received, "Given to scripts.");
    single(body, "dropped_remote_events_total", "counter", daemon->sessions->remotes_dropped,
           "From clients: over the rate, or for no RemoteEvent that they may use.");
}

static bool write_metrics(Daemon *daemon, FILE *body) {
    Census census = take_census(daemon);
    write_tick_metrics(daemon, body);
    single(body, "parts", "gauge", census.parts, "Parts in the workspace.");
    single(body, "awake_parts", "gauge", census.awake, "Unanchored parts that are not asleep.");
    write_network_metrics(daemon, body);
    write_script_metrics(daemon, body);
    return true;
}

const Route routes[] = {
    {"/healthz", "text/plain", write_health},
    {"/readyz", "text/plain", write_readiness},
    {"/status", "application/json", write_status},
    {"/metrics", "text/plain; version=0.0.4", write_metrics},
    {NULL},
};
