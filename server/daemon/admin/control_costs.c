/* The routes that tell where time and bytes go. */
#include "server/daemon/admin/control.h"
#include "server/daemon/costs/trace.h"

#include <microhttpd.h>

enum { DEFAULT_SECONDS = 3, MAX_SECONDS = 60, DEFAULT_ROWS = 8, MAX_TRACE_BYTES = 32 << 20 };
enum { PAGE_ROWS = 5, PAGE_PATIENCE_SECONDS = 5 };

static bool read_number(Call *call, const char *name, double least, double most, double *number) {
    const Json *given = json_member(call->arguments, name);
    if (!given || (json_as_number(given, number) && *number >= least && *number <= most)) return true;
    call_fail(call, MHD_HTTP_BAD_REQUEST, "\"%s\" is a number from %g to %g", name, least, most);
    return false;
}

/* The ticket is the number of ticks to measure. */
static unsigned begin_measuring(Daemon *daemon, Call *call) {
    double seconds = DEFAULT_SECONDS;
    if (!read_number(call, "seconds", 0.01, MAX_SECONDS, &seconds)) return MHD_HTTP_BAD_REQUEST;
    call->ticket = (uint64_t)ceil(seconds * TICKS_PER_SECOND);
    daemon->meter.is_wanted = true;
    return CALL_GOES_ON;
}

/* False once it has all its ticks. */
static bool measure_more(Daemon *daemon, const Call *call) {
    daemon->meter.is_wanted |= call->step < call->ticket;
    return call->step < call->ticket;
}

unsigned control_top(Daemon *daemon, Call *call) {
    return read_number(call, "rows", 1, COSTS_MAX_SHOWN, &(double){0}) ? begin_measuring(daemon, call)
                                                                       : MHD_HTTP_BAD_REQUEST;
}

unsigned control_await_top(Daemon *daemon, Call *call) {
    costs_merge(&call->costs, &daemon->meter.tick);
    call->step = call->costs.ticks;
    if (measure_more(daemon, call)) return CALL_GOES_ON;
    double rows = DEFAULT_ROWS;
    read_number(call, "rows", 1, COSTS_MAX_SHOWN, &rows);
    costs_describe(&call->costs, (uint32_t)rows, &daemon->source_maps, call->answer);
    if (daemon->settings->web) json_add(call->answer, "pageKey", json_new_text(daemon->costs_key.text));
    return MHD_HTTP_OK;
}

unsigned control_trace(Daemon *daemon, Call *call) {
    if (!call_open_text(call)) return MHD_HTTP_SERVICE_UNAVAILABLE;
    trace_begin(call->text);
    return begin_measuring(daemon, call);
}

unsigned control_await_trace(Daemon *daemon, Call *call) {
    if (daemon->meter.tick.ticks)
        trace_add_tick(call->text, call->began, &daemon->meter, &daemon->profile.previous, daemon->sim,
                       &daemon->source_maps);
    call->step += daemon->meter.tick.ticks;
    if (ftell(call->text) < MAX_TRACE_BYTES && measure_more(daemon, call)) return CALL_GOES_ON;
    trace_end(call->text, (uint32_t)call->step);
    return MHD_HTTP_OK;
}

Json *control_costs_for_page(void *context, const char *authorization) {
    Daemon *daemon = context;
    if (!admin_token_matches(&daemon->costs_key, authorization)) return NULL;
    Json *answer = json_new(JSON_OBJECT);
    costs_describe(meter_look(&daemon->meter.page, PAGE_PATIENCE_SECONDS), PAGE_ROWS, &daemon->source_maps, answer);
    return answer;
}
