#include "client/core.h"
#include "client/provisional.h"
#include "script/bindings.h"
#include "script/sandbox/task.h"

#include <string.h>

/* A rollback runs a tick many times over, so the limits are far below the server's. */
enum { BUDGET = 100000, MEMORY_CAP = 16 << 20 };

typedef enum DeedKind { DEED_PLACE, DEED_ATTRIBUTES, DEED_ROW } DeedKind;

/* Something done to an instance of the server's. */
typedef struct Deed {
    DeedKind kind;
    InstanceId original, local;
    const Property *row;
} Deed;

struct Logic {
    Scripts scripts;
    Colliders *colliders;
    Player *player;
    const Replica *replica;
    bool recording, stepped;
    Array(Deed) deeds;
    Map done;                 /* by deed_key */
    Array(InstanceId) made;   /* in this tick */
    Array(InstanceId) loosed; /* copies whose `anchored` or `enabled` was written in it */
    Provisionals provisionals;
};

static Logic *logic_of(const TumbleClient *client) { return client->play.prediction->scene.logic; }

static uint64_t deed_key(const Instance *instance, DeedKind kind, const Property *row) {
    return map_key(instance->id.index, kind + (row ? class_property_index(instance->class, row) : 0));
}

static void note_change(void *context, const World *world, const Change *change) {
    (void)world;
    Logic *logic = context;
    const Instance *instance = change->instance;
    InstanceId original = logic->recording ? colliders_original(logic->colliders, instance->id) : NO_INSTANCE;
    if (!original.generation || change->kind == CHANGE_AUDIENCE) return;
    const Property *row = change->kind == CHANGE_PROPERTY || change->kind == CHANGE_PATCH ? change->property : NULL;
    if (row && !logic->colliders->mirrors.items[original.index].simulated &&
        (strcmp(row->name, "anchored") == 0 || strcmp(row->name, "enabled") == 0))
        array_push(&logic->loosed, original);
    DeedKind kind = change->kind == CHANGE_ATTRIBUTE ? DEED_ATTRIBUTES : row ? DEED_ROW : DEED_PLACE;
    if (map_get(&logic->done, deed_key(instance, kind, row)) != NO_INDEX) return;
    map_put(&logic->done, deed_key(instance, kind, row), 0);
    array_push(&logic->deeds, (Deed){kind, original, instance->id, row});
}

static void note_made(Scripts *scripts, const Instance *instance) {
    array_push(&((Logic *)scripts)->made, instance->id);
}

/* What is not simulated here is anchored or disabled, whatever the server says. Its clone is simulated. */
static void restore_switches(Scripts *scripts, const Instance *original, Instance *copy) {
    const Logic *logic = (Logic *)scripts;
    World *world = scripts->world;
    Instance *to = copy;
    for (const Instance *from = original; from && to; from = world_next_descendant(world, original, from)) {
        const Node *node = replica_node(logic->replica, colliders_original(logic->colliders, from->id));
        const char *name = class_is(to->class, &part_class)         ? "anchored"
                           : class_is(to->class, &constraint_class) ? "enabled"
                                                                    : NULL;
        const Value *served = node && name ? replica_property(logic->replica, node, name) : NULL;
        if (served) world_set_named(world, to, name, *served, NULL);
        to = world_next_descendant(world, copy, to);
    }
}

static Logic *create(TumbleClient *client) {
    static const ClassApi *const class_apis[] = {&instance_api,
                                                 &workspace_api,
                                                 &model_api,
                                                 &part_api,
                                                 &terrain_api,
                                                 &constraint_api,
                                                 &shared_players_api,
                                                 &shared_player_api,
                                                 &shared_character_api,
                                                 NULL};
    static const ScriptsEnd end = {class_apis, &shared_game_api, .made = note_made, .cloned = restore_switches};
    Colliders *colliders = &client->play.colliders;
    World *world = colliders->world;
    Instance *players = world_new(world, &players_class, NULL);
    Instance *player = players ? world_new(world, &player_class, NULL) : NULL;
    if (!player) return NULL;
    world_set_parent(world, player, players, NULL);
    Logic *logic = memory_new(1, sizeof *logic);
    *logic = (Logic){{world, players, .end = &end}, colliders, (Player *)player, &client->replica};
    colliders->scripted = true;
    for (uint32_t i = 0; i < colliders->mirrors.count; i++) colliders_mark_attributes(colliders, i);
    runtime_init(&logic->scripts, (SandboxDef){BUDGET, MEMORY_CAP, .in_client = true});
    logic->scripts.only_family = sandbox_add_family(logic->scripts.sandbox)->index;
    world_observe(world, (WorldObserver){note_change, logic});
    return logic;
}

void logic_destroy(Logic *logic) {
    if (!logic) return;
    world_unobserve(logic->scripts.world, logic);
    runtime_free(&logic->scripts);
    array_free(&logic->deeds);
    map_free(&logic->done);
    array_free(&logic->made);
    array_free(&logic->loosed);
    array_free(&logic->provisionals);
    free(logic);
}

/* The next sync restores what the server has set, and the next load what it has told the owner. That leaves defaults.
 */
