/* tumble replay */
#include "apps/cli/commands.h"
#include "apps/cli/replay_server.h"
#include "apps/cli/replay_show.h"
#include "apps/cli/sim_output.h"
#include "base/flags.h"
#include "base/job_pool.h"
#include "server/recording/convert.h"

#include <inttypes.h>
#include <string.h>

typedef struct ReplayOptions {
    const char *path, *convert;
    bool show;
    int64_t from, ticks;
    SimOutput output;
    ReplayServerDef served;
    Jobs *jobs;
} ReplayOptions;

static int refuse(const Error *err) {
    fprintf(stderr, "%s\n", err->text);
    return EXIT_REFUSED;
}

static void name_release(const char *path, const char *release) {
    if (strcmp(release, TUMBLE_VERSION) != 0)
        fprintf(stderr, "%s: Tumble %s recorded it, and this is %s\n", path, release, TUMBLE_VERSION);
}

/* `success` is what to say of the ticks if nothing differs. Returns the exit status. */
static int give_verdict(const char *path, const PlaybackReport *report, uint64_t ticks, const char *success) {
    if (report->skipped) fprintf(stderr, "%s: some of it is unknown to this release, and was left out\n", path);
    if (report->end == RECORDING_CUT || report->end == RECORDING_DAMAGED)
        fprintf(stderr, "%s: the recording is %s after tick %" PRIu64 ", and was played up to there\n", path,
                report->end == RECORDING_CUT ? "cut short" : "damaged", ticks);
    if (!report->differs) {
        fprintf(stderr, "%s: %s, through tick %" PRIu64 "\n", path, success, ticks);
        return report->end == RECORDING_DAMAGED ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    fprintf(stderr, "%s: the simulation first differs at tick %" PRIu64 ", in %s\n%s: %s\n", path,
            report->differing_tick, report->difference, path,
            report->has_footage ? "--show and --listen show the match as it was"
                                : "it holds only inputs; CHANGELOG.md names the commit whose --convert adds the rest");
    return EXIT_FAILURE;
}

static int simulate(ReplayOptions *options) {
    Error err;
    Playback *playback = playback_open(options->path, options->jobs, 0, &err);
    if (!playback) return refuse(&err);
    const Sim *sim = playback_sim(playback);
    const PlaybackReport *report = playback_report(playback);
    source_print(sim_source(sim), stderr);
    name_release(options->path, report->release);
    if (!options->convert) {
        while (sim_world(sim)->tick < (uint64_t)options->ticks && !ferror(stdout) && playback_tick(playback))
            sim_output_tick(&options->output, sim);
        sim_output_finish(&options->output, sim);
        fflush(stdout);
    }
    bool refused = options->convert && !recording_convert(playback, options->convert, &err);
    int status =
        refused ? refuse(&err) : give_verdict(options->path, report, sim_world(sim)->tick, "every hash matches");
    if (options->convert && !refused)
        fprintf(stderr, "%s: %s\n", options->convert,
                report->differs ? "not written: it would show another match" : "written");
    playback_close(playback);
    return status;
}

static int show(ReplayOptions *options) {
    Error err;
    uint64_t last_tick = options->served.last_tick = (uint64_t)options->ticks;
    Footage *footage = footage_open(options->path, (uint64_t)options->from, options->jobs, &err);
    if (!footage) return refuse(&err);
    name_release(options->path, footage_report(footage).release);
    bool shown = options->served.listen
                     ? replay_serve(footage, options->path, &options->served, &err) || fail_in(&err, "tumble replay: ")
                     : replay_show(footage, last_tick, (uint64_t)options->output.every, &err) ||
                           fail_in(&err, "%s: ", options->path);
    PlaybackReport report = footage_report(footage);
    int status =
        shown ? give_verdict(options->path, &report, footage_current_tick(footage), "shown as it was") : refuse(&err);
    footage_close(footage);
    return status;
}

static bool check_options(const ReplayOptions *options, Error *err) {
    const ReplayServerDef *served = &options->served;
    if (options->show + !!served->listen + !!options->convert > 1)
        return fail(err, "give only one of --show, --listen and --convert");
    if (!served->listen && (served->speed != 1 || served->open)) return fail(err, "--speed and --open need --listen");
    if (options->from && !served->listen && !options->show) return fail(err, "--from needs --show or --listen");
    if (options->from > options->ticks) return fail(err, "--from is after --ticks, the tick to stop at");
    return !options->convert || options->ticks == INT64_MAX ||
           fail(err, "--convert takes the whole match, so no --ticks");
}

int command_replay(int count, char **words) {
    int64_t threads = 1;
    ReplayOptions o = {.ticks = INT64_MAX, .served.speed = 1};
    const Flag flags[] = {
        {"FILE", .type = FLAG_TEXT, .value = &o.path, .required = true, .help = "what --record wrote"},
        {"--ticks", "N", FLAG_INTEGER, &o.ticks, 0, 1e15, .help = "stop after this tick"},
        {"--every", "K", FLAG_INTEGER, &o.output.every, 1, 1e8,
         .help = "print the parts after every K-th tick, not only the last"},
        {"--quiet", .type = FLAG_SWITCH, .value = &o.output.quiet,
         .help = "print only what scripts print, and the summary"},
        {"--threads", "T", FLAG_INTEGER, &threads, 1, JOB_POOL_MAX_THREADS,
         .help = "threads to step on (1); the result is the same"},
        {"--show", .type = FLAG_SWITCH, .value = &o.show, .help = "print the match as it was, without simulating it"},
        {"--listen", "HOST:PORT", FLAG_TEXT, &o.served.listen,
         .help = "serve the match as it was, to tumble view and other clients"},
        {"--from", "N", FLAG_INTEGER, &o.from, 0, 1e15, .help = "with --show or --listen: the tick to begin at (0)"},
        {"--speed", "X", FLAG_NUMBER, &o.served.speed, 0.01, 100, .help = "with --listen: times real time (1)"},
        {"--open", .type = FLAG_SWITCH, .value = &o.served.open,
         .help = "with --listen: let anyone watch on an address that is not loopback"},
        {"--convert", "FILE", FLAG_TEXT, &o.convert,
         .help = "write a recording of 0.1.0 to this file, in today's format"},
    };
    CommandLine line = {"tumble replay",
                        "Shows a recorded match as it was, or simulates it again. That exits with 0 if every hash\n"
                        "matches, and else names the first tick that differs.",
                        flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;
    Error err;
    if (!check_options(&o, &err)) {
        error_prefix(&err, "tumble replay: ");
        return refuse(&err);
    }
    o.jobs = job_pool_create((uint32_t)threads);
    status = o.show || o.served.listen ? show(&o) : simulate(&o);
    job_pool_destroy(o.jobs);
    return status;
}
