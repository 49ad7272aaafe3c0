#include "server/daemon/costs/trace.h"

#include "base/json/writer.h"
#include "base/utf8.h"

#include <inttypes.h>

typedef struct Trace {
    FILE *to;
    uint64_t origin_ns;
} Trace;

void trace_begin(FILE *to) {
    fputs("{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n"
          "{\"ph\": \"M\", \"pid\": 1, \"name\": \"process_name\", \"args\": {\"name\": \"tumbled\"}},\n"
          "{\"ph\": \"M\", \"pid\": 1, \"tid\": 1, \"name\": \"thread_name\", \"args\": {\"name\": \"ticks\"}}",
          to);
}

void trace_end(FILE *to, uint32_t ticks) { fprintf(to, "\n], \"otherData\": {\"ticks\": %u}}\n", ticks); }

static void write_name(FILE *to, const char *name) {
    char valid[2 * TALLY_NAME_BYTES];
    snprintf(valid, sizeof valid, "%s", name);
    utf8_repair(valid);
    json_write_string(to, valid);
}

/* The caller ends the object. The format's times are microseconds. */
static void open_event(const Trace *trace, char kind, const char *name, uint64_t began) {
    fprintf(trace->to, ",\n{\"ph\": \"%c\", \"pid\": 1, \"tid\": 1, \"ts\": %.3f, \"name\": ", kind,
            (double)(began - trace->origin_ns) * 1e-3);
    write_name(trace->to, name);
}

static void open_span(const Trace *trace, const char *name, uint64_t began, uint64_t ns) {
    open_event(trace, 'X', name, began);
    fprintf(trace->to, ", \"dur\": %.3f", (double)ns * 1e-3);
}

static void add_span(const Trace *trace, const char *name, uint64_t began, uint64_t ns) {
    open_span(trace, name, began, ns);
    fputc('}', trace->to);
}

/* Its phases alternate, so they are given as sums. */
static void add_step(const Trace *trace, uint64_t began, uint64_t ns, const Sim *sim, const Tally *islands) {
    static const char *const names[PHYS_PHASE_COUNT] = {[PHYS_PAIRS] = "pairs",
                                                        [PHYS_CONTACTS] = "contacts",
                                                        [PHYS_ISLANDS] = "islands",
                                                        [PHYS_SOLVING] = "solving",
                                                        [PHYS_EVENTS] = "events"};
    open_span(trace, "physics", began, ns);
    for (PhysPhase phase = 0; phase < PHYS_PHASE_COUNT; phase++)
        fprintf(trace->to, "%s\"%s ms\": %.3f", phase ? ", " : ", \"args\": {", names[phase],
                (double)phys_world_phase_ns(sim_world(sim)->physics, phase) * 1e-6);
    if (islands->rows.count) {
        fputs(", \"costliest island\": ", trace->to);
        write_name(trace->to, islands->rows.items->name);
    }
    fputs("}}", trace->to);
}

static void add_stages(const Trace *trace, const Meter *meter, const TickProfile *profile, const Sim *sim) {
    static const char *const names[SIM_STAGES] = {"scripts", "blasts", NULL, "touches", "characters", "scripts"};
    const uint64_t *began = sim_report(sim)->stage_began, *ns = profile->phase_ns;
    add_span(trace, "receive", profile->began, ns[PHASE_RECEIVE]);
    for (SimStage stage = 0; stage < SIM_STAGES; stage++) {
        if (stage == STAGE_STEP)
            add_step(trace, began[stage], began[stage + 1] - began[stage], sim, &meter->tick.tallies[COST_ISLANDS]);
        else
            add_span(trace, names[stage], began[stage], began[stage + 1] - began[stage]);
    }
    uint64_t sending_began = profile->began + profile->work_ns - ns[PHASE_SEND];
    add_span(trace, "encode", sending_began - ns[PHASE_ENCODE], ns[PHASE_ENCODE]);
    add_span(trace, "send", sending_began, ns[PHASE_SEND]);
}

static void add_handlers(const Trace *trace, const ScriptCosts *costs, SourceMaps *maps) {
    char **names = memory_new(costs->handlers->rows.count + 1, sizeof *names);
    array_each(const ScriptSpan, span, &costs->spans) {
        char **name = &names[span->handler];
        if (!*name) *name = memory_copy_text(source_maps_apply(maps, costs->handlers->rows.items[span->handler].name));
        add_span(trace, *name, span->began, span->ns);
    }
    for (uint32_t i = 0; i < costs->handlers->rows.count; i++) free(names[i]);
    free(names);
}

void trace_add_tick(FILE *to, uint64_t origin_ns, const Meter *meter, const TickProfile *profile, const Sim *sim,
                    SourceMaps *maps) {
    const Trace trace = {to, origin_ns};
    open_span(&trace, "tick", profile->began, profile->work_ns);
    fprintf(to, ", \"args\": {\"tick\": %" PRIu64 "}}", profile->tick);
    add_stages(&trace, meter, profile, sim);
    add_handlers(&trace, &meter->scripts, maps);
    uint64_t bits = 0;
    array_each(const TallyRow, row, &meter->tick.tallies[COST_CLASSES].rows) bits += row->amount;
    open_event(&trace, 'C', "sent", profile->began);
    fprintf(to, ", \"args\": {\"bytes\": %" PRIu64 "}}", bits / 8);
}
