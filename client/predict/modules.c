#include "client/client.h"
#include "client/predict/provisional.h"
#include "script/bindings.h"
#include "script/sandbox/task.h"

#include <string.h>

/* A rollback runs a tick many times over, so the limits are far below the server's. */
enum { BUDGET = 100000, MEMORY_CAP = 16 << 20, TIME_LIMIT_MS = 250 /* for a whole rollback */ };

typedef enum UndoKind { UNDO_PLACE, UNDO_ATTRIBUTES, UNDO_PROPERTY } UndoKind;

/* Something done to an instance of the server's. */
typedef struct UndoEntry {
    UndoKind kind;
    InstanceId original, local;
    const Property *property;
} UndoEntry;

struct Modules {
    Scripts scripts;
    Colliders *colliders;
    Player *player;
    const Replica *replica;
    bool recording, stepped;
    Array(UndoEntry) undo_log;
    Map done;                 /* by undo_key */
    Array(InstanceId) made;   /* in this tick */
    Array(InstanceId) loosed; /* copies whose `anchored` or `enabled` was written in it */
    Provisionals provisionals;
};

static Modules *modules_of(const TumbleClient *client) { return client->play.prediction->scene.modules; }

static uint64_t undo_key(const Instance *instance, UndoKind kind, const Property *property) {
    return map_key(instance->id.index, kind + (property ? class_property_index(instance->class, property) : 0));
}

static void note_change(void *context, const World *world, const Change *change) {
    (void)world;
    Modules *modules = context;
    const Instance *instance = change->instance;
    InstanceId original = modules->recording ? colliders_original(modules->colliders, instance->id) : NO_INSTANCE;
    if (!original.generation || change->kind == CHANGE_AUDIENCE) return;
    const Property *property =
        change->kind == CHANGE_PROPERTY || change->kind == CHANGE_PATCH ? change->property : NULL;
    if (property && !modules->colliders->links.items[original.index].simulated &&
        (strcmp(property->name, "anchored") == 0 || strcmp(property->name, "enabled") == 0))
        array_push(&modules->loosed, original);
    UndoKind kind = change->kind == CHANGE_ATTRIBUTE ? UNDO_ATTRIBUTES : property ? UNDO_PROPERTY : UNDO_PLACE;
    if (map_get(&modules->done, undo_key(instance, kind, property)) != NO_INDEX) return;
    map_put(&modules->done, undo_key(instance, kind, property), 0);
    array_push(&modules->undo_log, (UndoEntry){kind, original, instance->id, property});
}

static void note_made(Scripts *scripts, const Instance *instance) {
    array_push(&((Modules *)scripts)->made, instance->id);
}

static void restore_switches(Scripts *scripts, const Instance *original, Instance *copy) {
    colliders_restore_switches(((Modules *)scripts)->colliders, ((Modules *)scripts)->replica, original, copy);
}

static Modules *create(TumbleClient *client) {
    static const ClassApi *const class_apis[] = {&instance_api,
                                                 &workspace_api,
                                                 &model_api,
                                                 &part_api,
                                                 &terrain_api,
                                                 &constraint_api,
                                                 &shared_players_api,
                                                 &shared_player_api,
                                                 &shared_character_api,
                                                 &animator_api,
                                                 &animation_track_api,
                                                 &team_api,
                                                 NULL};
    static const ScriptsEnd end = {class_apis, &shared_game_api, .made = note_made, .cloned = restore_switches};
    Colliders *colliders = &client->play.colliders;
    World *world = colliders->world;
    Player *player = colliders_add_players(colliders, &client->replica, client->play.own.user_id, false);
    if (!player) return NULL;
    Modules *modules = memory_new(1, sizeof *modules);
    *modules = (Modules){{world, world->players, .end = &end}, colliders, player, &client->replica};
    colliders->scripted = true;
    for (uint32_t i = 0; i < colliders->links.count; i++) colliders_mark_attributes(colliders, i);
    runtime_init(&modules->scripts,
                 (SandboxDef){BUDGET, MEMORY_CAP, .time_limit_ms = TIME_LIMIT_MS, .in_client = true});
    modules->scripts.only_group = sandbox_add_group(modules->scripts.sandbox)->index;
    world_observe(world, (WorldObserver){note_change, modules});
    return modules;
}

void modules_destroy(Modules *modules) {
    if (!modules) return;
    world_unobserve(modules->scripts.world, modules);
    runtime_free(&modules->scripts);
    array_free(&modules->undo_log);
    map_free(&modules->done);
    array_free(&modules->made);
    array_free(&modules->loosed);
    array_free(&modules->provisionals);
    memory_free(modules);
}

/* The next sync restores what the server has set, and the next load what it has told the owner. That leaves defaults.
 */
static void undo_property(TumbleClient *client, const UndoEntry *entry) {
    World *world = client->play.colliders.world;
    Instance *instance = world_instance(world, entry->local);
    const Property *property = entry->property;
    if (!instance || property->is_set ||
        ((property->get || (property->flags & PROPERTY_DERIVED)) && !(property->flags & PROPERTY_REPLICATED)))
        return;
    const Node *node = replica_node(&client->replica, entry->original);
    const Value *served = node ? replica_property(&client->replica, node, property->name) : NULL;
    Value value = property->type == TYPE_REFERENCE ? VALUE_NIL
                  : served                         ? *served
                                                   : property_default(property, world->def.metric);
    if (strcmp(property->name, "anchored") != 0 && strcmp(property->name, "enabled") != 0)
        world_set(world, instance, property, value, NULL);
}

