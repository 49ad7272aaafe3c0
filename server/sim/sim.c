#include "server/sim/sim.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/prefetch.h"
#include "server/game/explosions.h"
#include "server/game/nearest_owner.h"
#include "server/game/tools.h"
#include "server/sim/level_reload.h"
#include "server/sim/script_files.h"
#include "world/classes/mesh_part.h"

#include <string.h>

struct Sim {
    World *world;
    WorldSource source;
    GameEvents events;
    Players players;
    Scripts *scripts;
    SimReport report;
    bool has_ticked;
};

Sim *sim_create(const SimDef *def, Error *err) {
    const char *simd = getenv("TUMBLE_SIMD");
    WorldDef world_def = {.simulated = true,
                          .never_sleep = def->never_sleep,
                          .portable = simd && strcmp(simd, "baseline") == 0,
                          .jobs = def->jobs,
                          .clock_ns = clock_now_ns};
    Sim *sim = memory_new(1, sizeof *sim);
    sim->source = (WorldSource){{.tap = def->tap}, hull_cache_get, hull_cache_create(def->caches_on_disk)};
    if (def->project) sim->source.project.folder = memory_copy_text(def->project);
    sim->world = worldfile_read(def->world_path, world_def, &sim->source);
    if (sim->world) script_files_load(sim->world, &sim->source);
    if (!source_accepted(&sim->source, err) || !sim->world) {
        sim_destroy(sim);
        return NULL;
    }
    if (simd && simd[0] && !world_def.portable)
        source_add(&sim->source, SEVERITY_WARNING,
                   "TUMBLE_SIMD is ignored: the only value that it takes is \"baseline\"");
    /* A resumed world does not draw the numbers of its first run again. */
    uint64_t seed = def->seed + hash_mix(sim->world->earlier_ticks);
    players_init(&sim->players, sim->world);
    ScriptsDef scripts = {sim->world, &sim->players,        def->script_budget, def->script_memory_mib,
                          seed,       &sim->source.project, def->replaying};
    sim->scripts = scripts_create(&scripts, err);
    if (sim->scripts) return sim;
    sim_destroy(sim);
    return NULL;
}

void sim_destroy(Sim *sim) {
    if (!sim) return;
    scripts_destroy(sim->scripts);
    players_free(&sim->players);
    game_events_free(&sim->events);
    world_free(sim->world);
    hull_cache_destroy(sim_hull_cache(sim));
    source_free(&sim->source);
    free(sim);
}

/* A character appears before `playerAdded`. If that then changes the team, it is moved before anyone has seen it. */
static void welcome(Sim *sim, Player *player, const SimEvent *join) {
    World *world = sim->world;
    Characters *characters = &sim->players.characters;
    const StarterPlayer *starter = world_starter_player(world);
    scripts_player_loaded(sim->scripts, player, join->request, join->text, join->claims);
    if (characters_may_spawn_at(world, player, join->spawn)) player->respawn_location = join->spawn;
    Character *spawned = starter && starter->auto_spawn
                             ? characters_spawn(characters, world, player, join->has_position ? &join->position : NULL)
                             : NULL;
    player->respawn_location = NO_INSTANCE;
    InstanceId team = player->team;
    Vec3 place = spawned ? spawned->state.position : VEC3_ZERO;
    scripts_player_added(sim->scripts, player);
    if (spawned && spawned->settings.instance.active && !join->has_position && !instance_id_equal(team, player->team) &&
        vec3_distance(place, spawned->state.position) == 0)
        characters_place_at_spawn(characters, world, spawned, player);
}

static void apply_player_event(Sim *sim, const SimEvent *event) {
    Player *player = event->kind == SIM_JOIN
                         ? players_join(&sim->players, sim->world, event->session, event->user_id, event->name)
                         : players_find(&sim->players, sim->world, event->session);
    if (!player) return;
    switch (event->kind) {
    case SIM_JOIN: welcome(sim, player, event); break;
    case SIM_PLAY:
        player->ping = event->ping;
        characters_take_input(&sim->players.characters, sim->world, player, event->input);
        seat_take_input(sim->world, player->character, &player->input);
        break;
    case SIM_REMOTE: scripts_remote_received(sim->scripts, player, &event->message); break;
    case SIM_LEAVE:
        scripts_player_removing(sim->scripts, player);
        players_leave(&sim->players, sim->world, player);
        break;
    default: break;
    }
}

static void apply_event(Sim *sim, const SimEvent *event) {
    switch (event->kind) {
    case SIM_RELOAD: project_note_text(&sim->source.project, event->name, event->text); break;
    case SIM_LEVEL:
    case SIM_HULLS: break;
    case SIM_EVALUATE: scripts_evaluate(sim->scripts, event->request, event->text); break;
    case SIM_HTTP_RESPONSE:
        scripts_http_response(sim->scripts,
                              &(HttpResponse){event->request, event->status, event->name, event->text, event->size});
        break;
    case SIM_JOINING:
        scripts_joining(sim->scripts, &(JoinRequest){event->request, event->user_id, event->name, event->claims,
                                                     event->text, event->status});
        break;
    case SIM_JOIN:
        /* Before the first tick, the host could not know that a script screens joins. */
        if (sim->has_ticked || !event->request || !scripts_screen_joins(sim->scripts))
            apply_player_event(sim, event);
        else
            scripts_joining(sim->scripts,
                            &(JoinRequest){event->request, event->user_id, event->name, event->claims, event->text});
        break;
    case SIM_DATA_ANSWER:
        scripts_data_answered(sim->scripts,
                              &(DataAnswer){event->status, event->request, true, event->version, (char *)event->text});
        break;
    case SIM_CLOSING: scripts_close(sim->scripts, event->text); break;
    case SIM_ALLOCATED: scripts_allocated(sim->scripts, event->text, event->size, event->request); break;
    default: apply_player_event(sim, event);
    }
}

