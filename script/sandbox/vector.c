#include "script/sandbox/spatial.h"

int push_vector(lua_State *lua, Vec3 vector) {
    sandbox_charge(lua, WORK_CALL);
    ((VectorObject *)api_new(lua, TAG_VECTOR, sizeof(VectorObject), 0))->value = vector;
    return 1;
}

static double shortened(float number) {
    double thousandths = rint(number * 1e3) / 1e3;
    if ((float)thousandths == number) return thousandths;
    double millionths = rint(number * 1e6) / 1e6;
    return (float)millionths == number ? millionths : number;
}

int push_float(lua_State *lua, float number) {
    lua_pushnumber(lua, shortened(number) + 0.0); /* never -0 */
    return 1;
}

int push_floats_as_text(lua_State *lua, const float *numbers, int count) {
    sandbox_charge(lua, 4 * WORK_CALL * (uint64_t)count);
    char text[256];
    int used = 0;
    for (int i = 0; i < count; i++)
        used += snprintf(text + used, sizeof text - (size_t)used, "%s%.7g", i ? ", " : "", numbers[i] + 0.0);
    lua_pushstring(lua, text);
    return 1;
}

Vec3 check_components(lua_State *lua, int first) {
    float x = (float)luaL_optnumber(lua, first, 0), y = (float)luaL_optnumber(lua, first + 1, 0);
    return vec3(x, y, (float)luaL_optnumber(lua, first + 2, 0));
}

static Vec3 self(lua_State *lua) { return check_vector(lua, 1); }
static Vec3 other(lua_State *lua) { return check_vector(lua, 2); }

static Vec3 factor(lua_State *lua, int index) {
    if (lua_type(lua, index) == LUA_TNUMBER) return vec3_splat((float)lua_tonumber(lua, index));
    return ((const VectorObject *)api_check(lua, index, TAG_VECTOR, "a number or a Vector3"))->value;
}

static int make(lua_State *lua) { return push_vector(lua, check_components(lua, 1)); }
static int make_zero(lua_State *lua) { return push_vector(lua, VEC3_ZERO); }
static int make_x_axis(lua_State *lua) { return push_vector(lua, vec3(1, 0, 0)); }
static int make_y_axis(lua_State *lua) { return push_vector(lua, vec3(0, 1, 0)); }
static int make_z_axis(lua_State *lua) { return push_vector(lua, vec3(0, 0, 1)); }
static int make_one(lua_State *lua) { return push_vector(lua, vec3_splat(1)); }
static int get_x(lua_State *lua) { return push_float(lua, self(lua).x); }
static int get_y(lua_State *lua) { return push_float(lua, self(lua).y); }
static int get_z(lua_State *lua) { return push_float(lua, self(lua).z); }
static int get_magnitude(lua_State *lua) { return push_float(lua, vec3_length(self(lua))); }
static int get_unit(lua_State *lua) { return push_vector(lua, vec3_unit(self(lua))); }
static int dot(lua_State *lua) { return push_float(lua, vec3_dot(self(lua), other(lua))); }
static int cross(lua_State *lua) { return push_vector(lua, vec3_cross(self(lua), other(lua))); }
static int distance_to(lua_State *lua) { return push_float(lua, vec3_distance(self(lua), other(lua))); }
static int add(lua_State *lua) { return push_vector(lua, vec3_add(self(lua), other(lua))); }
static int subtract(lua_State *lua) { return push_vector(lua, vec3_sub(self(lua), other(lua))); }
static int negate(lua_State *lua) { return push_vector(lua, vec3_neg(self(lua))); }
static int multiply(lua_State *lua) { return push_vector(lua, vec3_mul(factor(lua, 1), factor(lua, 2))); }

static int divide(lua_State *lua) {
    Vec3 a = factor(lua, 1), b = factor(lua, 2);
    return push_vector(lua, vec3(a.x / b.x, a.y / b.y, a.z / b.z));
}

static int lerp(lua_State *lua) {
    return push_vector(lua, vec3_lerp(self(lua), other(lua), (float)luaL_checknumber(lua, 3)));
}

static int equal(lua_State *lua) {
    lua_pushboolean(lua,
                    api_test(lua, 1, TAG_VECTOR) && api_test(lua, 2, TAG_VECTOR) && vec3_equal(self(lua), other(lua)));
    return 1;
}

static int to_text(lua_State *lua) {
    Vec3 v = self(lua);
    return push_floats_as_text(lua, (const float[]){v.x, v.y, v.z}, 3);
}

static const ApiMember vector_members[] = {
    FUNCTION("new", make, "x?: number, y?: number, z?: number", "Vector3", "What is left out is 0."),
    CONSTANT("zero", make_zero, "Vector3", "(0, 0, 0)."),
    CONSTANT("one", make_one, "Vector3", "(1, 1, 1)."),
    CONSTANT("xAxis", make_x_axis, "Vector3", "(1, 0, 0)."),
    CONSTANT("yAxis", make_y_axis, "Vector3", "(0, 1, 0)."),
    CONSTANT("zAxis", make_z_axis, "Vector3", "(0, 0, 1)."),
    GETTER("x", get_x, "number", "To the right."),
    GETTER("y", get_y, "number", "Up."),
    GETTER("z", get_z, "number", "Backward."),
    GETTER("magnitude", get_magnitude, "number", "Its length."),
    GETTER("unit", get_unit, "Vector3", "The same direction with length 1; zero for zero."),
    METHOD("dot", dot, "other: Vector3", "number", "The dot product."),
    METHOD("cross", cross, "other: Vector3", "Vector3", "The cross product."),
    METHOD("lerp", lerp, "goal: Vector3, share: number", "Vector3", "That share of the way to the goal."),
    METHOD("distanceTo", distance_to, "other: Vector3", "number", "The length of the difference."),
    OPERATOR("__add", add, "Vector3", "Vector3"),
    OPERATOR("__sub", subtract, "Vector3", "Vector3"),
    OPERATOR("__mul", multiply, "Vector3|number", "Vector3"),
    OPERATOR("__div", divide, "Vector3|number", "Vector3"),
    OPERATOR("__unm", negate, "", "Vector3"),
    OPERATOR("__eq", equal, NULL, NULL),
    OPERATOR("__tostring", to_text, NULL, NULL),
};

const ApiType vector_api = {"Vector3", TAG_VECTOR, MEMBERS(vector_members),
                            .doc = "A point or direction. It has `+`, `-`, `*`, `/` and `==`, and never changes."};
