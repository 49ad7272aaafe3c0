#include "server/daemon/profile.h"

#include <inttypes.h>

#define SECOND UINT64_C(1000000000)
#define PERIOD (SECOND / TICKS_PER_SECOND)

const char *const phase_names[PHASE_COUNT] = {"receive", "scripts", "physics", "characters", "encode", "send"};

void profile_split_simulation(Profile *profile, const SimReport *report) {
    TickProfile *tick = &profile->current;
    tick->phase_ns[PHASE_SCRIPTS] = report->script_ns;
    tick->phase_ns[PHASE_CHARACTERS] = report->character_ns;
    tick->phase_ns[PHASE_PHYSICS] -= report->script_ns + report->character_ns;
    tick->script_ns = report->scripts.slowest_ns;
    snprintf(tick->script, sizeof tick->script, "%s", report->scripts.slowest);
}

static double in_ms(uint64_t ns) { return round((double)ns * 1e-4) / 100; }

static void log_late_tick(const Profile *profile, const Log *log) {
    const TickProfile *cause = &profile->late.cause;
    int slowest = 0;
    for (int phase = 1; phase < PHASE_COUNT; phase++)
        if (cause->phase_ns[phase] > cause->phase_ns[slowest]) slowest = phase;
    double late_ms = in_ms(profile->late.by_ns), phase_ms = in_ms(cause->phase_ns[slowest]);
    double between_ms = in_ms(profile->late.gap_ns - cause->work_ns);
    char script[sizeof cause->script + 64] = "no script ran", between[96] = "";
    if (cause->script[0])
        snprintf(script, sizeof script, "slowest script %s (%.1f ms)", cause->script, in_ms(cause->script_ns));
    if (between_ms > in_ms(cause->work_ns))
        snprintf(between, sizeof between, "; %.1f ms then passed outside any tick", between_ms);
    const LogField fields[] = {
        {"tick", .number = (double)cause->tick + 1},
        {"lateMs", .number = late_ms},
        {"tickMs", .number = in_ms(cause->work_ns)},
        {"betweenMs", .number = between_ms},
        {"phase", phase_names[slowest]},
        {"phaseMs", .number = phase_ms},
        {"slowestScript", cause->script},
        {"scriptMs", .number = in_ms(cause->script_ns)},
        {NULL},
    };
    log_write_fields(log, LOG_WARNING, fields,
                     "late tick %" PRIu64 ", by %.1f ms: the one before took %.1f ms, slowest phase %s (%.1f ms), %s%s",
                     cause->tick + 1, late_ms, in_ms(cause->work_ns), phase_names[slowest], phase_ms, script, between);
}

void profile_end_tick(Profile *profile, uint64_t tick, uint64_t deadline, uint64_t began, const Log *log) {
    TickProfile *current = &profile->current;
    current->tick = tick;
    current->began = began;
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        current->work_ns += current->phase_ns[phase];
        profile->total_ns[phase] += current->phase_ns[phase];
    }
    /* Ticks that are catching up are late too, but through no fault of those just before them. After a long stall the
     * deadline has been moved, so only the gap shows it. */
    uint64_t gap = profile->previous.tick ? began - profile->previous.began : 0;
    uint64_t late_by = began > deadline ? began - deadline : 0;
    if (gap > PERIOD + late_by) late_by = gap - PERIOD;
    if (late_by > PERIOD && gap > PERIOD && gap > profile->late.gap_ns) {
        profile->late.cause = profile->previous;
        profile->late.by_ns = late_by;
        profile->late.gap_ns = gap;
    }
    if (profile->late.gap_ns && began >= profile->quiet_until) {
        log_late_tick(profile, log);
        profile->late.gap_ns = 0;
        profile->quiet_until = began + SECOND;
    }
    profile->previous = *current;
    *current = (TickProfile){0};
}
