#include "server/daemon/admin/metrics.h"

#include "base/clock.h"
#include "base/log_queue.h"
#include "base/utf8.h"

#include <inttypes.h>

enum { COST_SERIES = 10, COST_PATIENCE_SECONDS = 300 };

static void describe(FILE *body, const char *name, const char *type, const char *help) {
    fprintf(body, "# HELP tumble_%s %s\n# TYPE tumble_%s %s\n", name, help, name, type);
}

static void single(FILE *body, const char *name, const char *type, uint64_t value, const char *help) {
    describe(body, name, type, help);
    fprintf(body, "tumble_%s %" PRIu64 "\n", name, value);
}

static void write_tick_metrics(const Daemon *daemon, FILE *body) {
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
                (double)daemon->profile.total_ns[phase] * 1e-9);
    single(body, "late_ticks_total", "counter", pacer->late_ticks, "Ticks that began more than a period late.");
    single(body, "skipped_ticks_total", "counter", pacer->skipped_ticks, "Periods given up after stalls.");
    describe(body, "detail_ratio", "gauge",
             "Of the motion that budgets allow, the share sent. It is under 1 in overload.");
    fprintf(body, "tumble_detail_ratio %.3f\n", daemon->detail);
}

static void write_network_metrics(const Daemon *daemon, FILE *body) {
    const MatchCounts *counts = &daemon->match->counts;
    NetTraffic traffic = gateway_traffic(&daemon->gateway);
    ReplicatorTotals totals = replicator_totals(daemon->match->replicator);
    single(body, "players", "gauge", counts->present[ROLE_PLAYER], "Players now connected.");
    single(body, "spectators", "gauge", counts->present[ROLE_SPECTATOR], "Spectators now connected.");
    single(body, "joins_total", "counter", counts->admitted, "Clients admitted.");
    describe(body, "disconnects_total", "counter", "Clients that left, or were refused or dropped.");
    fprintf(body, "tumble_disconnects_total{reason=\"left\"} %" PRIu64 "\n", counts->left);
    for (uint32_t reason = 0; reason < CLOSE_REASON_COUNT; reason++)
        fprintf(body, "tumble_disconnects_total{reason=\"%s\"} %" PRIu64 "\n", close_reason_label(reason),
                counts->closed[reason]);
    single(body, "away_clients", "gauge", counts->away[ROLE_PLAYER] + counts->away[ROLE_SPECTATOR],
           "Silent clients whose places are being kept.");
    single(body, "resumes_total", "counter", counts->resumed, "Returns from silence, a new address or a new token.");
    describe(body, "dropped_datagrams_total", "counter", "Datagrams thrown away, and handshakes refused.");
    for (NetDrop drop = NET_KEPT + 1; drop < NET_DROP_COUNT; drop++)
        fprintf(body, "tumble_dropped_datagrams_total{reason=\"%s\"} %" PRIu64 "\n", net_drop_label(drop),
                traffic.drops[drop]);
    single(body, "sent_bytes_total", "counter", traffic.bytes_sent, "Payload sent to clients.");
    single(body, "received_bytes_total", "counter", traffic.bytes_received, "Payload received from clients.");
    single(body, "sent_datagrams_total", "counter", traffic.datagrams_sent, "Datagrams sent.");
    single(body, "received_datagrams_total", "counter", traffic.datagrams_received, "Datagrams received.");
    single(body, "tree_bytes_total", "counter", totals.tree_bytes, "Of the tree stream, without resends.");
    single(body, "deferred_writes_total", "counter", totals.deferred_writes,
           "Writes that waited for room in a client's budget.");
    single(body, "motion_bytes_total", "counter", totals.motion_bits / 8, "Of the poses in snapshots.");
    single(body, "motion_records_total", "counter", totals.motion_records, "Poses sent in snapshots.");
    single(body, "acknowledged_packets_total", "counter", totals.packets_acknowledged,
           "Snapshot packets that arrived.");
    single(body, "lost_packets_total", "counter", totals.packets_lost, "Snapshot packets taken for lost.");
}

static void write_script_metrics(const Daemon *daemon, FILE *body) {
    const ScriptLog *log = &daemon->script_log;
    single(body, "script_memory_bytes", "gauge", sim_report(daemon->sim)->scripts.bytes,
           "Held by scripts, garbage included.");
    single(body, "script_errors_total", "counter", log->errors, "Errors that scripts raised, and reloads refused.");
    single(body, "script_stops_total", "counter", log->stops, "Scripts stopped by a limit.");
    describe(body, "script_http_requests_total", "counter", "Scripts' requests, by how they ended.");
    fprintf(body,
            "tumble_script_http_requests_total{outcome=\"answered\"} %" PRIu64 "\n"
            "tumble_script_http_requests_total{outcome=\"failed\"} %" PRIu64 "\n"
            "tumble_script_http_requests_total{outcome=\"refused\"} %" PRIu64 "\n",
            daemon->http.answered, daemon->http.failed, daemon->http.refused);
    single(body, "sent_remote_events_total", "counter", daemon->match->counts.remotes_sent, "A broadcast counts once.");
    single(body, "received_remote_events_total", "counter", daemon->match->counts.remotes_received,
           "Given to scripts.");
    single(body, "dropped_remote_events_total", "counter", daemon->match->counts.remotes_dropped,
           "From clients: over the rate, or for no RemoteEvent that they may use.");
}

static void write_world_metrics(Daemon *daemon, FILE *body) {
    Census census = census_take(&daemon->census, sim_world(daemon->sim));
    single(body, "parts", "gauge", census.parts, "Parts in the workspace.");
    single(body, "awake_parts", "gauge", census.awake, "Unanchored parts that are not asleep.");
    single(body, "bodies", "gauge", census.bodies,
           "Rigid bodies: unanchored parts, counting those welded together once.");
    single(body, "awake_bodies", "gauge", census.awake_bodies, "Those that are not asleep.");
}