static void prefetch_players(const World *world) {
    array_each(Character *, member, &world->crowd->members) preload_bytes(*member, sizeof(Character));
    array_each(Character *, member, &world->crowd->members) {
        const Instance *player = world_remains(world, (*member)->player);
        if (player) preload_bytes(player, offsetof(Player, input.actions));
    }
}

static void reload_level(Sim *sim, const SimEvent *event) {
    LevelChanges changes;
    Error err;
    if (!level_reload(sim->world, &sim->source, event->name, event->text, event->status, &changes, &err)) {
        error_prefix(&err, "not reloaded, the old level goes on: ");
        scripts_tell(sim->scripts, LINE_ERROR, event->name, err.text);
        return;
    }
    error_set(&err, "reloaded: %u added, %u changed, %u removed", changes.added, changes.changed, changes.removed);
    scripts_tell(sim->scripts, LINE_NOTE, event->name, err.text);
    if (changes.warning.text[0]) scripts_tell(sim->scripts, LINE_WARNING, event->name, changes.warning.text);
}

static void apply_files(Sim *sim, const SimEvent *event) {
    if (event->kind == SIM_LEVEL) reload_level(sim, event);
    if (event->kind == SIM_RELOAD) scripts_reload(sim->scripts, event->name, event->text);
    HullOrder *order =
        event->kind == SIM_HULLS ? mesh_library_find_order(sim->world->meshes, event->name, event->status) : NULL;
    if (order) mesh_parts_take_hulls(sim->world, order);
}

/* New code starts before anything else arrives, so that no join or message falls between the old and the new. */
static void apply_input(Sim *sim, const SimInput *input) {
    array_each(const SimEvent, event, &input->events) apply_files(sim, event);
    scripts_settle(sim->scripts);
    prefetch_players(sim->world);
    array_each(const SimEvent, event, &input->events) apply_event(sim, event);
    characters_respawn(&sim->players.characters, sim->world, sim->players.instance);
    scripts_character_events(sim->scripts);
}

/* The past is kept only while there is someone to have seen it. */
static void step_characters(Sim *sim) {
    Characters *characters = &sim->players.characters;
    characters_step(characters, sim->world, &sim->events);
    tools_pick_up(characters, sim->world);
    nearest_owner_step(sim->world, sim->players.instance);
    if (sim->players.by_session.count)
        rewind_record(&characters->rewind, sim->world);
    else
        rewind_free(&characters->rewind);
}

void sim_tick(Sim *sim, const SimInput *input) {
    uint64_t began = clock_now_ns();
    sim->players.kicks.count = 0;
    scripts_begin_tick(sim->scripts, sim->events.spent_remains,
                       input && input->time_stops.count ? input->time_stops.items : NULL);
    scripts_advance_clock(sim->scripts, input ? input->clock_ms : 0);
    game_events_begin(&sim->events, sim->world);
    apply_input(sim, input ? input : &(SimInput){0});
    sim->has_ticked = true;
    scripts_before_step(sim->scripts);
    tools_settle(&sim->players.characters, sim->world);
    world_flush(sim->world);

    uint64_t flushed = clock_now_ns();
    explosions_step(&sim->players.characters, sim->world, &sim->events);
    characters_before_step(&sim->players.characters, sim->world);
    uint64_t step_began = clock_now_ns();
    world_step(sim->world);
    uint64_t step_ended = clock_now_ns();
    game_events_gather(&sim->events, sim->world);

    uint64_t gathered = clock_now_ns();
    step_characters(sim);
    uint64_t walked = clock_now_ns();
    scripts_after_step(sim->scripts, &sim->events);
    world_flush(sim->world);
    /* So that serving clients, on any thread or not at all, only reads the world. */
    phys_world_settle(sim->world->physics);
    uint64_t ended = clock_now_ns();
    sim->report = (SimReport){.step_ns = step_ended - step_began,
                              .script_ns = flushed - began + ended - walked,
                              .character_ns = step_began - flushed + walked - gathered,
                              .scripts = scripts_report(sim->scripts),
                              .kicks = sim->players.kicks.items,
                              .kick_count = sim->players.kicks.count,
                              .stage_began = {began, flushed, step_began, step_ended, gathered, walked, ended}};
}

void sim_measure(Sim *sim, ScriptCosts *costs) {
    scripts_measure(sim->scripts, costs);
    phys_world_time_islands(sim->world->physics, costs);
}

const World *sim_world(const Sim *sim) { return sim->world; }
Scripts *sim_scripts(Sim *sim) { return sim->scripts; }
const Players *sim_players(const Sim *sim) { return &sim->players; }
HullCache *sim_hull_cache(const Sim *sim) { return sim->source.decomposer; }
const GameEvents *sim_events(const Sim *sim) { return &sim->events; }
const WorldSource *sim_source(const Sim *sim) { return &sim->source; }
const SimReport *sim_report(const Sim *sim) { return &sim->report; }
void sim_observe(Sim *sim, WorldObserver observer) { world_observe(sim->world, observer); }
void sim_unobserve(Sim *sim, const void *context) { world_unobserve(sim->world, context); }
void sim_untap(Sim *sim) { sim->source.project.tap.note = NULL; }