static void undo_row(TumbleClient *client, const Deed *deed) {
    World *world = client->play.colliders.world;
    Instance *instance = world_instance(world, deed->local);
    const Property *row = deed->row;
    if (!instance || (row->flags & PROPERTY_DERIVED) || row->is_set ||
        (row->get && !(row->flags & PROPERTY_REPLICATED)))
        return;
    const Node *node = replica_node(&client->replica, deed->original);
    const Value *served = node ? replica_property(&client->replica, node, row->name) : NULL;
    Value value = row->type == TYPE_REFERENCE ? VALUE_NIL : served ? *served : property_default(row, world->def.metric);
    if (strcmp(row->name, "anchored") != 0 && strcmp(row->name, "enabled") != 0)
        world_set(world, instance, row, value, NULL);
}

static void undo(TumbleClient *client, Logic *logic) {
    Colliders *colliders = logic->colliders;
    logic->recording = true; /* they may have been given children of the server's */
    provisional_roll_back(client, &logic->provisionals);
    logic->recording = false;
    array_each(const Deed, deed, &logic->deeds) {
        if (deed->kind == DEED_ATTRIBUTES) {
            colliders_mark_attributes(colliders, deed->original.index);
            continue;
        }
        colliders_mark(colliders, deed->original.index);
        if (deed->kind != DEED_ROW) continue;
        undo_row(client, deed);
        owned_spoil(&client->play.prediction->scene.owned, deed->local);
    }
    logic->deeds.count = 0;
    map_free(&logic->done);
    for (Instance *player = &logic->player->instance; player->attributes && player->attributes->count;)
        world_set_attribute(colliders->world, player, player->attributes->items[0].name, VALUE_NIL, NULL);
}

void logic_roll_back(TumbleClient *client) {
    Scene *scene = &client->play.prediction->scene;
    Colliders *colliders = &client->play.colliders;
    if (!scene->logic && colliders->has_modules) scene->logic = create(client);
    Logic *logic = scene->logic;
    if (!logic) return;
    undo(client, logic);
    colliders_sync(colliders, &client->replica);
    colliders_retag(colliders, &client->replica);
    runtime_begin_tick(&logic->scripts, colliders->world->remains.count);
    world_collect(colliders->world);
    world_rename(colliders->world, &logic->player->instance, scene->owned.name, NULL);
    logic->player->user_id = client->play.own.user_id;
    logic->stepped = true;
}

static void keep_errors(Scene *scene, const Scripts *scripts) {
    array_each(const ScriptLine, line, &scripts->lines) {
        if (line->kind != LINE_ERROR && line->kind != LINE_STOPPED) continue;
        scene->script_error.count = 0;
        bytes_append(&scene->script_error, line->text, strlen(line->text) + 1);
    }
}

void logic_step(TumbleClient *client, uint64_t number, Character *character, const PlayerInput *input) {
    Logic *logic = logic_of(client);
    if (!logic) return;
    Scripts *scripts = &logic->scripts;
    World *world = scripts->world;
    logic->player->input = *input;
    const Instance *own =
        character ? &character->settings.instance : colliders_local(logic->colliders, client->play.own.character);
    logic->player->character = own && own->class == &character_class ? own->id : NO_INSTANCE;
    if (character) character->player = logic->player->instance.id;

    logic->recording = logic->stepped = true;
    runtime_begin_tick(scripts, 0);
    runtime_settle(scripts);
    runtime_simulate(scripts);
    runtime_settle(scripts);
    task_cancel_all(scripts->sandbox);
    logic->recording = false;
    keep_errors(&client->play.prediction->scene, scripts);

    /* What the client simulates is the server's to say, and bounded. */
    array_each(const InstanceId, id, &logic->loosed) colliders_simulate(logic->colliders, &client->replica, *id, false);
    world_flush(world);
    for (uint32_t i = 0; i < logic->made.count; i++) {
        Instance *made = world_instance(world, logic->made.items[i]);
        if (made && !provisional_add(client, &logic->provisionals, made, number, i)) world_destroy(world, made);
    }
    logic->made.count = logic->loosed.count = 0;
    world_flush(world);
}

void logic_publish(TumbleClient *client) {
    Logic *logic = logic_of(client);
    if (!logic || !logic->stepped) return;
    logic->stepped = false;
    provisional_publish(client, &logic->provisionals);
}

void logic_notice(TumbleClient *client, const TumbleEvent *event) {
    Logic *logic = logic_of(client);
    if (logic && event->kind == TUMBLE_EVENT_ADDED) provisional_merge(client, &logic->provisionals, event);
}

bool logic_attribute(const TumbleClient *client, InstanceId id, const char *name, Value *value) {
    const Logic *logic = logic_of(client);
    const Instance *copy = logic ? colliders_local(logic->colliders, id) : NULL;
    if (!copy || map_get(&logic->done, deed_key(copy, DEED_ATTRIBUTES, NULL)) == NO_INDEX) return false;
    *value = world_get_attribute(copy, name);
    if (value->type == TYPE_REFERENCE)
        value->reference = provisional_known_id(client, &logic->provisionals, value->reference);
    return true;
}

InstanceId logic_made_id(const TumbleClient *client, InstanceId local) {
    const Logic *logic = logic_of(client);
    return logic ? provisional_known_id(client, &logic->provisionals, local) : NO_INSTANCE;
}
