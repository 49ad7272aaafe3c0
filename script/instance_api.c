/* What every instance has. */
#include "script/bindings.h"
#include "script/sandbox/library.h"
#include "script/sandbox/task.h"
#include "world/audience.h"
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"

#include <string.h>

static Instance *self(lua_State *lua) { return check_instance(lua, 1, &instance_class); }
static const InstanceObject *self_object(lua_State *lua) { return api_check(lua, 1, TAG_INSTANCE, "an Instance"); }
/* NULL once destroyed: it then has no parent and no children. */
static const Instance *self_if_alive(lua_State *lua) { return world_instance(world_of(lua), self_object(lua)->id); }

static const Class *check_class(lua_State *lua, int index) {
    const char *name = api_check_text(lua, index);
    Suggestion suggestion;
    const Class *class = class_find(name, &suggestion);
    sandbox_charge(lua, class ? WORK_CALL : WORK_LINE);
    if (!class) sandbox_raise(lua, "there is no class \"%.60s\"%s", name, suggestion.hint);
    return class;
}

static Instance *check_not_built_in(lua_State *lua, const char *verb) {
    Instance *instance = self(lua);
    if (instance->class->flags & CLASS_BUILT_IN) sandbox_raise(lua, "%s cannot be %s", instance->name, verb);
    return instance;
}

static void claim(Scripts *scripts, const Instance *instance) {
    const Actor *actor = scripts->sandbox->actor;
    Record *record = record_of(scripts, instance);
    record->maker = actor->id;
    record->group = actor->group->index;
    record->made_tick = scripts->world->tick;
    sandbox_spend(scripts->sandbox, WORK_INSTANCE);
    object_weigh(scripts, instance);
    prediction_keys_note(scripts, instance);
    if (scripts->end->made) scripts->end->made(scripts, instance);
}

static void write_attribute(lua_State *lua, Instance *instance, int name_index, int value_index) {
    sandbox_charge(lua, WORK_WRITE);
    check_may(lua, instance, DEED_WRITE);
    Value name, value;
    Error err;
    const char *text = api_check_text(lua, name_index);
    if (!read_value(lua, name_index, TYPE_STRING, &name, &err) ||
        !read_value(lua, value_index, TYPE_NIL, &value, &err) ||
        !world_set_attribute(world_of(lua), instance, text, value, &err))
        sandbox_raise(lua, "%s: attribute \"%.60s\": %s", instance->name, text, err.text);
    object_weigh(scripts_of(lua), instance);
}

static void write_attributes(lua_State *lua, Instance *instance) {
    int table = lua_gettop(lua);
    if (!lua_istable(lua, table))
        sandbox_raise(lua, "attributes: expected a table, found %s", api_describe(lua, table));
    for (lua_Integer i = 1, count = order_push_keys(lua, table); i <= count; i++) {
        lua_rawgeti(lua, table + 1, i);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, table);
        write_attribute(lua, instance, table + 2, table + 3);
        lua_settop(lua, table + 1);
    }
}

static void note_placed(Scripts *scripts, const Instance *instance) {
    if (scripts->end->placed) scripts->end->placed(scripts, instance);
}

static void place(lua_State *lua, Instance *instance, int parent_index) {
    Instance *parent = lua_isnil(lua, parent_index) ? NULL : check_instance(lua, parent_index, &instance_class);
    Error err;
    sandbox_charge(lua, WORK_WRITE);
    if (!world_groups_admit(world_of(lua), instance, parent, &err) ||
        !world_set_parent(world_of(lua), instance, parent, &err)) {
        sandbox_spend(sandbox_of(lua), WORK_LINE);
        sandbox_raise(lua, "%s", err.text);
    }
    note_placed(scripts_of(lua), instance);
}

