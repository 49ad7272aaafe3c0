/* tumble sim */
#include "server/sim/sim.h"
#include "apps/cli/commands.h"
#include "apps/cli/input_file.h"
#include "apps/cli/sim_output.h"
#include "base/flags.h"
#include "base/job_pool.h"
#include "server/testing/offline.h"

static void refuse_http_requests(const ScriptsReport *report, SimInput *input) {
    static const char why[] = "tumble sim makes no requests";
    for (uint32_t i = 0; i < report->http_request_count; i++)
        sim_input_http_response(input, report->http_requests[i].id, 0, "", why, sizeof why - 1);
}

static void run(Sim *sim, Recorder *recorder, InputFile *inputs, uint64_t ticks, uint64_t clock_ms, SimOutput *output) {
    Offline offline;
    offline_init(&offline, sim, clock_ms);
    output->source_maps.folder = sim_source(sim)->project.folder;
    for (uint64_t tick = 1; tick <= ticks && !ferror(stdout) && !sim_report(sim)->scripts.shutdown; tick++) {
        refuse_http_requests(&sim_report(sim)->scripts, &offline.input);
        offline_prepare(&offline);
        inputs ? input_file_play(inputs, tick, &offline.gate) : gate_receive(&offline.gate, 0);
        offline_tick(&offline, recorder);
        sim_output_tick(output, sim);
    }
    sim_output_finish(output, sim);
    offline_free(&offline);
}

int command_sim(int count, char **words) {
    SimDef def = {.caches_on_disk = true};
    int64_t ticks = 0, threads = 1, seed = 0, budget = 0, memory = 0, record_limit = RECORDING_DEFAULT_LIMIT_MIB;
    int64_t now = SCRIPTS_FIRST_CLOCK_MS / 1000;
    SimOutput output = {0};
    const char *inputs_path = NULL, *record_path = NULL;
    const Flag flags[] = {
        {"WORLD", .type = FLAG_TEXT, .value = &def.world_path, .required = true, .help = "the world file"},
        {"--ticks", "N", FLAG_INTEGER, &ticks, 0, 1e8, true, "steps of 1/60 s to run"},
        {"--every", "K", FLAG_INTEGER, &output.every, 1, 1e8,
         .help = "print the parts after every K-th tick, not only the last"},
        {"--threads", "T", FLAG_INTEGER, &threads, 1, JOB_POOL_MAX_THREADS,
         .help = "threads to step on (1); the result is the same"},
        {"--no-sleep", .type = FLAG_SWITCH, .value = &def.never_sleep, .help = "keep every body awake"},
        {"--quiet", .type = FLAG_SWITCH, .value = &output.quiet,
         .help = "print only what scripts print, and the summary"},
        {"--inputs", "FILE", FLAG_TEXT, &inputs_path, .help = "JSON Lines that join players and steer them"},
        {"--record", "FILE", FLAG_TEXT, &record_path, .help = "record the run, for tumble replay"},
        {"--record-limit", "MIB", FLAG_INTEGER, &record_limit, 0, 1e9,
         .help = "disk for it and the earlier recordings of that name; 0 for no limit (4096)"},
        {"--seed", "S", FLAG_INTEGER, &seed, 0, 9e15, .help = "the seed of scripts' random numbers (0)"},
        {"--now", "SECONDS", FLAG_INTEGER, &now, 1, 1e11,
         .help = "since 1970, at which game:now() begins (946684800, the start of 2000)"},
        {"--script-budget", "N", FLAG_INTEGER, &budget, 1e4, 1e12,
         .help = "instructions for each script in each tick (20000000)"},
        {"--script-memory", "MIB", FLAG_INTEGER, &memory, 1, 1e6, .help = "memory for all scripts together (256)"},
    };
    CommandLine line = {"tumble sim", "Runs a world without a network, as fast as it can.", flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    def.seed = (uint64_t)seed;
    def.script_budget = (uint64_t)budget;
    def.script_memory_mib = (uint64_t)memory;
    def.jobs = job_pool_create((uint32_t)threads);
    Error err;
    InputFile *inputs = inputs_path ? input_file_read(inputs_path, &err) : NULL;
    Recorder *recorder = record_path ? recorder_create(&def) : NULL;
    Sim *sim = inputs || !inputs_path ? sim_create(&def, &err) : NULL;
    WriterDef recording = {record_path, (uint64_t)record_limit, .log = &(Log){stderr, LOG_INFO}};
    if (sim && (!recorder || recorder_start(recorder, sim, &recording, &err))) {
        source_print(sim_source(sim), stderr);
        run(sim, recorder, inputs, (uint64_t)ticks, 1000 * (uint64_t)now, &output);
        status = output.script_failed ? EXIT_FAILURE : EXIT_SUCCESS;
    } else {
        fprintf(stderr, "%s\n", err.text);
        status = EXIT_REFUSED;
    }
    if (!recorder_finish(recorder, &err) && status != EXIT_REFUSED) {
        fprintf(stderr, "%s: %s\n", record_path, err.text);
        status = EXIT_FAILURE;
    }
    input_file_free(inputs);
    sim_destroy(sim);
    job_pool_destroy(def.jobs);
    return status;
}