/* The names that begin with process_ are those of Prometheus's own libraries, which dashboards look for. */
static void write_process_metrics(const Daemon *daemon, FILE *body) {
    describe(body, "build_info", "gauge", "Always 1; the label has the release.");
    fputs("tumble_build_info{version=\"" TUMBLE_VERSION "\"} 1\n", body);
    single(body, "healthy", "gauge", pacer_is_healthy(&daemon->pacer, clock_now_ns()), "1 while /healthz says ok.");
    single(body, "draining", "gauge", daemon->match->draining, "1 once the server is shutting down.");
    single(body, "paused", "gauge", pause_holds(&daemon->pause), "1 while --pause-when-empty holds the world still.");
    single(body, "unauthorized_requests_total", "counter", daemon->unauthorized_requests,
           "Calls of guarded admin routes without the right token.");
    single(body, "evicted_admin_connections_total", "counter", daemon->evicted_connections,
           "Admin connections closed to make room for newer ones.");
    single(body, "dropped_log_lines_total", "counter", log_queue_dropped(), "Lines that standard error did not take.");
    struct timespec used = {0};
    size_t resident = 0;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    uv_resident_set_memory(&resident);
    fprintf(body,
            "# HELP process_cpu_seconds_total Of all threads.\n# TYPE process_cpu_seconds_total counter\n"
            "process_cpu_seconds_total %.3f\n"
            "# HELP process_resident_memory_bytes In RAM.\n# TYPE process_resident_memory_bytes gauge\n"
            "process_resident_memory_bytes %zu\n",
            (double)used.tv_sec + (double)used.tv_nsec * 1e-9, resident);
}

static void write_storage_metrics(const Storage *storage, FILE *body) {
    const Saver *saver = storage->saver;
    if (storage->recorder)
        single(body, "recording", "gauge", storage->recorder_state == RECORDER_WRITING,
               "1 while the recording reaches the disk.");
    if (!saver) return;
    single(body, "saves_total", "counter", saver->ended, "Saves tried.");
    single(body, "save_failures_total", "counter", saver->failures, "Those that failed.");
    single(body, "last_save_timestamp_seconds", "gauge", saver->saved_at,
           "When the last good save of this run ended; 0 before it.");
}

static void write_data_metrics(Store *store, FILE *body) {
    StoreStatus status = store_status(store);
    single(body, "data_reachable", "gauge", status.reachable, "1 while the database takes writes.");
    single(body, "data_pending_requests", "gauge", status.pending,
           "Saves and other requests that wait for the database.");
    single(body, "data_saves_total", "counter", status.saves, "Of one player's data each.");
    single(body, "data_failures_total", "counter", status.failures, "Transactions that failed, and were tried again.");
}

static void write_label(FILE *body, const char *text) {
    for (; *text; text++) {
        if (strchr("\\\"\n", *text)) fputc('\\', body);
        fputc(*text == '\n' ? 'n' : *text, body);
    }
}

/* Mending and mapping can make two names one, and a series must not be given twice. */
static void write_costliest(Daemon *daemon, const Costs *costs, CostKind kind, const char *name, const char *label,
                            FILE *body) {
    const TallyRow *rows[COST_SERIES];
    Tally shown = {0};
    for (uint32_t i = 0, count = tally_greatest(&costs->tallies[kind], rows, COST_SERIES); i < count; i++) {
        char text[TALLY_NAME_BYTES];
        snprintf(text, sizeof text, "%s",
                 kind == COST_HANDLERS ? source_maps_apply(&daemon->source_maps, rows[i]->name) : rows[i]->name);
        utf8_repair(text);
        tally_add_named(&shown, text, rows[i]->amount, 1);
    }
    array_each(const TallyRow, row, &shown.rows) {
        fprintf(body, "tumble_%s{%s=\"", name, label);
        write_label(body, row->name);
        fprintf(body, "\"} %.6g\n", costs_rate(costs, kind, row));
    }
    tally_free(&shown);
}

static void write_cost_metrics(Daemon *daemon, bool has_token, FILE *body) {
    static const struct {
        CostKind kind;
        bool is_private;
        const char *name, *label;
    } families[] = {
        {COST_SCRIPTS, true, "script_load_ratio", "script"},
        {COST_HANDLERS, true, "handler_load_ratio", "handler"},
        {COST_ISLANDS, true, "island_load_ratio", "island"},
        {COST_CLASSES, false, "class_bytes_per_second", "class"},
        {COST_PROPERTIES, false, "property_bytes_per_second", "property"},
        {COST_ATTRIBUTES, true, "attribute_bytes_per_second", "attribute"},
        {COST_REMOTES, true, "remote_bytes_per_second", "remote"},
    };
    const Costs *costs = meter_look(&daemon->meter.metrics, COST_PATIENCE_SECONDS);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (families[i].is_private && !has_token) continue;
        describe(body, families[i].name, "gauge",
                 cost_is_time(families[i].kind) ? "The share of a core that each of the costliest ten takes."
                                                : "What each of the costliest ten sends to all clients together.");
        write_costliest(daemon, costs, families[i].kind, families[i].name, families[i].label, body);
    }
}

void metrics_write(Daemon *daemon, bool has_token, FILE *body) {
    write_process_metrics(daemon, body);
    write_tick_metrics(daemon, body);
    write_world_metrics(daemon, body);
    write_network_metrics(daemon, body);
    write_script_metrics(daemon, body);
    write_cost_metrics(daemon, has_token, body);
    write_storage_metrics(&daemon->storage, body);
    write_data_metrics(daemon->store, body);
}
