/* tumble test */
#include "apps/cli/commands.h"
#include "apps/cli/test_report.h"
#include "base/flags.h"
#include "base/job_pool.h"
#include "server/worldfile/source_map.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <sys/stat.h>

enum { DEFAULT_TIMEOUT_SECONDS = 60, MAX_FOLDER_DEPTH = 16 };

typedef struct Suite {
    const char *folder, *filter;
    TestDef def;
    bool verbose;
    SourceMaps maps;
    Array(char *) files; /* within the folder, sorted */
    TestResult *results;
    pthread_mutex_t lock; /* for the rest */
    uint32_t begun, printed;
} Suite;

static bool ends_with(const char *text, const char *ending) {
    return strlen(text) > strlen(ending) && strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

/* typescript-to-lua turns shop.test.ts into shop_test.lua, and leaves that behind when its source is deleted. */
static bool is_chosen(Suite *suite, const char *file) {
    const char *name = ends_with(file, "_test.lua") ? source_maps_name(&suite->maps, file) : file;
    char path[PROJECT_PATH_BYTES], pattern[PROJECT_PATH_BYTES];
    bool is_compiled = name != file && ends_with(name, ".test.ts") && project_resolve(suite->folder, name, path, NULL);
    snprintf(pattern, sizeof pattern, "*%s*", suite->filter);
    return (is_compiled || ends_with(file, ".test.lua")) &&
           (strstr(name, suite->filter) || fnmatch(pattern, name, 0) == 0);
}

/* A folder below that has a world of its own is another game. Links to folders are not followed. */
static bool find_tests(Suite *suite, const char *within, int depth, Error *err) {
    char path[2 * PROJECT_PATH_BYTES], file[PROJECT_PATH_BYTES];
    struct stat about;
    snprintf(path, sizeof path, "%s/%sworld.json", suite->folder, within);
    if (depth > MAX_FOLDER_DEPTH || (depth && stat(path, &about) == 0)) return true;
    snprintf(path, sizeof path, "%s/%s", suite->folder, within);
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0) return fail(err, "cannot read the folder %s: %s", depth ? path : suite->folder, strerror(errno));
    bool good = true;
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        if (!good || name[0] == '.' || strcmp(name, "node_modules") == 0) continue;
        snprintf(path, sizeof path, "%s/%s%s", suite->folder, within, name);
        bool is_folder = lstat(path, &about) == 0 && S_ISDIR(about.st_mode);
        snprintf(file, sizeof file, "%s%s%s", within, name, is_folder ? "/" : "");
        if (is_folder)
            good = find_tests(suite, file, depth + 1, err);
        else if (is_chosen(suite, file))
            array_push(&suite->files, memory_copy_text(file));
    }
    free(entries);
    return good;
}

/* Each thread takes the next test that is left. Results are printed in order, as soon as those before them are in. */
static void run_tests(void *context, uint32_t begin, uint32_t end, uint32_t thread) {
    (void)begin, (void)end, (void)thread;
    Suite *suite = context;
    pthread_mutex_lock(&suite->lock);
    while (suite->begun < suite->files.count) {
        uint32_t place = suite->begun++;
        pthread_mutex_unlock(&suite->lock);
        TestDef def = suite->def;
        def.file = suite->files.items[place];
        TestResult result = test_run(&def);
        pthread_mutex_lock(&suite->lock);
        suite->results[place] = result;
        while (suite->printed < suite->files.count && suite->results[suite->printed].name)
            test_report_print(&suite->results[suite->printed++], suite->verbose);
    }
    pthread_mutex_unlock(&suite->lock);
}

/* So that its faults and warnings are told once. */
static bool check_world(const SimDef *def, Error *err) {
    Sim *sim = sim_create(def, err);
    if (sim) source_print(sim_source(sim), stderr);
    sim_destroy(sim);
    return sim;
}

static int run_suite(Suite *suite, uint32_t threads, const char *junit) {
    uint32_t count = suite->files.count, failed = 0;
    suite->results = memory_new(count, sizeof *suite->results);
    Jobs *jobs = job_pool_create(threads < count ? threads : count);
    jobs_run(jobs, run_tests, suite, jobs_threads(jobs), 1);
    job_pool_destroy(jobs);
    for (uint32_t i = 0; i < count; i++) failed += suite->results[i].failure != NULL;
    printf("%u passed, %u failed\n", count - failed, failed);
    Error err;
    bool reported = !junit || test_report_write_junit(junit, suite->results, count, &err);
    if (!reported) fprintf(stderr, "tumble test: --junit: %s\n", err.text);
    for (uint32_t i = 0; i < count; i++) test_result_free(&suite->results[i]);
    free(suite->results);
    return failed || !reported ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_test(int count, char **words) {
    Suite suite = {".", "", {.timeout = DEFAULT_TIMEOUT_SECONDS}, .lock = PTHREAD_MUTEX_INITIALIZER};
    const char *junit = NULL;
    int64_t threads = job_pool_processors(), seed = 0, now = SCRIPTS_FIRST_CLOCK_MS / 1000;
    const Flag flags[] = {
        {"FOLDER", .type = FLAG_TEXT, .value = &suite.folder, .help = "the one that holds world.json (.)"},
        {"--filter", "TEXT", FLAG_TEXT, &suite.filter,
         .help = "only tests whose path holds this; * and ? are wildcards"},
        {"--junit", "FILE", FLAG_TEXT, &junit, .help = "also write the results as JUnit XML"},
        {"--timeout", "SECONDS", FLAG_NUMBER, &suite.def.timeout, 0.01, TEST_LONGEST_SECONDS,
         .help = "of the game, after which a test that is still waiting fails (60)"},
        {"--jobs", "N", FLAG_INTEGER, &threads, 1, JOB_POOL_MAX_THREADS, .help = "tests at once (the processors)"},
        {"--seed", "S", FLAG_INTEGER, &seed, 0, 9e15, .help = "the seed of scripts' random numbers (0)"},
        {"--now", "SECONDS", FLAG_INTEGER, &now, 1, 1e11,
         .help = "since 1970, at which game:now() begins (946684800, the start of 2000)"},
        {"--verbose", .type = FLAG_SWITCH, .value = &suite.verbose, .help = "show what passing tests printed, too"},
    };
    CommandLine line = {"tumble test",
                        "Runs each *.test.lua in and below the folder as a script in a fresh copy of its world.json,\n"
                        "in simulated time. Exits with 1 if one meets an error or does not reach its end.",
                        flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    char world[PROJECT_PATH_BYTES];
    size_t length = strlen(suite.folder);
    snprintf(world, sizeof world, "%s%sworld.json", suite.folder, length && suite.folder[length - 1] != '/' ? "/" : "");
    suite.def.sim = (SimDef){world, .seed = (uint64_t)seed, .caches_on_disk = true};
    suite.maps.folder = suite.folder;
    suite.def.clock_ms = 1000 * (uint64_t)now;
    Error err;
    if (find_tests(&suite, "", 0, &err) && check_world(&suite.def.sim, &err) &&
        (suite.files.count || fail(&err, "tumble test: the folder \"%s\" holds no *.test.lua%s", suite.folder,
                                   suite.filter[0] ? " that fits --filter" : ""))) {
        status = run_suite(&suite, (uint32_t)threads, junit);
    } else {
        fprintf(stderr, "%s\n", err.text);
        status = EXIT_REFUSED;
    }
    array_each(char *, file, &suite.files) free(*file);
    array_free(&suite.files);
    source_maps_free(&suite.maps);
    return status;
}
