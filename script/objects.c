/* An instance as a Lua value. Every class is bound by this one piece of code, from its properties and its ClassApi.
 *
 * The object's user value is the table of its signals, and after the instance has been collected its last name. */
#include "script/bindings.h"
#include "script/sandbox/library.h"
#include "world/audience.h"
#include "world/classes/collision_group.h"
#include "world/classes/containers.h"
#include "world/classes/mesh_part.h"
#include "world/classes/terrain.h"

#include <string.h>

/* What the physics, the network and the indices keep for an instance, roughly. */
enum { INSTANCE_OVERHEAD_BYTES = 512, WORK_FLUSHED = 100 };

static const InstanceObject *check_object(lua_State *lua, int index, const Class *class) {
    const InstanceObject *object = api_test(lua, index, TAG_INSTANCE);
    if (object && class_is(object->class, class)) return object;
    char expected[64];
    snprintf(expected, sizeof expected, "%s %s", class == &instance_class ? "an" : "a", class->name);
    api_refuse_argument(lua, index, expected);
}

static const char *name_of(lua_State *lua, int index) {
    const Instance *instance = world_remains(world_of(lua), check_object(lua, index, &instance_class)->id);
    if (instance) return instance->name;
    lua_getiuservalue(lua, index, 1);
    const char *name = lua_tostring(lua, -1);
    lua_pop(lua, 1);
    return name;
}

void *check_instance(lua_State *lua, int index, const Class *class) {
    Instance *instance = world_instance(world_of(lua), check_object(lua, index, class)->id);
    if (!instance) sandbox_raise(lua, "%s has been destroyed", name_of(lua, index));
    return instance;
}

InstanceId check_player_id(lua_State *lua, int index) { return check_object(lua, index, &player_class)->id; }

void pay_for_flush(lua_State *lua) {
    if (scripts_of(lua)->end->refresh) scripts_of(lua)->end->refresh(scripts_of(lua));
    sandbox_charge(lua, WORK_FLUSHED * (uint64_t)world_of(lua)->dirty.count);
    world_flush(world_of(lua));
}

static size_t value_bytes(Value value) {
    size_t bytes = value.type == TYPE_STRING    ? strlen(value.string)
                   : value.type == TYPE_NUMBERS ? value.numbers.count * sizeof(float)
                                                : 0;
    for (uint32_t i = 0; value.type == TYPE_STRINGS && i < value.strings.count; i++)
        bytes += sizeof(Value) + strlen(value.strings.items[i]);
    return bytes;
}

static bool has_any_size(const Property *property) {
    return (property->type == TYPE_STRING && !property->choices) || property->type == TYPE_NUMBERS ||
           property->type == TYPE_STRINGS;
}

void object_weigh(Scripts *scripts, const Instance *instance) {
    Record *record = record_of(scripts, instance);
    size_t bytes = record->maker ? instance->class->size + INSTANCE_OVERHEAD_BYTES : 0;
    for (const Class *class = instance->class; class; class = class->base)
        for (const Property *property = class->properties;
             property && property < class->properties + class->property_count; property++)
            if (has_any_size(property)) bytes += value_bytes(world_get(scripts->world, instance, property));
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        const Attribute *attribute = &instance->attributes->items[i];
        bytes += 2 * sizeof *attribute + strlen(attribute->name) + value_bytes(attribute->value);
    }
    if (instance->audience) bytes += instance->audience->count * sizeof(InstanceId);
    Sandbox *sandbox = scripts->sandbox;
    sandbox_spend(sandbox, bytes / 64);
    sandbox_hold(sandbox, sandbox->groups.items[record->holder], -(ptrdiff_t)record->bytes);
    if (bytes > record->bytes) record->holder = sandbox->actor->group->index;
    record->bytes = (uint32_t)bytes;
    sandbox_hold(sandbox, sandbox->groups.items[record->holder], (ptrdiff_t)bytes);
}

/* Now, and not in a flush whose time counts for no script. */
static void fit_mesh(const Instance *mesh) {
    PhysShape shape;
    mesh->class->shape(mesh, &shape);
}

static void note_groups(lua_State *lua, const Instance *instance, const Property *property, Value value) {
    if (value.type == TYPE_STRING && strcmp(property->name, "collisionGroup") == 0)
        advice_note_group(lua, value.string);
    if (value.type != TYPE_STRINGS || instance->class != &collision_group_class) return;
    for (uint32_t i = 0; i < value.strings.count; i++) advice_note_group(lua, value.strings.items[i]);
}

