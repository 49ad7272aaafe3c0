/* tumble replay */
#include "base/flags.h"
#include "base/job_pool.h"
#include "server/footage/convert.h"
#include "tools/tumble/commands.h"
#include "tools/tumble/replay_server.h"
#include "tools/tumble/sim_output.h"

#include <inttypes.h>
#include <string.h>

static void print_match(Playback *playback, SimOutput *output, uint64_t ticks) {
    const Sim *sim = playback_sim(playback);
    while (sim_world(sim)->tick < ticks && !ferror(stdout) && playback_tick(playback)) sim_output_tick(output, sim);
    sim_output_finish(output, sim);
    fflush(stdout);
}

/* Returns the exit status. */
static int give_verdict(const char *path, const Playback *playback) {
    const PlaybackReport *report = playback_report(playback);
    uint64_t ticks = sim_world(playback_sim(playback))->tick;
    if (report->skipped) fprintf(stderr, "%s: some of it is unknown to this release, and was left out\n", path);
    if (report->end == PLAYBACK_CUT || report->end == PLAYBACK_DAMAGED)
        fprintf(stderr, "%s: the recording is %s after tick %" PRIu64 ", and was played up to there\n", path,
                report->end == PLAYBACK_CUT ? "cut short" : "damaged", ticks);
    if (report->differs)
        fprintf(stderr, "%s: the simulation first differs at tick %" PRIu64 ", in %s\n", path, report->differing_tick,
                report->difference);
    else
        fprintf(stderr, "%s: every hash matches, through tick %" PRIu64 "\n", path, ticks);
    return report->differs || report->end == PLAYBACK_DAMAGED ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_replay(int count, char **words) {
    const char *path = NULL, *convert = NULL;
    int64_t ticks = INT64_MAX, threads = 1;
    SimOutput output = {0};
    ReplayServerDef served = {.speed = 1};
    const Flag flags[] = {
        {"FILE", .type = FLAG_TEXT, .value = &path, .required = true, .help = "what --record wrote"},
        {"--ticks", "N", FLAG_INTEGER, &ticks, 0, 1e15, .help = "stop after this tick"},
        {"--every", "K", FLAG_INTEGER, &output.every, 1, 1e8,
         .help = "print the parts after every K-th tick, not only the last"},
        {"--quiet", .type = FLAG_SWITCH, .value = &output.quiet,
         .help = "print only what scripts print, and the summary"},
        {"--threads", "T", FLAG_INTEGER, &threads, 1, JOB_POOL_MAX_THREADS,
         .help = "threads to step on (1); the result is the same"},
        {"--listen", "HOST:PORT", FLAG_TEXT, &served.listen,
         .help = "serve the match to tumble view and tumble watch, in place of printing it"},
        {"--from", "N", FLAG_INTEGER, &served.from, 0, 1e15, .help = "with --listen: the tick to begin at (0)"},
        {"--speed", "X", FLAG_NUMBER, &served.speed, 0.01, 100, .help = "with --listen: times real time (1)"},
        {"--open", .type = FLAG_SWITCH, .value = &served.open,
         .help = "with --listen: let anyone watch on an address that is not loopback"},
        {"--convert", "FILE", FLAG_TEXT, &convert,
         .help = "write the match to this file with footage, for later releases"},
    };
    CommandLine line = {"tumble replay",
                        "Runs a recording again. Exits with 0 if every hash matches, and else names the first tick\n"
                        "that differs.",
                        flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;
    if (!served.listen && (served.from || served.speed != 1 || served.open)) {
        fputs("tumble replay: --from, --speed and --open need --listen\n", stderr);
        return EXIT_REFUSED;
    }
    if (convert && (served.listen || ticks != INT64_MAX)) {
        fputs("tumble replay: --convert takes the whole match, so no --ticks and no --listen\n", stderr);
        return EXIT_REFUSED;
    }

    Jobs *jobs = job_pool_create((uint32_t)threads);
    Error err;
    Playback *playback = playback_open(path, jobs, 0, &err);
    status = EXIT_REFUSED;
    if (!playback || (convert && !recording_convert(playback, convert, &err))) {
        fprintf(stderr, "%s\n", err.text);
    } else if (convert) {
        status = give_verdict(path, playback);
        fprintf(stderr, "%s: %s\n", convert,
                playback_report(playback)->differs ? "not written: it would show another match" : "written");
    } else {
        source_print(sim_source(playback_sim(playback)), stderr);
        if (strcmp(playback_report(playback)->release, TUMBLE_VERSION) != 0)
            fprintf(stderr, "%s: Tumble %s recorded it, and this is %s\n", path, playback_report(playback)->release,
                    TUMBLE_VERSION);
        served.last_tick = (uint64_t)ticks;
        if (!served.listen) print_match(playback, &output, (uint64_t)ticks);
        if (!served.listen || replay_serve(playback, path, &served)) status = give_verdict(path, playback);
    }
    playback_close(playback);
    job_pool_destroy(jobs);
    return status;
}
