/* game:tween. A tween is known by its object's place in the registry, which holds it until its end is delivered. */
#include "script/bindings.h"
#include "script/easing.h"
#include "script/sandbox/library.h"
#include "world/classes/containers.h"

/* Its user value is its `completed` signal, once a script has asked for that. */
typedef struct TweenObject {
    uint32_t tag;
    int reference; /* 0 once its end has been delivered */
    uint32_t actor, group, bytes;
    bool arrived;
} TweenObject;

typedef struct Plan {
    Instance *instance;
    uint8_t easing;
    uint32_t count;
    TweenKey keys[TWEEN_MAX_KEYS];
} Plan;

enum { WORK_TWEEN = 300, WORK_KEY = 50 };
#define LONGEST_SECONDS 1e7

/* Of the value on top of the stack. */
static void add_key(lua_State *lua, Plan *plan, TweenKey key) {
    const char *name = key.property->name;
    sandbox_charge(lua, WORK_KEY);
    if (plan->count == TWEEN_MAX_KEYS) sandbox_raise(lua, "a tween has at most %d keyframes", TWEEN_MAX_KEYS);
    const TweenKey *before = plan->count ? &plan->keys[plan->count - 1] : NULL;
    if (key.at < 0 || key.at > 1 || (before && before->property == key.property && key.at <= before->at))
        sandbox_raise(lua, "%s: each keyframe's `at` must be later than the one before, from 0 to 1", name);
    Error err;
    if (!read_value(lua, -1, key.property->type, &key.value, &err) ||
        !world_check_value(world_of(lua), key.property, &key.value, &err))
        sandbox_raise(lua, "%s.%s: %s", plan->instance->name, name, err.text);
    plan->keys[plan->count++] = key;
}

/* The goal is on top: one value, or a list of values and of {at, value, easing} tables. */
static void add_goal(lua_State *lua, Plan *plan, const Property *property) {
    int goal = lua_gettop(lua);
    size_t count = lua_istable(lua, goal) ? lua_rawlen(lua, goal) : 0;
    bool one_quaternion = count && property->type == TYPE_QUAT && lua_rawgeti(lua, goal, 1) == LUA_TNUMBER;
    lua_settop(lua, goal);
    if (!count || one_quaternion) add_key(lua, plan, (TweenKey){property, 1, plan->easing});
    for (size_t i = 1; i <= count && !one_quaternion; i++) {
        TweenKey key = {property, (double)i / (double)count, plan->easing};
        if (lua_rawgeti(lua, goal, (lua_Integer)i) == LUA_TTABLE && !lua_rawlen(lua, -1)) {
            api_check_options(lua, goal + 1, (const char *const[]){"at", "value", "easing", NULL});
            key.at = api_number_option(lua, goal + 1, "at", key.at);
            key.easing = (uint8_t)api_choice_option(lua, goal + 1, "easing", easing_names, key.easing);
            if (!api_push_option(lua, goal + 1, "value")) sandbox_raise(lua, "a keyframe needs a `value`");
        }
        add_key(lua, plan, key);
        lua_settop(lua, goal);
    }
}

static TweenDef read_options(lua_State *lua, Plan *plan) {
    api_check_options(lua, 3, (const char *const[]){"seconds", "easing", "repeats", "reverses", NULL});
    double seconds = api_number_option(lua, 3, "seconds", 1), repeats = api_number_option(lua, 3, "repeats", 0);
    if (seconds < 0 || seconds > LONGEST_SECONDS) sandbox_raise(lua, "seconds: expected 0 to %g", LONGEST_SECONDS);
    plan->easing = (uint8_t)api_choice_option(lua, 3, "easing", easing_names, EASING_LINEAR);
    return (TweenDef){.ticks = (uint32_t)fmax(1, rint(seconds * TICKS_PER_SECOND)),
                      .repeats = repeats < 0 || repeats > 1e15 ? TWEEN_FOR_EVER : (int64_t)repeats,
                      .reverses = api_bool_option(lua, 3, "reverses", false)};
}

