#include "server/testing/test_run.h"

#include "base/clock.h"
#include "base/utf8.h"
#include "server/testing/test.h"
#include "server/worldfile/source_map.h"

enum { KEPT_OUTPUT_BYTES = 64 << 10 };

typedef struct Runner {
    Test test;
    const char *file;
    SourceMaps maps;
    Bytes output;
    TestResult result;
} Runner;

static char *copy_mapped(Runner *runner, const char *text) {
    char *copy = memory_copy_text(source_maps_apply(&runner->maps, text));
    utf8_repair(copy);
    return copy;
}

static char *copy_place(Runner *runner, unsigned long line) {
    char place[PROJECT_PATH_BYTES + 32];
    snprintf(place, sizeof place, "%s:%lu", runner->file, line);
    return copy_mapped(runner, place);
}

/* The place is the first in the test's own file that the text names. Lua cuts a long name at its front. */
static void note_failure(Runner *runner, const char *text) {
    enum { SAFE_NAME_BYTES = LUA_IDSIZE - 8 };
    if (runner->result.failure) return;
    runner->result.failure = copy_mapped(runner, text);
    size_t length = strlen(runner->file);
    const char *name = runner->file + (length > SAFE_NAME_BYTES ? length - SAFE_NAME_BYTES : 0);
    for (const char *at = text; !runner->result.place && (at = strstr(at, name));) {
        at += strlen(name);
        unsigned long line = *at == ':' ? strtoul(at + 1, NULL, 10) : 0;
        if (line) runner->result.place = copy_place(runner, line);
    }
}

static void take_lines(Runner *runner) {
    const ScriptsReport *report = &sim_report(runner->test.offline.sim)->scripts;
    Bytes *output = &runner->output;
    for (uint32_t i = 0; i < report->line_count; i++) {
        const ScriptLine *line = &report->lines[i];
        if (!runner->result.failure && (line->kind == LINE_ERROR || line->kind == LINE_STOPPED)) {
            note_failure(runner, line->text);
            continue;
        }
        if (output->count > 2 * KEPT_OUTPUT_BYTES) {
            memmove(output->items, output->items + output->count - KEPT_OUTPUT_BYTES, KEPT_OUTPUT_BYTES);
            output->count = KEPT_OUTPUT_BYTES;
        }
        bytes_append(output, line->text, strlen(line->text));
        array_push(output, '\n');
    }
}

/* It is the last child of the workspace, so it starts after the game's own scripts. */
static bool add_script(Runner *runner, Scripts *scripts, Error *err) {
    World *world = scripts->world;
    char *source = project_read(scripts->server->project, runner->file, WORLD_MAX_STRING_BYTES, TEXT_STRICT, err);
    Instance *script = source ? world_new(world, &script_class, err) : NULL;
    bool added = script && world_rename(world, script, "Test", err) &&
                 world_set_named(world, script, "file", value_string(runner->file), err) &&
                 world_set_named(world, script, "source", value_string(source), err) &&
                 world_set_parent(world, script, world->workspace, err);
    free(source);
    if (!added) return false;
    scripts->test = script->id;
    scripts->server->test = &runner->test;
    api_install(scripts->sandbox->main, &test_api);
    api_install(scripts->sandbox->main, &test_client_api);
    return true;
}

static void note_waiting(Runner *runner, Scripts *scripts, const Run *run) {
    lua_State *lua = scripts->sandbox->main;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, run->thread);
    Error text;
    error_set(&text, "it was still waiting after %g s of the game; test.setTimeout gives it longer",
              (double)runner->test.last_tick / TICKS_PER_SECOND);
    luaL_traceback(lua, lua_tothread(lua, -1), text.text, 0);
    note_failure(runner, lua_tostring(lua, -1));
    lua_pop(lua, 2);
}

static bool has_ended(Runner *runner, Scripts *scripts) {
    const Instance *script = world_instance(scripts->world, scripts->test);
    const Actor *actor = script ? sandbox_actor(scripts->sandbox, record_of(scripts, script)->actor) : NULL;
    const Run *run = actor ? actor->user : NULL;
    if (!run)
        note_failure(runner, "the test's Script was destroyed, disabled or moved out of the workspace");
    else if (run->result != LUA_NOREF)
        return true;
    else if (runner->test.held_bytes > TEST_MAX_HELD_BYTES)
        note_failure(runner, "over 256 MiB of messages and requests have come that the test has not taken");
    else if (scripts->world->tick >= runner->test.last_tick)
        note_waiting(runner, scripts, run);
    return runner->result.failure;
}

static void play(Runner *runner, Sim *sim, const TestDef *def) {
    Test *test = &runner->test;
    offline_init(&test->offline, sim, def->clock_ms);
    test->last_tick = (uint64_t)ceil(def->timeout * TICKS_PER_SECOND);
    do {
        http_stubs_before_tick(test);
        offline_prepare(&test->offline);
        clients_before_tick(test);
        offline_tick(&test->offline, NULL);
        http_stubs_after_tick(test);
        clients_after_tick(test);
        take_lines(runner);
    } while (!has_ended(runner, sim_scripts(sim)));
    runner->result.game_seconds = (double)sim_world(sim)->tick / TICKS_PER_SECOND;
    clients_free(test);
    http_stubs_free(test);
    offline_free(&test->offline);
    array_free(&test->scratch);
}

TestResult test_run(const TestDef *def) {
    uint64_t began = clock_now_ns();
    char *folder = project_of(def->sim.world_path);
    Runner runner = {.file = def->file, .maps = {folder}};
    Error err;
    Sim *sim = sim_create(&def->sim, &err);
    if (sim && add_script(&runner, sim_scripts(sim), &err))
        play(&runner, sim, def);
    else
        note_failure(&runner, err.text);
    sim_destroy(sim);

    TestResult *result = &runner.result;
    result->name = memory_copy_text(source_maps_name(&runner.maps, def->file));
    utf8_repair(result->name);
    if (!result->place) result->place = memory_copy_text(result->name);
    array_push(&runner.output, 0);
    result->output = copy_mapped(&runner, (const char *)runner.output.items);
    result->seconds = (double)(clock_now_ns() - began) * 1e-9;
    array_free(&runner.output);
    source_maps_free(&runner.maps);
    free(folder);
    return *result;
}

void test_result_free(TestResult *result) {
    free(result->name);
    free(result->failure);
    free(result->place);
    free(result->output);
}