/* These have the whole height field built again. */
static void terrain_pay_for_write(lua_State *lua, const Instance *terrain, const Property *property) {
    uint64_t side = ((const Terrain *)terrain)->resolution;
    object_weigh(scripts_of(lua), terrain);
    if (property->type == TYPE_NUMBERS || strcmp(property->name, "size") == 0 ||
        strcmp(property->name, "resolution") == 0)
        sandbox_charge(lua, side * side * WORK_VISIT);
}

void *check_may(lua_State *lua, void *instance, Deed deed) {
    Scripts *scripts = scripts_of(lua);
    Error err;
    if (scripts->end->may && !scripts->end->may(scripts, instance, deed, &err)) sandbox_raise(lua, "%s", err.text);
    return instance;
}

void write_property(lua_State *lua, Instance *instance, const Property *property, int value_index) {
    check_may(lua, instance, deed_of_writing(instance, property));
    sandbox_charge(lua, WORK_WRITE);
    Value value;
    Error err;
    bool written = !(property->flags & PROPERTY_FILE_ONLY) || fail(&err, "only a world file can set it");
    written = written && read_value(lua, value_index, property->type, &value, &err) &&
              world_set(world_of(lua), instance, property, value, &err);
    if (!written) sandbox_raise(lua, "%s.%s: %s", instance->name, property->name, err.text);
    if (instance->class == &mesh_part_class) fit_mesh(instance);
    note_groups(lua, instance, property, value);
    if (instance->class == &terrain_class)
        terrain_pay_for_write(lua, instance, property);
    else if (has_any_size(property))
        object_weigh(scripts_of(lua), instance);
}

const Property *check_property(lua_State *lua, const Instance *instance, int name_index) {
    const char *name = api_to_text(lua, name_index, NULL);
    Suggestion suggestion;
    const Property *property = class_find_property(instance->class, name, &suggestion);
    sandbox_charge(lua, property ? WORK_WRITE : WORK_LINE);
    if (!property && strcmp(name, "parent") == 0)
        sandbox_raise(lua, "parent cannot be given here; assign it, or call :add on the parent");
    if (!property) sandbox_raise(lua, "%s has no property \"%.60s\"%s", instance->class->name, name, suggestion.hint);
    lua_pop(lua, 1);
    return property;
}

/* ---- Metamethods. The upvalue maps each name to a method, a MemberBox or, as light userdata, a property. ---- */

static _Noreturn void refuse_member(lua_State *lua) {
    const InstanceObject *object = lua_touserdata(lua, 1);
    const World *world = world_of(lua);
    size_t length;
    Suggestion suggestion = {.typed = api_to_text(lua, 2, &length)};
    api_offer_names(lua, lua_upvalueindex(1), &suggestion);
    const Instance *instance = world_instance(world, object->id);
    if (instance && length <= WORLD_MAX_NAME_BYTES && world_find_child(world, instance, suggestion.typed, length))
        snprintf(suggestion.hint, sizeof suggestion.hint, "; its child is :find(\"%.60s\")", suggestion.typed);
    sandbox_raise(lua, "%s (a %s) has no member \"%.60s\"%s%s", name_of(lua, 1), object->class->name, suggestion.typed,
                  api_missing_member_advice(lua), suggestion.hint);
}

static int read_property(lua_State *lua, const Property *property) {
    const World *world = world_of(lua);
    const Instance *instance = world_remains(world, ((const InstanceObject *)lua_touserdata(lua, 1))->id);
    if (!instance && strcmp(property->name, "name") == 0) return push_value(lua, value_string(name_of(lua, 1)));
    if (!instance) sandbox_raise(lua, "%s has been destroyed, so %s cannot be read", name_of(lua, 1), property->name);
    Value value;
    if (scripts_of(lua)->end->read && scripts_of(lua)->end->read(lua, instance, property, &value))
        return push_value(lua, value);
    if (property->flags & PROPERTY_LIVE) pay_for_flush(lua);
    return push_value(lua, world_get(world, instance, property));
}

/* Of the instance at 1. */
static void push_signals(lua_State *lua, const Instance *instance) {
    if (lua_getiuservalue(lua, 1, 1) == LUA_TTABLE) return;
    lua_pop(lua, 1);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setiuservalue(lua, 1, 1);
    record_of(scripts_of(lua), instance)->has_signals = true;
}

void push_renewed_signal(lua_State *lua, const Instance *instance, const char *name) {
    push_signals(lua, instance);
    if (lua_getfield(lua, -1, name) != LUA_TNIL) signal_end(lua, -1);
    signal_new(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -4, name);
}