int tween_start(lua_State *lua) {
    api_check(lua, 1, TAG_GAME, "game");
    sandbox_charge(lua, WORK_TWEEN);
    Plan plan;
    plan.instance = check_instance(lua, 2, &instance_class);
    plan.count = 0;
    TweenDef def = read_options(lua, &plan);
    if (!lua_istable(lua, 4)) api_refuse_argument(lua, 4, "a table of goals");
    lua_settop(lua, 4);
    for (lua_Integer i = 1, count = order_push_keys(lua, 4); i <= count; i++) {
        lua_rawgeti(lua, 5, i);
        const Property *property = check_property(lua, plan.instance, -1);
        check_may(lua, plan.instance, deed_of_writing(plan.instance, property));
        if (!tween_can_move(property)) sandbox_raise(lua, "%s cannot be tweened", property->name);
        lua_rawget(lua, 4);
        add_goal(lua, &plan, property);
        lua_settop(lua, 5);
    }
    pay_for_flush(lua);
    Scripts *scripts = scripts_of(lua);
    const Actor *actor = scripts->sandbox->actor;
    def.instance = ((const Instance *)check_instance(lua, 2, &instance_class))->id;
    TweenObject *object = api_new(lua, TAG_TWEEN, sizeof *object, 1);
    lua_pushvalue(lua, -1);
    *object = (TweenObject){TAG_TWEEN, luaL_ref(lua, LUA_REGISTRYINDEX), actor->id, actor->group->index,
                            (uint32_t)tween_bytes(plan.count)};
    sandbox_hold(scripts->sandbox, actor->group, object->bytes);
    def.owner = object->group;
    def.keys = plan.keys;
    def.key_count = plan.count;
    def.user = (uint32_t)object->reference;
    tweens_start(&scripts->tweens, scripts->world, &def);
    return 1;
}

static bool has_time(void *context, uint32_t owner) {
    Sandbox *sandbox = context;
    ScriptGroup *group = sandbox->groups.items[owner];
    atomic_store_explicit(&sandbox->timed, group, memory_order_relaxed);
    sandbox_checkpoint(sandbox);
    return !group->stopped;
}

void tween_step_all(Scripts *scripts) {
    tweens_step(&scripts->tweens, scripts->world, has_time, scripts->sandbox);
    scripts->sandbox->timed = NULL;
}

void tween_deliver_ends(Scripts *scripts) {
    lua_State *lua = scripts->sandbox->main;
    for (uint32_t i = 0; i < scripts->tweens.ended.count; i++) {
        TweenEnd end = scripts->tweens.ended.items[i];
        lua_rawgeti(lua, LUA_REGISTRYINDEX, end.user);
        TweenObject *object = lua_touserdata(lua, -1);
        luaL_unref(lua, LUA_REGISTRYINDEX, object->reference);
        object->reference = 0;
        sandbox_hold(scripts->sandbox, scripts->sandbox->groups.items[object->group], -(ptrdiff_t)object->bytes);
        object->arrived = end.arrived;
        if (lua_getiuservalue(lua, -1, 1) != LUA_TNIL) signal_settle(lua, end.arrived);
        lua_pop(lua, 2);
    }
    scripts->tweens.ended.count = 0;
}

static bool was_stopped(void *context, uint32_t user) {
    const Scripts *scripts = context;
    lua_State *lua = scripts->sandbox->main;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, user);
    uint32_t actor = ((const TweenObject *)lua_touserdata(lua, -1))->actor;
    lua_pop(lua, 1);
    return map_get(&scripts->stopped, actor) != NO_INDEX;
}

void tween_cancel_stopped(Scripts *scripts) { tweens_cancel_if(&scripts->tweens, was_stopped, scripts); }

static uint32_t check_tween(lua_State *lua) {
    sandbox_charge(lua, WORK_CALL);
    return (uint32_t)((const TweenObject *)api_check(lua, 1, TAG_TWEEN, "a Tween"))->reference;
}

static int cancel(lua_State *lua) {
    tweens_cancel(&scripts_of(lua)->tweens, check_tween(lua));
    return 0;
}

static int get_playing(lua_State *lua) {
    return push_value(lua, value_bool(tweens_is_playing(&scripts_of(lua)->tweens, check_tween(lua))));
}

static int get_completed(lua_State *lua) {
    bool delivered = !check_tween(lua);
    if (lua_getiuservalue(lua, 1, 1) != LUA_TNIL) return 1;
    signal_new(lua);
    if (delivered) signal_settle(lua, ((const TweenObject *)lua_touserdata(lua, 1))->arrived);
    lua_pushvalue(lua, -1);
    lua_setiuservalue(lua, 1, 1);
    return 1;
}

static const ApiMember members[] = {
    METHOD("cancel", cancel, "", NULL, "Stops it where it is."),
    GETTER("playing", get_playing, "boolean", "False once it has arrived or been cancelled."),
    OWN_SIGNAL("completed", get_completed, "arrived: boolean",
               "It has ended; with false if it was cancelled or replaced, or its instance destroyed. A `wait` after "
               "that returns at once."),
};

const ApiType tween_api = {"Tween", TAG_TWEEN, MEMBERS(members), .doc = "What `game:tween` returns."};
