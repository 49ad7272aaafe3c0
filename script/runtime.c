/* Keeps a sandbox in step with a world. */
#include "base/clock.h"
#include "script/bindings.h"

#include <string.h>

static void take_output(void *context, OutputKind kind, const char *script, const char *text) {
    Scripts *scripts = context;
    if (scripts->end->overhear) scripts->end->overhear(scripts, kind, script, text);
    scripts_say(scripts,
                kind == OUTPUT_PRINT     ? LINE_PRINT
                : kind == OUTPUT_WARNING ? LINE_WARNING
                : kind == OUTPUT_ERROR   ? LINE_ERROR
                                         : LINE_STOPPED,
                script, text);
}

static void note_ended(void *context, const Actor *actor) {
    Scripts *scripts = context;
    run_free(scripts, actor->user);
    if (actor->state == ACTOR_ENDED) return;
    map_put(&scripts->stopped, actor->id, actor->state);
    scripts->must_clear_up = scripts->must_tell_stopped = true;
}

/* A runaway's last tick is not left for the physics to choke on. What it built before that stays. */
static void destroy_what_runaways_made(Scripts *scripts) {
    World *world = scripts->world;
    for (uint32_t i = 0; i < world->instances.count; i++) {
        const Record *record = record_at(scripts, i);
        if (!record || !record->maker || record->made_tick != world->tick) continue;
        uint32_t why = map_get(&scripts->stopped, record->maker);
        if (why != NO_INDEX && why != ACTOR_ENDED && why != ACTOR_OVER_STACK) world_destroy(world, world_at(world, i));
    }
}

static void sweep(Scripts *scripts) {
    sandbox_sweep(scripts->sandbox);
    if (scripts->must_clear_up) destroy_what_runaways_made(scripts);
    if (scripts->must_tell_stopped && scripts->end->stopped) scripts->end->stopped(scripts);
    scripts->must_clear_up = scripts->must_tell_stopped = false;
}

void runtime_settle(Scripts *scripts) {
    sweep(scripts);
    while (scripts->starts.count || scripts->sandbox->ended.count) {
        run_start_queued(scripts);
        sweep(scripts);
    }
}

static bool is_of_tag(ChangeKind kind) { return kind == CHANGE_TAG_ADDED || kind == CHANGE_TAG_REMOVED; }

static bool push_change_signal(Scripts *scripts, const Instance *instance, ChangeKind kind) {
    if (is_of_tag(kind))
        return push_heard_signal(scripts, scripts->world->workspace,
                                 kind == CHANGE_TAG_ADDED ? "tagAdded" : "tagRemoved");
    return push_heard_signal(scripts, instance, kind == CHANGE_ATTRIBUTE ? "attributeChanged" : "changed");
}

static void queue_change(Scripts *scripts, const Instance *instance, const char *name, ChangeKind kind) {
    const Record *firing = record_at(scripts, (is_of_tag(kind) ? scripts->world->workspace : instance)->id.index);
    if (!(scripts->server || runs_local_scripts(scripts)) || !firing || !firing->has_signals) return;
    const Actor *author = scripts->sandbox->actor;
    sandbox_spend(scripts->sandbox, WORK_WRITE);
    PendingChange change = {instance->id, author ? author->id : 0, kind};
    if (!push_change_signal(scripts, instance, kind)) return;
    lua_pop(scripts->sandbox->main, 1);
    sandbox_spend(scripts->sandbox, WORK_THREAD);
    change.name = strings_intern(&scripts->world->strings, name);
    array_push(&scripts->changes, change);
}

static void review_scripts_in(Scripts *scripts, const Instance *top) {
    for (const Instance *below = top; below; below = world_next_descendant(scripts->world, top, below)) {
        sandbox_spend(scripts->sandbox, WORK_INSTANCE / 2);
        if (below->class->base == &lua_source_class) run_review(scripts, below);
    }
}

