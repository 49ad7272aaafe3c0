/* tumble sim */
#include "server/sim/sim.h"
#include "base/flags.h"
#include "base/job_pool.h"
#include "tools/tumble/commands.h"
#include "tools/tumble/input_file.h"
#include "tools/tumble/json_lines.h"
#include "world/assembly.h"

#include <inttypes.h>

typedef Array(float) Timings;

static void print_characters(const World *world) {
    const char *separator = "}, \"characters\": {";
    char path[WORLD_PATH_BYTES];
    array_each(Character *, member, &world->crowd->members) {
        const Character *character = *member;
        fputs(separator, stdout);
        json_print_string(world_path(world, &character->settings.instance, path));
        fputs(": {", stdout);
        json_print_pose(character_pose(world, character));
        fputs(", \"velocity\": ", stdout);
        json_print_vector(mover_velocity(&character->state));
        printf(", \"state\": \"%s\", \"grounded\": %s, \"health\": %.9g}",
               character_state_names[character->state.state], character->state.grounded ? "true" : "false",
               character->settings.health);
        separator = ", ";
    }
}

static void print_parts(const World *world) {
    printf("{\"tick\": %" PRIu64 ", \"parts\": {", world->tick);
    const char *separator = "";
    char path[WORLD_PATH_BYTES];
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        if (!part || part->anchored) continue;
        PhysVelocity velocity = world_part_velocity(world, part);
        fputs(separator, stdout);
        json_print_string(world_path(world, instance, path));
        fputs(": {", stdout);
        json_print_pose(world_part_pose(world, part));
        fputs(", \"velocity\": ", stdout);
        json_print_vector(velocity.linear);
        fputs(", \"angularVelocity\": ", stdout);
        json_print_vector(velocity.angular);
        printf(", \"sleeping\": %s}", world_part_sleeping(world, part) ? "true" : "false");
        separator = ", ";
    }
    print_characters(world);
    puts("}}");
}

