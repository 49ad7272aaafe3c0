/* The scripts' share of a tick. */
#include "base/sanitizer.h"
#include "script/sandbox/task.h"
#include "server/script/host.h"

#include <string.h>

/* With the watchdog's period and the sandbox's grace, a script is stopped within half a second. */
#define TIME_LIMIT_MS 450.0
/* A replay has the recorded stops, so the clock only has to end one that has gone astray. */
#define REPLAY_PATIENCE 10

static void rewind_for(Scripts *scripts, const Player *player, QueryOptions *options) {
    rewind_query(&scripts->server->players->characters.rewind, scripts->world, player->input.seen_tick,
                 player->character, options);
}

static char *read_file(Scripts *scripts, const char *path, Error *err) {
    return project_read(scripts->server->project, path, WORLD_MAX_STRING_BYTES, TEXT_STRICT, err);
}

static SandboxDef limits_of(const ScriptsDef *def) {
    uint64_t budget = def->budget ? def->budget : SCRIPTS_DEFAULT_BUDGET;
    size_t memory_cap = (size_t)(def->memory_mib ? def->memory_mib : SCRIPTS_DEFAULT_MEMORY_MIB) << 20;
    /* Whoever raises the budget wants the time to use it. */
    double ms = TIME_LIMIT_MS * fmax(1, (double)budget / SCRIPTS_DEFAULT_BUDGET) * SANITIZER_SLOWDOWN;
    return (SandboxDef){budget, memory_cap, def->seed,
                        .time_limit_ms = (uint32_t)fmin(def->replaying ? REPLAY_PATIENCE * ms : ms, 1e9)};
}

Scripts *scripts_create(const ScriptsDef *def, Error *err) {
    static const ScriptsEnd end = {class_apis,
                                   &game_api,
                                   tween_cancel_stopped,
                                   rewind_for,
                                   .overhear = console_overhear,
                                   .placed = orphans_note,
                                   .read_file = read_file};
    Scripts *scripts = memory_new(1, sizeof *scripts);
    *scripts = (Scripts){def->world, def->players->instance, .end = &end, memory_new(1, sizeof(ServerScripts))};
    scripts->server->players = def->players;
    scripts->server->project = def->project;
    scripts->server->clock_ms = SCRIPTS_FIRST_CLOCK_MS - 1000.0 / TICKS_PER_SECOND;
    runtime_init(scripts, limits_of(def));
    lua_State *lua = scripts->sandbox->main;
    signal_new(lua);
    scripts->server->stepped = luaL_ref(lua, LUA_REGISTRYINDEX);
    signal_new(lua);
    scripts->server->closing = luaL_ref(lua, LUA_REGISTRYINDEX);
    signal_new(lua);
    scripts->server->allocated = luaL_ref(lua, LUA_REGISTRYINDEX);
    api_install(lua, &tween_api);
    api_install(lua, &http_api);
    api_install(lua, &json_api);
    api_install(lua, &data_store_api);
    api_install(lua, &join_request_api);
    scripts->server->watchdog = watchdog_create(scripts->sandbox, err);
    if (scripts->server->watchdog) return scripts;
    scripts_destroy(scripts);
    return NULL;
}

void scripts_destroy(Scripts *scripts) {
    if (!scripts) return;
    watchdog_destroy(scripts->server->watchdog);
    runtime_free(scripts);
    array_free(&scripts->server->posts);
    array_free(&scripts->server->http_requests);
    array_free(&scripts->server->http_waits);
    array_free(&scripts->server->console.running);
    array_free(&scripts->server->console.lines);
    array_free(&scripts->server->json_text);
    data_free(&scripts->server->data);
    array_free(&scripts->server->screenings);
    array_free(&scripts->server->verdicts);
    array_free(&scripts->server->calls);
    map_free(&scripts->server->call_places);
    free(scripts->server);
    free(scripts);
}

bool scripts_check_source(const World *world, const Instance *script, Error *err) {
    return run_check_source(world, script, err);
}

bool scripts_check_file(const char *file, const char *text, Error *err) { return run_check_file(file, text, err); }
void scripts_reload(Scripts *scripts, const char *file, const char *text) {
    scripts->server->lost_screening = scripts->server->screens_joins = false;
    run_reload(scripts, file, text);
}
void scripts_tell(Scripts *scripts, ScriptLineKind kind, const char *name, const char *text) {
    scripts_say(scripts, kind, name, text);
}