static void undo(TumbleClient *client, Modules *modules) {
    Colliders *colliders = modules->colliders;
    modules->recording = true; /* they may have been given children of the server's */
    provisional_roll_back(client, &modules->provisionals);
    modules->recording = false;
    array_each(const UndoEntry, entry, &modules->undo_log) {
        if (entry->kind == UNDO_ATTRIBUTES) {
            colliders_mark_attributes(colliders, entry->original.index);
            continue;
        }
        colliders_mark(colliders, entry->original.index);
        if (entry->kind != UNDO_PROPERTY) continue;
        undo_property(client, entry);
        owned_spoil(&client->play.prediction->scene.owned, entry->local);
    }
    modules->undo_log.count = 0;
    map_free(&modules->done);
    /* Those of a Player that the server shows are put back as any others are. */
    if (colliders_original(colliders, modules->player->instance.id).generation) return;
    for (Instance *player = &modules->player->instance; player->attributes && player->attributes->count;)
        world_set_attribute(colliders->world, player, player->attributes->items[0].name, VALUE_NIL, NULL);
}

void modules_roll_back(TumbleClient *client) {
    PredictedScene *scene = &client->play.prediction->scene;
    Colliders *colliders = &client->play.colliders;
    if (!scene->modules && colliders->has_modules) scene->modules = create(client);
    Modules *modules = scene->modules;
    if (!modules) return;
    undo(client, modules);
    colliders_sync(colliders, &client->replica);
    colliders_retag(colliders, &client->replica);
    runtime_begin_tick(&modules->scripts, colliders->world->remains.count);
    sandbox_renew_time(modules->scripts.sandbox, NULL);
    world_collect(colliders->world);
    world_rename(colliders->world, &modules->player->instance, scene->owned.name, NULL);
    modules->player->user_id = client->play.own.user_id;
    modules->stepped = true;
}

static void keep_errors(PredictedScene *scene, const Scripts *scripts) {
    array_each(const ScriptLine, line, &scripts->lines) {
        if (line->kind != LINE_ERROR && line->kind != LINE_STOPPED) continue;
        scene->script_error.count = 0;
        bytes_append(&scene->script_error, line->text, strlen(line->text) + 1);
    }
}

void modules_step(TumbleClient *client, uint64_t number, Character *character, const PlayerInput *input) {
    Modules *modules = modules_of(client);
    if (!modules) return;
    Scripts *scripts = &modules->scripts;
    World *world = scripts->world;
    modules->player->input = *input;
    const Instance *own =
        character ? &character->settings.instance : colliders_local(modules->colliders, client->play.own.character);
    modules->player->character = own && own->class == &character_class ? own->id : NO_INSTANCE;
    if (character) character->player = modules->player->instance.id;

    modules->recording = modules->stepped = true;
    runtime_begin_tick(scripts, 0);
    runtime_settle(scripts);
    runtime_simulate(scripts);
    runtime_settle(scripts);
    task_cancel_all(scripts->sandbox);
    modules->recording = false;
    keep_errors(&client->play.prediction->scene, scripts);

    /* What the client simulates is the server's to say, and bounded. */
    array_each(const InstanceId, id, &modules->loosed)
        colliders_simulate(modules->colliders, &client->replica, *id, false);
    world_flush(world);
    for (uint32_t i = 0; i < modules->made.count; i++) {
        Instance *made = world_instance(world, modules->made.items[i]);
        if (made && !provisional_add(client, &modules->provisionals, made, number, i)) world_destroy(world, made);
    }
    modules->made.count = modules->loosed.count = 0;
    world_flush(world);
}

void modules_publish(TumbleClient *client) {
    Modules *modules = modules_of(client);
    if (!modules || !modules->stepped) return;
    modules->stepped = false;
    provisional_publish(client, &modules->provisionals);
}

void modules_notice(TumbleClient *client, const TumbleEvent *event) {
    Modules *modules = modules_of(client);
    if (modules && event->kind == TUMBLE_EVENT_ADDED) provisional_merge(client, &modules->provisionals, event);
}

bool modules_attribute(const TumbleClient *client, InstanceId id, const char *name, Value *value) {
    const Modules *modules = modules_of(client);
    const Instance *copy = modules ? colliders_local(modules->colliders, id) : NULL;
    if (!copy || map_get(&modules->done, undo_key(copy, UNDO_ATTRIBUTES, NULL)) == NO_INDEX) return false;
    *value = world_get_attribute(copy, name);
    if (value->type == TYPE_REFERENCE)
        value->reference = provisional_known_id(client, &modules->provisionals, value->reference);
    return true;
}

InstanceId modules_made_id(const TumbleClient *client, InstanceId local) {
    const Modules *modules = modules_of(client);
    return modules ? provisional_known_id(client, &modules->provisionals, local) : NO_INSTANCE;
}