static int read_signal(lua_State *lua, const ApiMember *member) {
    Scripts *scripts = scripts_of(lua);
    const Instance *instance = world_instance(scripts->world, ((const InstanceObject *)lua_touserdata(lua, 1))->id);
    if (!instance) {
        signal_new(lua);
        signal_end(lua, -1);
        return 1;
    }
    push_signals(lua, instance);
    if (lua_getfield(lua, -1, member->name) != LUA_TNIL) return 1;
    if (member->call) member->call(lua);
    push_renewed_signal(lua, instance, member->name);
    return 1;
}

static int index_instance(lua_State *lua) {
    lua_pushvalue(lua, 2);
    switch (lua_rawget(lua, lua_upvalueindex(1))) {
    case LUA_TFUNCTION: return 1;
    case LUA_TLIGHTUSERDATA: return read_property(lua, lua_touserdata(lua, -1));
    case LUA_TUSERDATA: {
        const ApiMember *member = ((const MemberBox *)lua_touserdata(lua, -1))->member;
        return member->kind == API_SIGNAL ? read_signal(lua, member) : member->call(lua);
    }
    default: refuse_member(lua);
    }
}

static int assign_instance(lua_State *lua) {
    lua_pushvalue(lua, 2);
    int found = lua_rawget(lua, lua_upvalueindex(1));
    if (found == LUA_TNIL) refuse_member(lua);
    if (found == LUA_TLIGHTUSERDATA) {
        const Property *property = lua_touserdata(lua, -1);
        write_property(lua, check_instance(lua, 1, &instance_class), property, 3);
        return 0;
    }
    const ApiMember *member = found == LUA_TUSERDATA ? ((const MemberBox *)lua_touserdata(lua, -1))->member : NULL;
    if (!member || !member->set)
        sandbox_raise(lua, "%s.%s: it can only be read", name_of(lua, 1), lua_tostring(lua, 2));
    return member->set(lua);
}

static int instance_to_text(lua_State *lua) { return push_value(lua, value_string(name_of(lua, 1))); }

const ApiType *api_among(const ClassApi *const *apis, const Class *class) {
    for (; *apis; apis++)
        if ((*apis)->class == class) return &(*apis)->type;
    return NULL;
}

static void add_members(lua_State *lua, const Class *class) {
    if (class->base) add_members(lua, class->base);
    for (uint32_t i = 0; i < class->property_count; i++) {
        lua_pushlightuserdata(lua, (void *)&class->properties[i]);
        lua_setfield(lua, -2, class->properties[i].name);
    }
    const ApiType *api = api_among(scripts_of(lua)->end->class_apis, class);
    if (api) api_add_members(lua, api);
}

void objects_install(lua_State *lua) {
    const luaL_Reg metamethods[] = {
        {"__index", index_instance}, {"__newindex", assign_instance}, {"__tostring", instance_to_text}, {NULL, NULL}};
    for (const Class *const *class = world_classes; *class; class ++) {
        if ((*class)->flags & CLASS_ABSTRACT) continue;
        api_new_metatable(lua, (*class)->name);
        lua_newtable(lua);
        add_members(lua, *class);
        luaL_setfuncs(lua, metamethods, 1);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, *class);
    }
}

bool push_heard_signal(Scripts *scripts, const Instance *instance, const char *name) {
    if (!instance || instance->destroyed || !record_at(scripts, instance->id.index)) return false;
    const Record *record = record_of(scripts, instance);
    if (!record->has_signals) return false;
    lua_State *lua = scripts->sandbox->main;
    if (!lua_checkstack(lua, LUA_MINSTACK)) return false;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, record->object);
    lua_getiuservalue(lua, -1, 1);
    bool heard = lua_getfield(lua, -1, name) != LUA_TNIL && signal_prepare(lua, -1);
    lua_replace(lua, -3);
    lua_pop(lua, heard ? 1 : 2);
    return heard;
}

void object_retire(Scripts *scripts, const Instance *instance) {
    if (!record_at(scripts, instance->id.index)) return;
    Record record = *record_of(scripts, instance);
    *record_of(scripts, instance) = (Record){0};
    sandbox_hold(scripts->sandbox, scripts->sandbox->groups.items[record.holder], -(ptrdiff_t)record.bytes);
    if (!record.object) return;
    lua_State *lua = scripts->sandbox->main;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, record.object);
    if (lua_getiuservalue(lua, -1, 1) == LUA_TTABLE)
        for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) signal_end(lua, -1);
    lua_pop(lua, 1);
    lua_pushstring(lua, instance->name);
    lua_setiuservalue(lua, -2, 1);
    lua_pop(lua, 1);
    luaL_unref(lua, LUA_REGISTRYINDEX, record.object);
}