/* Has the instance, its properties and its parent. Properties are written in their own order, as a world file's are. */
static int fill_and_place(lua_State *lua) {
    Instance *instance = self(lua);
    uint64_t given = 0;
    for (lua_Integer i = 1, count = lua_isnil(lua, 2) ? 0 : order_push_keys(lua, 2); i <= count; i++) {
        bool of_attributes = lua_rawgeti(lua, 4, i) == LUA_TSTRING && strcmp(lua_tostring(lua, -1), "attributes") == 0;
        if (!of_attributes)
            given |= UINT64_C(1) << class_property_index(instance->class, check_property(lua, instance, -1));
        lua_pop(lua, 1);
    }
    for (uint32_t i = 0; given; i++, given >>= 1) {
        const Property *property = given & 1 ? class_property(instance->class, i) : NULL;
        if (property && api_push_option(lua, 2, property->name)) write_property(lua, instance, property, -1);
        lua_settop(lua, 3);
    }
    if (api_push_option(lua, 2, "attributes")) write_attributes(lua, instance);
    place(lua, instance, 3);
    return 0;
}

/* With the parent or nil at 1, the class at 2 and the properties at 3. If anything is refused, nothing is left. */
static int make(lua_State *lua) {
    lua_settop(lua, 3);
    const Class *class = check_class(lua, 2);
    if (class->flags & (CLASS_ABSTRACT | CLASS_BUILT_IN)) sandbox_raise(lua, "scripts cannot make a %s", class->name);
    if (!lua_isnil(lua, 3) && !lua_istable(lua, 3)) api_refuse_argument(lua, 3, "a table of properties");
    Error err;
    Instance *instance = world_new(world_of(lua), class, &err);
    if (!instance) sandbox_raise(lua, "%s", err.text);
    claim(scripts_of(lua), instance);
    push_instance(lua, instance);
    lua_pushcfunction(lua, fill_and_place);
    lua_pushvalue(lua, 4);
    lua_pushvalue(lua, 3);
    lua_pushvalue(lua, 1);
    if (lua_pcall(lua, 3, 0, 0) == LUA_OK) return 1;
    world_destroy(world_of(lua), instance);
    return lua_error(lua);
}

Instance *make_child(lua_State *lua, Instance *parent, const Class *class) {
    lua_pushcfunction(lua, make);
    push_instance(lua, parent);
    lua_pushstring(lua, class->name);
    lua_call(lua, 2, 1);
    Instance *made = check_instance(lua, -1, class);
    lua_pop(lua, 1);
    return made;
}

static int add(lua_State *lua) {
    self(lua);
    return make(lua);
}

static int make_without_parent(lua_State *lua) {
    check_class(lua, 1);
    if (!lua_isnoneornil(lua, 2) && !lua_istable(lua, 2)) api_refuse_argument(lua, 2, "a table of properties");
    lua_pushnil(lua);
    lua_insert(lua, 1);
    return make(lua);
}

static int clone(lua_State *lua) {
    World *world = world_of(lua);
    const Instance *original = check_not_built_in(lua, "cloned");
    pay_for_flush(lua);
    for (const Instance *below = original; below; below = world_next_descendant(world, original, below))
        sandbox_charge(lua, WORK_INSTANCE);
    Error err;
    Instance *copy = world_clone(world, original, &err);
    if (!copy) sandbox_raise(lua, "%s", err.text);
    if (scripts_of(lua)->end->cloned) scripts_of(lua)->end->cloned(scripts_of(lua), original, copy);
    for (const Instance *below = copy; below; below = world_next_descendant(world, copy, below))
        claim(scripts_of(lua), below);
    note_placed(scripts_of(lua), copy);
    return push_instance(lua, copy);
}

static int destroy(lua_State *lua) {
    sandbox_charge(lua, WORK_WRITE);
    if (self_if_alive(lua))
        world_destroy(world_of(lua), check_may(lua, check_not_built_in(lua, "destroyed"), DEED_GOVERN));
    return 0;
}

static int find(lua_State *lua) {
    const Instance *top = self_if_alive(lua);
    const char *path = api_check_text(lua, 2);
    sandbox_charge(lua, WORK_CALL + strlen(path));
    return push_instance(lua, top ? world_find(world_of(lua), top, path) : NULL);
}

/* The fourth argument is the tick at which it gives up. */
static int look_again(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    lua_settop(lua, 4);
    find(lua);
    if (!lua_isnil(lua, -1) || !self_if_alive(lua) || (double)sandbox_of(lua)->tick >= lua_tonumber(lua, 4)) return 1;
    return task_sleep(lua, look_again);
}

static int wait_for(lua_State *lua) {
    double seconds = lua_isnoneornil(lua, 3) ? INFINITY : api_check_finite(lua, 3);
    lua_settop(lua, 3);
    lua_pushnumber(lua, (double)sandbox_of(lua)->tick + seconds * TICKS_PER_SECOND);
    return look_again(lua, LUA_OK, 0);
}

