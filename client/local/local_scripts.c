/* The LocalScripts' share of a frame. Waits and tweens go by ticks of the program's clock, as on the server. */
#include "base/hash.h"
#include "client/local/stage.h"
#include "script/sandbox/task.h"
#include "world/rig/motor.h"
#include "world/rig/tool.h"

/* The first and the last are for one frame. */
enum { BUDGET = 1000000, MEMORY_CAP = 32 << 20, TIME_LIMIT_MS = 125 };
enum { MOST_TICKS_PER_FRAME = 30, MAX_EARLY_MESSAGES = 64 };

static void tell_program(LocalScripts *local) {
    Replica *replica = &local->client->replica;
    array_each(const ScriptLine, line, &local->scripts.lines) {
        int32_t kind = line->kind == LINE_ERROR || line->kind == LINE_STOPPED ? TUMBLE_EVENT_ERROR
                       : line->kind == LINE_WARNING                           ? TUMBLE_EVENT_WARNING
                                                                              : TUMBLE_EVENT_PRINT;
        array_push(&replica->event_names, memory_copy_text(line->text));
        array_push(&replica->events, (TumbleEvent){kind, 0, replica->tick, array_last(&replica->event_names)});
    }
    local->scripts.lines.count = 0;
}

static int new_signal(lua_State *lua) {
    signal_new(lua);
    return luaL_ref(lua, LUA_REGISTRYINDEX);
}

/* A group is stopped as one. There are only so many, so that no number of scripts holds the program up for long.
 * Scripts with one source share one, which stays stopped until another source needs it. */
static uint32_t choose_group(Scripts *scripts, const Script *script) {
    LocalScripts *local = local_of(scripts);
    Sandbox *sandbox = scripts->sandbox;
    uint64_t source = hash_bytes(HASH_START, script->source, strlen(script->source));
    for (uint32_t i = 0; i < LOCAL_GROUPS; i++)
        if (local->sources[i] == source) return i + 1;
    bool in_use[LOCAL_GROUPS + 1] = {false};
    array_each(Actor *, actor, &sandbox->actors) in_use[(*actor)->group->index] |= (*actor)->state == ACTOR_LIVE;
    for (uint32_t tried = 0; tried < LOCAL_GROUPS; tried++) {
        uint32_t i = (uint32_t)((source + tried) % LOCAL_GROUPS);
        if (in_use[i + 1]) continue;
        local->sources[i] = source;
        sandbox_pardon_group(sandbox, sandbox->groups.items[i + 1]);
        return i + 1;
    }
    return (uint32_t)(source % LOCAL_GROUPS) + 1;
}

static bool start(LocalScripts *local, double now) {
    static const ScriptsEnd end = {local_class_apis,        &local_game_api,        tween_cancel_stopped,
                                   .made = stage_made,      .cloned = stage_cloned, .placed = orphans_note,
                                   .may = stage_may,        .read = stage_read,     .choose_group = choose_group,
                                   .refresh = stage_refresh};
    World *world = local->stage.world;
    local->camera = (Camera *)world_new(world, &camera_class, NULL);
    if (local->camera)
        local->player =
            colliders_add_players(&local->stage, &local->client->replica, local->client->play.own.user_id, true);
    if (!local->player) return false;
    stage_sync(local);
    local->now = now;
    local->scripts = (Scripts){world, world->players, .end = &end};
    runtime_init(&local->scripts,
                 (SandboxDef){BUDGET, MEMORY_CAP, local->client->play.own.user_id ^ local->client->tick,
                              .time_limit_ms = TIME_LIMIT_MS, .in_client = true});
    lua_State *lua = local->scripts.sandbox->main;
    for (int i = 0; i < LOCAL_GROUPS; i++) sandbox_add_group(local->scripts.sandbox);
    local->frame = new_signal(lua), local->began = new_signal(lua), local->ended = new_signal(lua);
    const ApiType *const types[] = {&tween_api, &input_api, &local_globals_api};
    for (size_t i = 0; i < COUNT_OF(types); i++) api_install(lua, types[i]);
    world_observe(world, (WorldObserver){stage_notice_change, local});
    return true;
}

