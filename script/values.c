/* Between the world's values and Lua's. */
#include "base/color.h"
#include "base/utf8.h"
#include "script/bindings.h"

#include <string.h>

enum { LIST_MAX_ITEMS = 1 << 24 };
#define LARGEST_ARGUMENT 1e15f

static int push_numbers(lua_State *lua, const float *numbers, uint32_t count) {
    sandbox_charge(lua, WORK_CALL + WORK_VISIT * (uint64_t)count);
    lua_createtable(lua, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        push_float(lua, numbers[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int push_strings(lua_State *lua, StringList list) {
    sandbox_charge(lua, WORK_CALL + WORK_VISIT * (uint64_t)list.count);
    lua_createtable(lua, (int)list.count, 0);
    for (uint32_t i = 0; i < list.count; i++) {
        lua_pushstring(lua, list.items[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

/* The registry holds the object until its instance is collected, so that one instance is one value. */
int push_instance(lua_State *lua, const Instance *instance) {
    if (!instance) return lua_pushnil(lua), 1;
    int known = record_of(scripts_of(lua), instance)->object;
    if (known) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, known);
        return 1;
    }
    luaL_checkstack(lua, 8, NULL);
    InstanceObject *object = api_new(lua, TAG_INSTANCE, sizeof *object, 1);
    object->id = instance->id;
    object->class = instance->class;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, instance->class);
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, -1);
    int reference = luaL_ref(lua, LUA_REGISTRYINDEX);
    record_of(scripts_of(lua), instance)->object = reference;
    return 1;
}

void append_instance(lua_State *lua, const Instance *instance, lua_Integer *count) {
    sandbox_charge(lua, WORK_CALL);
    push_instance(lua, instance);
    lua_rawseti(lua, -2, ++*count);
}

int push_value(lua_State *lua, Value value) {
    switch (value.type) {
    case TYPE_NIL: lua_pushnil(lua); break;
    case TYPE_BOOL: lua_pushboolean(lua, value.boolean); break;
    case TYPE_INTEGER: lua_pushinteger(lua, value.integer); break;
    case TYPE_NUMBER: return push_float(lua, (float)value.number);
    case TYPE_STRING: lua_pushstring(lua, value.string); break;
    case TYPE_VECTOR: return push_vector(lua, value.vector);
    case TYPE_QUAT:
        return push_numbers(lua, (const float[]){value.quat.x, value.quat.y, value.quat.z, value.quat.w}, 4);
    case TYPE_POSE: return push_pose(lua, value.pose);
    case TYPE_COLOR: return push_color(lua, value.color);
    case TYPE_REFERENCE: return push_instance(lua, world_instance(world_of(lua), value.reference));
    case TYPE_NUMBERS: return push_numbers(lua, value.numbers.items, value.numbers.count);
    case TYPE_STRINGS: return push_strings(lua, value.strings);
    }
    return 1;
}

int push_exact_value(lua_State *lua, Value value) {
    if (value.type != TYPE_NUMBER) return push_value(lua, value);
    lua_pushnumber(lua, value.number);
    return 1;
}

static bool read_text(lua_State *lua, int index, const char **text, Error *err) {
    size_t length;
    *text = lua_tolstring(lua, index, &length);
    sandbox_charge(lua, length / 2);
    return (strlen(*text) == length && utf8_is_valid(*text)) || fail(err, "expected UTF-8 text without a zero byte");
}

static bool read_list(lua_State *lua, int index, ValueType wanted, Value *value, Error *err) {
    size_t count = lua_rawlen(lua, index);
    bool of_strings = wanted == TYPE_STRINGS;
    if (count > LIST_MAX_ITEMS) return fail(err, "a list has at most %d items", LIST_MAX_ITEMS);
    if (wanted == TYPE_QUAT && count != 4) return fail(err, "expected a quaternion {x, y, z, w}");
    sandbox_charge(lua, WORK_VISIT * count);
    void *items = lua_newuserdatauv(lua, count * (of_strings ? sizeof(char *) : sizeof(float)), 0);
    float *numbers = items;
    for (size_t i = 0; i < count; i++) {
        if (lua_rawgeti(lua, index, (lua_Integer)i + 1) != (of_strings ? LUA_TSTRING : LUA_TNUMBER))
            return fail(err, "expected %s, but item %zu is %s", value_type_name(wanted), i + 1, api_describe(lua, -1));
        if (!of_strings)
            numbers[i] = (float)lua_tonumber(lua, -1);
        else if (!read_text(lua, -1, (const char **)items + i, err))
            return false;
        lua_pop(lua, 1);
    }
    *value = of_strings               ? (Value){TYPE_STRINGS, .strings = {items, (uint32_t)count}}
             : wanted == TYPE_NUMBERS ? (Value){TYPE_NUMBERS, .numbers = {numbers, (uint32_t)count}}
                                      : value_quat((Quat){numbers[0], numbers[1], numbers[2], numbers[3]});
    return true;
}

static bool read_object(const void *object, ValueType wanted, Value *value) {
    const PoseObject *pose = object;
    switch (*(const uint32_t *)object) {
    case TAG_VECTOR: *value = value_vector(((const VectorObject *)object)->value); return true;
    case TAG_COLOR: *value = value_color(color_pack(((const VectorObject *)object)->value)); return true;
    case TAG_INSTANCE: *value = value_reference(((const InstanceObject *)object)->id); return true;
    case TAG_CFRAME:
        *value = wanted == TYPE_QUAT ? value_quat(pose->value.orientation) : value_pose(pose->value);
        return true;
    default: return false;
    }
}

bool read_value(lua_State *lua, int index, ValueType wanted, Value *value, Error *err) {
    index = lua_absindex(lua, index);
    switch (lua_type(lua, index)) {
    case LUA_TNONE:
    case LUA_TNIL: *value = VALUE_NIL; return true;
    case LUA_TBOOLEAN: *value = value_bool(lua_toboolean(lua, index)); return true;
    case LUA_TNUMBER:
        *value = lua_isinteger(lua, index) ? value_integer(lua_tointeger(lua, index))
                                           : value_number(lua_tonumber(lua, index));
        return true;
    case LUA_TSTRING:
        *value = wanted == TYPE_COLOR ? value_color(0) : value_string("");
        if (wanted != TYPE_COLOR) return read_text(lua, index, &value->string, err);
        return color_parse(api_check_text(lua, index), &value->color) ||
               fail(err, "expected a Color3 or a string such as \"#ff8800\"");
    case LUA_TUSERDATA:
        if (read_object(lua_touserdata(lua, index), wanted, value)) return true;
        break;
    case LUA_TTABLE:
        if (wanted == TYPE_QUAT || wanted == TYPE_NUMBERS || wanted == TYPE_STRINGS)
            return read_list(lua, index, wanted, value, err);
        break;
    default: break;
    }
    const char *expected = wanted == TYPE_NIL      ? "a boolean, number, string, Vector3, CFrame, Color3 or instance"
                           : wanted == TYPE_VECTOR ? "a Vector3"
                                                   : value_type_name(wanted);
    return fail(err, "expected %s, found %s", expected, api_describe(lua, index));
}

Vec3 check_finite_vector(lua_State *lua, int index) {
    Vec3 vector = check_vector(lua, index);
    luaL_argcheck(lua, vec3_is_finite(vector), index, "expected finite numbers, found NaN or infinity");
    luaL_argcheck(lua, vec3_greatest(vec3_abs(vector)) <= LARGEST_ARGUMENT, index, "it is too large");
    return vector;
}

Pose check_place(lua_State *lua, int index, Quat orientation) {
    const VectorObject *point = api_test(lua, index, TAG_VECTOR);
    Pose pose = point ? (Pose){point->value, orientation}
                      : ((const PoseObject *)api_check(lua, index, TAG_CFRAME, "a CFrame or a Vector3"))->value;
    luaL_argcheck(lua, value_is_finite(value_pose(pose)), index, "expected finite numbers, found NaN or infinity");
    Vec3 limit = vec3_splat(PART_MAX_COORDINATE);
    pose.position = vec3_max(vec3_min(pose.position, limit), vec3_neg(limit));
    return pose;
}

Value typed_option(lua_State *lua, int index, const char *name, Value fallback) {
    if (!api_push_option(lua, index, name)) return fallback;
    Value value;
    Error err;
    if (!read_value(lua, -1, fallback.type, &value, &err)) sandbox_raise(lua, "%s: %s", name, err.text);
    if (value.type != fallback.type)
        sandbox_raise(lua, "%s: expected %s, found %s", name, value_type_name(fallback.type),
                      value_type_name(value.type));
    return value;
}

int push_fields(lua_State *lua, const Attribute *fields, size_t count) {
    lua_createtable(lua, 0, (int)count);
    for (size_t i = 0; i < count; i++) {
        push_value(lua, fields[i].value);
        lua_setfield(lua, -2, fields[i].name);
    }
    return 1;
}