static int find_descendant(lua_State *lua) {
    const Instance *top = self_if_alive(lua);
    const char *name = api_check_text(lua, 2);
    if (top)
        world_each_descendant(world_of(lua), below, top) {
            sandbox_charge(lua, WORK_VISIT);
            if (strcmp(below->name, name) == 0) return push_instance(lua, below);
        }
    return push_instance(lua, NULL);
}

static int send_message(lua_State *lua) {
    self(lua);
    api_check_text(lua, 2);
    sandbox_charge(lua, WORK_CALL);
    lua_getfield(lua, 1, "messaged");
    lua_replace(lua, 1);
    signal_fire(lua, lua_gettop(lua) - 1);
    return 0;
}

static int get_children(lua_State *lua) {
    const Instance *parent = self_if_alive(lua);
    lua_Integer count = 0;
    lua_newtable(lua);
    if (parent)
        world_each_child(world_of(lua), child, parent) append_instance(lua, child, &count);
    return 1;
}

static int get_descendants(lua_State *lua) {
    const Instance *top = self_if_alive(lua);
    lua_Integer count = 0;
    lua_newtable(lua);
    if (top)
        world_each_descendant(world_of(lua), below, top) append_instance(lua, below, &count);
    return 1;
}

static int find_ancestor(lua_State *lua) {
    const Instance *above = self_if_alive(lua);
    const Class *class = check_class(lua, 2);
    while (above && (above = world_at(world_of(lua), above->parent)) && !class_is(above->class, class))
        sandbox_charge(lua, WORK_VISIT);
    return push_instance(lua, above);
}

static int is_a(lua_State *lua) {
    return push_value(lua, value_bool(class_is(self_object(lua)->class, check_class(lua, 2))));
}

static int set_attribute(lua_State *lua) {
    write_attribute(lua, self(lua), 2, 3);
    return 0;
}

static int get_attribute(lua_State *lua) {
    const Instance *instance = world_remains(world_of(lua), self_object(lua)->id);
    const char *name = api_check_text(lua, 2);
    sandbox_charge(lua, WORK_CALL);
    return push_exact_value(lua, instance ? world_get_attribute(instance, name) : VALUE_NIL);
}

static int get_attributes(lua_State *lua) {
    const Instance *instance = world_remains(world_of(lua), self_object(lua)->id);
    lua_newtable(lua);
    for (uint32_t i = 0; instance && instance->attributes && i < instance->attributes->count; i++) {
        sandbox_charge(lua, WORK_CALL);
        push_exact_value(lua, instance->attributes->items[i].value);
        lua_setfield(lua, -2, instance->attributes->items[i].name);
    }
    return 1;
}

static int choose_player(lua_State *lua, bool included) {
    Instance *instance = check_may(lua, self(lua), DEED_SIMULATE);
    InstanceId player = check_player_id(lua, 2);
    if (instance->replication != REPLICATE_CHOSEN)
        sandbox_raise(lua, "%s: set its replication to \"chosen\" before choosing who sees it", instance->name);
    sandbox_charge(lua, WORK_WRITE + (instance->audience ? instance->audience->count : 0));
    world_audience_set(world_of(lua), instance, player, included);
    object_weigh(scripts_of(lua), instance);
    return 0;
}

static int show_to(lua_State *lua) { return choose_player(lua, true); }
static int hide_from(lua_State *lua) { return choose_player(lua, false); }

static int is_shown_to(lua_State *lua) {
    return push_value(lua, value_bool(world_audience_has(self(lua), check_player_id(lua, 2))));
}

static int set_owner(lua_State *lua) {
    Instance *instance = check_may(lua, self(lua), DEED_SIMULATE);
    const Player *player =
        lua_isnoneornil(lua, 2) ? NULL : (Player *)world_instance(world_of(lua), check_player_id(lua, 2));
    sandbox_charge(lua, WORK_WRITE);
    world_set_owner(world_of(lua), instance, player ? player->user_id : 0);
    return 0;
}

static int get_class_name(lua_State *lua) { return push_value(lua, value_string(self_object(lua)->class->name)); }
static int get_destroyed(lua_State *lua) { return push_value(lua, value_bool(!self_if_alive(lua))); }