/* Returns how many it has pushed. */
static int push_values(LocalScripts *local, const RemoteMessage *given) {
    RemoteValue *values = memory_new(given->count + 1, sizeof *values);
    for (uint32_t i = 0; i < given->count; i++) {
        values[i] = given->values[i];
        values[i].value = colliders_local_value(&local->stage, values[i].value);
    }
    int count =
        remote_push_arguments(local->scripts.sandbox->main, &(RemoteMessage){given->remote, values, given->count});
    memory_free(values);
    return count;
}

static void deliver(LocalScripts *local, const RemoteMessage *given) {
    if (push_heard_signal(&local->scripts, colliders_local(&local->stage, given->remote), "received"))
        signal_fire(local->scripts.sandbox->main, push_values(local, given));
}

/* For what is handled as it comes, between two frames. */
static void catch_up(LocalScripts *local) {
    stage_sync(local);
    sandbox_renew_time(local->scripts.sandbox, NULL);
    runtime_settle(&local->scripts);
}

bool local_scripts_take_answer(TumbleClient *client, const TumbleEvent *event) {
    LocalScripts *local = client->local_scripts;
    bool failed = event->kind == TUMBLE_EVENT_CALL_FAILED;
    if (!local || !(failed || event->kind == TUMBLE_EVENT_ANSWER)) return false;
    array_each(LocalCall, call, &local->calls) {
        if (call->number != event->other) continue;
        ParkedThread thread = call->thread;
        *call = array_pop(&local->calls);
        catch_up(local);
        lua_State *lua = local->scripts.sandbox->main;
        RemoteMessage results = {.values = client->remote_values.items, client->remote_values.count};
        lua_pushboolean(lua, !failed);
        task_resume_parked(local->scripts.sandbox, thread,
                           1 + (failed ? push_value(lua, value_string(event->name)) : push_values(local, &results)));
        return true;
    }
    return false;
}

static void announce(LocalScripts *local, InstanceId id, const char *signal) {
    const Instance *player = colliders_local(&local->stage, id);
    lua_State *lua = local->scripts.sandbox->main;
    if (player && player->class == &player_class && player != &local->player->instance &&
        push_heard_signal(&local->scripts, local->scripts.players, signal))
        signal_fire(lua, push_instance(lua, player));
}

/* The copy of one who has left lasts until the next sync. A newcomer waits for the frame, and so for their character.
 */
static void take_turnover(LocalScripts *local, const TumbleEvent *event, const Node *added) {
    if (!added)
        announce(local, instance_id_unpack(event->instance), "playerRemoving");
    else if (added->parent && instance_id_equal(added->parent->id, local->client->replica.roots[2]))
        array_push(&local->newcomers, added->id);
}

static void take_message(LocalScripts *local, const TumbleEvent *event) {
    const RemoteValues *values = &local->client->remote_values;
    RemoteMessage message = {instance_id_unpack(event->instance), values->items, values->count};
    if (!local->scripts.sandbox) {
        if (local->early.count < MAX_EARLY_MESSAGES)
            array_push(&local->early, remote_message_copy(&message, &local->early_memory));
        return;
    }
    catch_up(local);
    deliver(local, &message);
}

static void take_property(LocalScripts *local, const TumbleEvent *event) {
    const Instance *copy = colliders_local(&local->stage, instance_id_unpack(event->instance));
    const Property *property = copy ? class_find_property(copy->class, event->name, NULL) : NULL;
    if (!property || !local->scripts.sandbox) return;
    const Node *node = replica_node(&local->client->replica, instance_id_unpack(event->instance));
    const Value *mode =
        node && strcmp(event->name, "mode") == 0 ? replica_property(&local->client->replica, node, "mode") : NULL;
    if (mode && value_equal(*mode, value_string("dead"))) array_push(&local->died, copy->id);
    /* The copy is given no value for these, and so tells of no change. */
    if (!(property->flags & PROPERTY_READ_ONLY) && strcmp(event->name, "anchored") != 0) return;
    local->mirroring = true;
    world_notify(local->stage.world, (Change){CHANGE_PROPERTY, copy, property});
    local->mirroring = false;
}

static LocalScripts *create(TumbleClient *client) {
    LocalScripts *local = memory_new(1, sizeof *local);
    local->client = client;
    local->stage.meshes = &client->meshes;
    local->stage.scripted = true;
    return local;
}