void scripts_settle(Scripts *scripts) { runtime_settle(scripts); }
void scripts_measure(Scripts *scripts, ScriptCosts *costs) { scripts->sandbox->costs = costs; }

void scripts_begin_tick(Scripts *scripts, uint32_t spent_remains, const uint64_t *time_stops) {
    scripts->server->posts.count = scripts->server->http_requests.count = scripts->server->console.lines.count = 0;
    scripts->server->verdicts.count = 0;
    data_begin_tick(&scripts->server->data);
    runtime_begin_tick(scripts, spent_remains);
    orphans_collect(scripts);
    sandbox_renew_time(scripts->sandbox, time_stops);
    watchdog_run(scripts->server->watchdog, true);
}

void scripts_before_step(Scripts *scripts) {
    lua_State *lua = scripts->sandbox->main;
    task_wake_due(scripts->sandbox);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, scripts->server->stepped);
    lua_pushnumber(lua, 1.0 / TICKS_PER_SECOND);
    signal_fire(lua, 1);
    runtime_simulate(scripts);
    scripts_settle(scripts);
    tween_step_all(scripts);
}

/* Their flood would get every client dropped as too slow. */
static void drop_posts_of_runaways(Scripts *scripts) {
    uint32_t kept = 0;
    array_each(const RemotePost, post, &scripts->server->posts)
        if (map_get(&scripts->stopped, post->author) == NO_INDEX) scripts->server->posts.items[kept++] = *post;
    scripts->server->posts.count = kept;
}

void scripts_after_step(Scripts *scripts, const GameEvents *events) {
    scripts->sandbox->tick = scripts->world->tick;
    TrackEvents passed = {0};
    tracks_advance(scripts->world, scripts->world->tick - 1, &passed);
    animation_deliver(scripts, &passed);
    scripts_character_events(scripts);
    part_deliver_events(scripts, events);
    array_each(Character *, member, &scripts->world->crowd->members)
        characters_note_state(&scripts->server->players->characters, scripts->world, *member);
    scripts_character_events(scripts);
    tween_deliver_ends(scripts);
    runtime_deliver_changes(scripts);
    scripts_settle(scripts);
    if (scripts->server->shutdown) scripts_close(scripts, "game:shutdown()");
    drop_posts_of_runaways(scripts);
    http_drop_requests_of_runaways(scripts);
    console_end_tick(scripts);
    remote_functions_end_tick(scripts);
    join_end_tick(scripts);

    player_data_autosave(scripts);
    scripts->server->closed = game_has_closed(scripts);
    advice_give(scripts);
    watchdog_run(scripts->server->watchdog, false);
}

ScriptsReport scripts_report(const Scripts *scripts) {
    return (ScriptsReport){.lines = scripts->lines.items,
                           .line_count = scripts->lines.count,
                           .posts = scripts->server->posts.items,
                           .post_count = scripts->server->posts.count,
                           .shutdown = scripts->server->shutdown,
                           .slowest = scripts->sandbox->slowest.ns ? scripts->sandbox->slowest.name : "",
                           .slowest_ns = scripts->sandbox->slowest.ns,
                           .http_requests = scripts->server->http_requests.items,
                           .http_request_count = scripts->server->http_requests.count,
                           .console_lines = scripts->server->console.lines.items,
                           .console_line_count = scripts->server->console.lines.count,
                           .time_stops = scripts->sandbox->time_stops.items,
                           .time_stop_count = scripts->sandbox->time_stops.count,
                           .file_modules = scripts->file_modules.items,
                           .file_module_count = scripts->file_modules.count,
                           .closed = scripts->server->closed,
                           .data_requests = scripts->server->data.requests.items,
                           .data_request_count = scripts->server->data.requests.count,
                           .verdicts = scripts->server->verdicts.items,
                           .verdict_count = scripts->server->verdicts.count,
                           .screens_joins = scripts->server->screens_joins,
                           .clock_ms = (uint64_t)scripts->server->clock_ms,
                           .bytes = scripts->sandbox->bytes,
                           .objects = scripts->sandbox->objects};
}