static int get_parent(lua_State *lua) {
    const Instance *instance = self_if_alive(lua);
    return push_instance(lua, instance ? world_at(world_of(lua), instance->parent) : NULL);
}

static int set_parent(lua_State *lua) {
    Instance *instance = check_may(lua, check_not_built_in(lua, "moved"), DEED_GOVERN);
    if (!lua_isnil(lua, 3) && !api_test(lua, 3, TAG_INSTANCE))
        sandbox_raise(lua, "%s.parent: expected an instance or nil, found %s", instance->name, api_describe(lua, 3));
    world_each_descendant(world_of(lua), below, instance) sandbox_charge(lua, WORK_VISIT);
    place(lua, instance, 3);
    return 0;
}

static const ApiMember members[] = {
    FUNCTION("new", make_without_parent, "className: string, properties?: table", "Instance",
             "Makes one without a parent. It is freed if it has none and nothing refers to it."),
    GETTER("className", get_class_name, "string", "The name of its class."),
    ACCESSOR("parent", get_parent, set_parent, "Instance?", "What holds it. It acts only while under `workspace`."),
    GETTER("destroyed", get_destroyed, "boolean", "Once true, it cannot be changed. Its `name` stays readable."),
    METHOD("add", add, "className: string, properties?: table", "Instance",
           "Makes a child. `properties` may also hold a table of `attributes`."),
    METHOD("find", find, "path: string", "Instance?", "Follows names joined by `/`, such as `Mill/Crate#2`."),
    METHOD("waitFor", wait_for, "path: string, seconds?: number", "Instance?",
           "As `find`, but waits until it is there. Nil once the seconds are up, or this is destroyed."),
    METHOD("findDescendant", find_descendant, "name: string", "Instance?", "The first of that name at any depth."),
    METHOD("getChildren", get_children, "", "Instance[]", "In the order that they were added in."),
    METHOD("getDescendants", get_descendants, "", "Instance[]", "Depth first."),
    METHOD("findAncestor", find_ancestor, "className: string", "Instance?", "The nearest one of that class."),
    METHOD("isA", is_a, "className: string", "boolean", "Whether it is of that class or one built on it."),
    METHOD("clone", clone, "", "Instance",
           "A copy with its descendants and no parent. References within it lead to the copies."),
    METHOD("destroy", destroy, "", NULL, "Ends it and its descendants for good. A second call does nothing."),
    METHOD("setAttribute", set_attribute, "name: string, value: any", NULL,
           "Stores a boolean, number, string, Vector3, CFrame, Color3 or instance, which clients see. Nil removes it."),
    METHOD("getAttribute", get_attribute, "name: string", "any", "Nil if there is none."),
    METHOD("getAttributes", get_attributes, "", "table<string, any>", "All of them."),
    METHOD("addTag", tags_add, "tag: string", NULL, "Adds one to `tags`, unless it is there."),
    METHOD("removeTag", tags_remove, "tag: string", NULL, "Takes one out of `tags`, if it is there."),
    METHOD("hasTag", tags_has, "tag: string", "boolean", "Whether it is in `tags`."),
    METHOD("sendMessage", send_message, "topic: string, ...: any", NULL,
           "Fires its `messaged` at once, with any values."),
    METHOD("showTo", show_to, "player: Player", NULL,
           "Lets that player see it, if its `replication` is `chosen`. A clone is shown to nobody."),
    METHOD("hideFrom", hide_from, "player: Player", NULL, "Undoes `showTo`."),
    METHOD("isShownTo", is_shown_to, "player: Player", "boolean", "Whether `showTo` chose that player."),
    METHOD("setOwner", set_owner, "player: Player?", NULL,
           "Lets that player's client change its own copy of it and its descendants, until the server next writes the "
           "same thing. Nil ends it."),
    SIGNAL("changed", "property: string",
           "A script or tween wrote a new value. What the physics moves does not count."),
    SIGNAL("messaged", "topic: string, ...: any", "A script called its `sendMessage`."),
    SIGNAL("attributeChanged", "name: string", "An attribute was set or removed."),
};

const ClassApi instance_api = {&instance_class, {"Instance", TAG_NONE, MEMBERS(members)}};