void local_scripts_notice(TumbleClient *client, const TumbleEvent *event) {
    const Node *added =
        event->kind == TUMBLE_EVENT_ADDED ? replica_node(&client->replica, instance_id_unpack(event->instance)) : NULL;
    bool is_script = added && strcmp(client->replica.classes.items[added->class].name, local_script_class.name) == 0;
    /* A message may be for a script that has yet to come. */
    bool is_early = event->kind == TUMBLE_EVENT_REMOTE && client->state == TUMBLE_JOINING;
    if (!client->local_scripts && client->role == ROLE_PLAYER && (is_script || is_early))
        client->local_scripts = create(client);
    LocalScripts *local = client->local_scripts;
    if (local) local->has_scripts |= is_script;
    if (!local || (event->other && event->kind != TUMBLE_EVENT_MERGED)) return;
    colliders_notice(&local->stage, &client->replica, event);
    if (event->kind == TUMBLE_EVENT_REMOTE) take_message(local, event);
    if (event->kind == TUMBLE_EVENT_PROPERTY) take_property(local, event);
    if (local->scripts.sandbox && (added || event->kind == TUMBLE_EVENT_REMOVED)) take_turnover(local, event, added);
}

/* True if they have a new character. */
static bool take_player(LocalScripts *local) {
    TumbleClient *client = local->client;
    World *world = local->stage.world;
    Player *player = local->player;
    Character *own = world_character(
        world, colliders_local_value(&local->stage, value_reference(client->play.own.character)).reference);
    const Character *predicted = prediction_own_copy(&client->play);
    InstanceId before = player->character;
    player->character = own ? own->settings.instance.id : NO_INSTANCE;
    player->user_id = client->play.own.user_id;
    player->ping = (float)client->round_trip;
    input_copy(&player->input, &client->play.held);
    player->input.has_camera = client->has_focus;
    player->input.camera = client->focus;
    world_rename(world, &player->instance, own ? own->settings.instance.name : client->name, NULL);
    if (own) own->player = player->instance.id;
    if (own && predicted && predicted->gait_predicted) own->gaits = predicted->gaits, own->lead = predicted->lead;
    return own && !instance_id_equal(before, player->character);
}

static void take_camera(LocalScripts *local) {
    const Controls *controls = &local->client->controls;
    local->camera->viewport = vec3(controls->lens.width, controls->lens.height, 0);
    if (local->camera->scriptable || !controls->lens.field_of_view) return;
    local->camera->pose = controls->camera;
    local->camera->field_of_view = (float)controls->lens.field_of_view / LENS_STEPS;
}

static void fire_use(LocalScripts *local, InstanceId tool, const char *signal) {
    lua_State *lua = local->scripts.sandbox->main;
    if (!push_heard_signal(&local->scripts, world_instance(local->stage.world, tool), signal)) return;
    push_vector(lua, input_look(&local->player->input.mover));
    signal_fire(lua, 1 + push_instance(lua, &local->player->instance));
}

/* Ahead of the server, and for the own tool only. */
static void use_tool(LocalScripts *local, bool attacks) {
    const Character *own = world_character(local->stage.world, local->player->character);
    const Tool *tool = own ? world_instance_of(local->stage.world, own->tool, &tool_class) : NULL;
    InstanceId before = local->used_tool;
    bool uses = attacks && tool && tool->enabled && !own->mirrored_dead && !own->ragdoll.generation;
    local->used_tool = uses ? own->tool : NO_INSTANCE;
    fire_use(local, before, "deactivated");
    fire_use(local, local->used_tool, "activated");
}

static void fire_edges(LocalScripts *local) {
    Scripts *scripts = &local->scripts;
    lua_State *lua = scripts->sandbox->main;
    array_each(const Edge, edge, &local->client->controls.edges) {
        const Instance *action = colliders_local(&local->stage, edge->action);
        array_each(const OwnInstance, own, &local->own)
            if (edge->action.generation && instance_id_equal(own->id, edge->action))
                action = world_instance(scripts->world, own->local);
        if (push_heard_signal(scripts, action, edge->began ? "began" : "ended")) signal_fire(lua, 0);
        if (!edge->is_first) continue;
        if (strcmp(edge->name, "attack") == 0) use_tool(local, edge->began);
        lua_rawgeti(lua, LUA_REGISTRYINDEX, edge->began ? local->began : local->ended);
        signal_fire(lua, push_value(lua, value_string(edge->name)));
    }
}