static void notice(void *context, const World *world, const Change *change) {
    (void)world;
    Scripts *scripts = context;
    const Instance *instance = change->instance;
    bool is_code = instance->class->base == &lua_source_class;
    sandbox_spend(scripts->sandbox, WORK_WRITE);
    switch (change->kind) {
    case CHANGE_PARENT:
        review_scripts_in(scripts, instance);
        queue_change(scripts, instance, "parent", CHANGE_PROPERTY);
        break;
    case CHANGE_DESTROYED:
        if (is_code) run_reset(scripts, instance);
        break;
    case CHANGE_PROPERTY:
        if (is_code && strcmp(change->property->name, "source") == 0) run_renew(scripts, instance);
        if (strcmp(change->property->name, "shared") == 0)
            review_scripts_in(scripts, instance);
        else if (is_code)
            run_review(scripts, instance);
        queue_change(scripts, instance, change->property->name, CHANGE_PROPERTY);
        break;
    case CHANGE_ATTRIBUTE:
    case CHANGE_TAG_ADDED:
    case CHANGE_TAG_REMOVED: queue_change(scripts, instance, change->attribute, change->kind); break;
    default: break;
    }
}

void runtime_init(Scripts *scripts, SandboxDef limits) {
    limits.ticks_per_second = TICKS_PER_SECOND;
    limits.output = take_output;
    limits.ended = note_ended;
    limits.context = scripts;
    limits.clock_ns = clock_now_ns;
    scripts->sandbox = sandbox_create(&limits);
    objects_install(scripts->sandbox->main);
    const ApiType *const types[] = {scripts->end->game_api, &instance_api.type, &globals_api};
    for (size_t i = 0; i < COUNT_OF(types); i++) api_install(scripts->sandbox->main, types[i]);
    world_observe(scripts->world, (WorldObserver){notice, scripts});
    signal_new(scripts->sandbox->main);
    scripts->simulated = luaL_ref(scripts->sandbox->main, LUA_REGISTRYINDEX);
    review_scripts_in(scripts, scripts->world->storage);
    review_scripts_in(scripts, scripts->world->workspace);
}

void runtime_free(Scripts *scripts) {
    world_unobserve(scripts->world, scripts);
    array_each(Actor *, actor, &scripts->sandbox->actors) run_free(scripts, (*actor)->user);
    array_each(PendingChange, change, &scripts->changes) strings_release(&scripts->world->strings, change->name);
    sandbox_destroy(scripts->sandbox);
    array_each(Record *, page, &scripts->record_pages) memory_free(*page);
    array_free(&scripts->record_pages);
    array_free(&scripts->starts);
    array_free(&scripts->spawns);
    array_free(&scripts->file_modules);
    array_free(&scripts->changes);
    array_free(&scripts->groups_to_review);
    map_free(&scripts->groups_named);
    array_free(&scripts->lines);
    array_free(&scripts->found);
    array_free(&scripts->flattened);
    array_free(&scripts->orphans.roots);
    tweens_free(&scripts->tweens);
    map_free(&scripts->stopped);
    arena_free(&scripts->tick_memory);
}

void runtime_begin_tick(Scripts *scripts, uint32_t spent_remains) {
    const World *world = scripts->world;
    scripts->lines.count = 0;
    arena_reset(&scripts->tick_memory);
    map_free(&scripts->stopped);
    for (uint32_t i = 0; i < spent_remains; i++) object_retire(scripts, world_at(world, world->remains.items[i]));
    collector_begin_tick(scripts->sandbox);
    sandbox_renew_budgets(scripts->sandbox);
}

void runtime_simulate(Scripts *scripts) {
    lua_State *lua = scripts->sandbox->main;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, scripts->simulated);
    lua_pushnumber(lua, 1.0 / TICKS_PER_SECOND);
    scripts->simulating = true;
    signal_fire(lua, 1);
    scripts->simulating = false;
    prediction_keys_assign(scripts);
}

/* Handlers may add more, until their budgets stop them. What a runaway changed is not told to others. */
void runtime_deliver_changes(Scripts *scripts) {
    lua_State *lua = scripts->sandbox->main;
    for (uint32_t i = 0; i < scripts->changes.count; i++) {
        PendingChange change = scripts->changes.items[i];
        if (scripts->sandbox->ended.count) sweep(scripts);
        const Instance *instance = world_remains(scripts->world, change.instance);
        if (instance && map_get(&scripts->stopped, change.author) == NO_INDEX &&
            push_change_signal(scripts, instance, change.kind)) {
            int count = is_of_tag(change.kind) ? push_instance(lua, instance) : 0;
            lua_pushstring(lua, change.name);
            signal_fire(lua, count + 1);
        }
        strings_release(&scripts->world->strings, change.name);
    }
    scripts->changes.count = 0;
}