static void print_events(const World *world, const GameEvents *events) {
    static const char *const names[] = {
        [EVENT_TOUCHED] = "touched", [EVENT_TOUCH_ENDED] = "touchEnded", [EVENT_BROKE] = "broke"};
    char path[WORLD_PATH_BYTES];
    array_each(const GameEvent, event, &events->queue) {
        if (event->kind == EVENT_IMPACT) continue;
        printf("{\"tick\": %" PRIu64 ", \"event\": \"%s\", \"%s\": ", world->tick, names[event->kind],
               event->kind == EVENT_BROKE ? "constraint" : "part");
        json_print_string(world_path(world, world_remains(world, event->instance), path));
        if (event->kind != EVENT_BROKE) {
            fputs(", \"other\": ", stdout);
            json_print_string(world_path(world, world_remains(world, event->other), path));
        }
        puts("}");
    }
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void print_summary(const Sim *sim, Timings *step_ms, uint64_t script_ns, uint64_t character_ns) {
    const World *world = sim_world(sim);
    unsigned parts = 0, awake = 0;
    world_each_descendant(world, instance, world->workspace) {
        const Part *part = world_part(world, instance->id);
        parts += part != NULL;
        awake += part && !part->anchored && !world_part_sleeping(world, part);
    }
    if (!step_ms->count) array_push(step_ms, 0);
    qsort(step_ms->items, step_ms->count, sizeof(float), compare_floats);
    double total = 0;
    array_each(float, ms, step_ms) total += *ms;
    printf("{\"summary\": {\"ticks\": %" PRIu64 ", \"parts\": %u, \"awake\": %u, \"stepMsMean\": %.6f, "
           "\"stepMsP99\": %.6f, \"stepMsMax\": %.6f, \"scriptMsMean\": %.6f, \"scriptObjects\": %" PRIu64 ", "
           "\"characterMsMean\": %.6f, \"hash\": \"%016" PRIx64 "\"}}\n",
           world->tick, parts, awake, total / step_ms->count, step_ms->items[(uint64_t)step_ms->count * 99 / 100],
           array_last(step_ms), (double)script_ns * 1e-6 / step_ms->count, sim_report(sim)->scripts.objects,
           (double)character_ns * 1e-6 / step_ms->count, sim_hash(sim));
}

/* False if a script raised an error or was stopped. */
static bool print_script_lines(const ScriptsReport *report) {
    bool clean = true;
    for (const ScriptLine *line = report->lines; line && line < report->lines + report->line_count; line++) {
        if (line->kind != LINE_PRINT) {
            fprintf(stderr, "tick %" PRIu64 ": %s%s: %s\n", line->tick, line->kind == LINE_WARNING ? "warning: " : "",
                    line->script, line->text);
            clean &= line->kind == LINE_WARNING;
            continue;
        }
        printf("{\"tick\": %" PRIu64 ", \"print\": ", line->tick);
        json_print_string(line->text);
        puts("}");
    }
    return clean;
}

static void refuse_http_requests(const ScriptsReport *report, SimInput *input) {
    static const char why[] = "tumble sim makes no requests";
    for (uint32_t i = 0; i < report->http_request_count; i++)
        sim_input_http_response(input, report->http_requests[i].id, 0, "", why, sizeof why - 1);
}

int command_sim(int count, char **words) {
    SimDef def = {0};
    int64_t ticks = 0, every = 0, threads = 1, seed = 0, budget = 0, memory = 0;
    bool quiet = false;
    const char *inputs_path = NULL;
    const Flag flags[] = {
        {"WORLD", .type = FLAG_TEXT, .value = &def.world_path, .required = true, .help = "the world file"},
        {"--ticks", "N", FLAG_INTEGER, &ticks, 0, 1e8, true, "steps of 1/60 s to run"},
        {"--every", "K", FLAG_INTEGER, &every, 1, 1e8,
         .help = "print the parts after every K-th tick, not only the last"},
        {"--threads", "T", FLAG_INTEGER, &threads, 1, JOB_POOL_MAX_THREADS,
         .help = "threads to step on (1); the result is the same"},
        {"--no-sleep", .type = FLAG_SWITCH, .value = &def.never_sleep, .help = "keep every body awake"},
        {"--quiet", .type = FLAG_SWITCH, .value = &quiet, .help = "print only what scripts print, and the summary"},
        {"--inputs", "FILE", FLAG_TEXT, &inputs_path, .help = "JSON Lines that join players and steer them"},
        {"--seed", "S", FLAG_INTEGER, &seed, 0, 9e15, .help = "the seed of scripts' random numbers (0)"},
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
    Sim *sim = inputs || !inputs_path ? sim_create(&def, &err) : NULL;
    if (!sim) {
        input_file_free(inputs);
        fprintf(stderr, "%s\n", err.text);
        job_pool_destroy(def.jobs);
        return EXIT_REFUSED;
    }
    source_print(sim_source(sim), stderr);
    Timings step_ms = {0};
    uint64_t script_ns = 0, character_ns = 0;
    SimInput input = {0};
    status = EXIT_SUCCESS;
    for (int64_t tick = 1; tick <= ticks && !ferror(stdout); tick++) {
        sim_input_clear(&input);
        refuse_http_requests(&sim_report(sim)->scripts, &input);
        if (inputs) input_file_play(inputs, (uint64_t)tick, &input);
        sim_tick(sim, &input);
        character_ns += sim_report(sim)->character_ns;
        if (!quiet) print_events(sim_world(sim), sim_events(sim));
        if (!print_script_lines(&sim_report(sim)->scripts)) status = EXIT_FAILURE;
        array_push(&step_ms, (float)sim_report(sim)->step_ns * 1e-6f);
        script_ns += sim_report(sim)->script_ns;
        if (sim_report(sim)->scripts.shutdown) break;
        if (!quiet && every && tick % every == 0 && tick < ticks) print_parts(sim_world(sim));
    }
    if (!quiet) print_parts(sim_world(sim));
    print_summary(sim, &step_ms, script_ns, character_ns);
    sim_input_free(&input);
    input_file_free(inputs);
    array_free(&step_ms);
    sim_destroy(sim);
    job_pool_destroy(def.jobs);
    return status;
}