/* The server's tracks are followed as they are drawn, so that a marker can time a footstep's dust. */
static void animate(LocalScripts *local, uint64_t from_tick) {
    TrackEvents passed = {0};
    local->mirroring = true;
    tracks_advance(local->stage.world, from_tick, &passed);
    world_flush(local->stage.world);
    motors_before_step(local->stage.world);
    local->mirroring = false;
    animation_deliver(&local->scripts, &passed);
}

/* Time beyond half a second is given up, as after a hidden tab. */
static void run_ticks(LocalScripts *local, double elapsed) {
    Scripts *scripts = &local->scripts;
    local->due = fmin(local->due + elapsed * TICKS_PER_SECOND, MOST_TICKS_PER_FRAME);
    for (int due = (int)local->due; due > 0; due--) {
        scripts->sandbox->tick++;
        task_wake_due(scripts->sandbox);
        runtime_settle(scripts);
        if (scripts->tweens.playing.count) stage_refresh(scripts);
        tween_step_all(scripts);
        tween_deliver_ends(scripts);
    }
    local->due -= floor(local->due);
}

/* The budgets are renewed last, since messages are handled as they come, before the next frame. */
static void end_frame(LocalScripts *local) {
    Scripts *scripts = &local->scripts;
    World *world = scripts->world;
    runtime_deliver_changes(scripts);
    runtime_settle(scripts);
    stage_publish(local);
    tell_program(local);
    runtime_begin_tick(scripts, world->remains.count);
    world_collect(world);
    orphans_collect(scripts);
    local->sent = 0;
}

void local_scripts_advance(TumbleClient *client, double now) {
    LocalScripts *local = client->local_scripts;
    if (local && !local->has_scripts && client->state == TUMBLE_JOINED) {
        local_scripts_destroy(local);
        local = client->local_scripts = NULL;
    }
    if (!local || client->state != TUMBLE_JOINED || !client->play.own.tick || !stage_sync(local)) return;
    if (!local->scripts.sandbox && !start(local, now)) return;
    Scripts *scripts = &local->scripts;
    lua_State *lua = scripts->sandbox->main;
    double elapsed = fmax(0, now - local->now);
    local->now = now;
    uint64_t last_tick = scripts->world->tick;
    scripts->world->tick = (uint64_t)fmax(0, client->timeline.render_time * client->ticks_per_second);
    sandbox_renew_time(scripts->sandbox, NULL);
    bool spawned = take_player(local);
    take_camera(local);
    runtime_settle(scripts);
    array_each(const RemoteMessage, message, &local->early) deliver(local, message);
    array_free(&local->early);
    arena_free(&local->early_memory);
    array_each(const InstanceId, id, &local->newcomers) announce(local, *id, "playerAdded");
    local->newcomers.count = 0;
    if (spawned && push_heard_signal(scripts, scripts->players, "spawned"))
        signal_fire(lua, push_instance(lua, &local->player->instance));
    array_each(const InstanceId, id, &local->died)
        if (push_heard_signal(scripts, world_instance(scripts->world, *id), "died")) signal_fire(lua, 0);
    local->died.count = 0;
    fire_edges(local);
    animate(local, last_tick ? last_tick : scripts->world->tick);
    run_ticks(local, elapsed);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, local->frame);
    lua_pushnumber(lua, elapsed);
    signal_fire(lua, 1);
    end_frame(local);
}

int32_t tumble_scripted_camera(const TumbleClient *client, TumbleCamera *camera) {
    const Camera *own = client->local_scripts ? client->local_scripts->camera : NULL;
    if (!own || !own->scriptable) return 0;
    TumbleCamera full = {
        .field_of_view = own->field_of_view, client->controls.lens.width, client->controls.lens.height};
    memcpy(&full.pose, &own->pose, sizeof own->pose);
    sized_write(camera, &full, sizeof full);
    return 1;
}

void local_scripts_destroy(LocalScripts *local) {
    if (!local) return;
    if (local->scripts.sandbox) {
        world_unobserve(local->stage.world, local);
        runtime_free(&local->scripts);
    }
    colliders_reset(&local->stage);
    array_free(&local->own);
    array_free(&local->died);
    array_free(&local->calls);
    array_free(&local->newcomers);
    map_free(&local->own_places);
    array_free(&local->early);
    arena_free(&local->early_memory);
    memory_free(local);
}
