/* The functions of `math` whose stock versions differ between runs or machines. */
#include "base/maths.h"
#include "script/sandbox/library.h"
#include "script/sandbox/spatial.h"

#include <math.h>

/* Lua's `^` calls the C library's pow, whose last bit differs between machines. A program that defines the
 * symbol itself gives Lua this one instead. */
double pow(double x, double y) { return maths_pow(x, y); }

static double argument(lua_State *lua, int index) { return luaL_checknumber(lua, index); }

static int result(lua_State *lua, double number) {
    sandbox_charge(lua, WORK_CALL);
    lua_pushnumber(lua, number);
    return 1;
}

static int sine(lua_State *lua) { return result(lua, maths_sin(argument(lua, 1))); }
static int cosine(lua_State *lua) { return result(lua, maths_cos(argument(lua, 1))); }
static int tangent(lua_State *lua) { return result(lua, maths_sin(argument(lua, 1)) / maths_cos(argument(lua, 1))); }
static int arc_sine(lua_State *lua) { return result(lua, maths_asin(argument(lua, 1))); }
static int arc_cosine(lua_State *lua) { return result(lua, maths_acos(argument(lua, 1))); }
static int arc_tangent(lua_State *lua) { return result(lua, maths_atan2(argument(lua, 1), luaL_optnumber(lua, 2, 1))); }
static int exponential(lua_State *lua) { return result(lua, maths_exp(argument(lua, 1))); }
static int power(lua_State *lua) { return result(lua, maths_pow(argument(lua, 1), argument(lua, 2))); }

static int logarithm(lua_State *lua) {
    double x = argument(lua, 1);
    if (lua_isnoneornil(lua, 2)) return result(lua, maths_log(x));
    double base = argument(lua, 2), exponent = maths_log(x) / maths_log(base), whole = round(exponent);
    /* So that the logarithm of 1000 to base 10 is 3, not just under it. */
    return result(lua, fabs(exponent - whole) < 1e-14 * fabs(whole) ? whole : exponent);
}

static int random_number(lua_State *lua) {
    Random *random = &sandbox_of(lua)->actor->random;
    int count = lua_gettop(lua);
    if (count == 0) return result(lua, random_unit(random));
    if (count > 2) sandbox_raise(lua, "wrong number of arguments");
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1, high = luaL_checkinteger(lua, count);
    bool all_bits = count == 1 && high == 0;
    luaL_argcheck(lua, all_bits || low <= high, count, "interval is empty");
    uint64_t span = (uint64_t)high - (uint64_t)low, mask = span, drawn;
    for (int shift = 1; shift < 64; shift *= 2) mask |= mask >> shift;
    do drawn = random_bits(random) & mask;
    while (drawn > span);
    drawn += (uint64_t)low;
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

/* Without a seed the stock function reads the clock; this one leaves the sequence as it is. */
static int seed_random(lua_State *lua) {
    if (lua_isnone(lua, 1)) return 0;
    double seed = argument(lua, 1);
    sandbox_of(lua)->actor->random.state = hash_bytes((uint64_t)lua_tointeger(lua, 1), &seed, sizeof seed);
    return 0;
}

static int clamp(lua_State *lua) {
    double x = argument(lua, 1), low = argument(lua, 2), high = argument(lua, 3);
    lua_pushvalue(lua, x < low ? 2 : x > high ? 3 : 1);
    return 1;
}

/* One step of a critically damped spring with ω = 2 / smoothTime, solved exactly, so the frame rate does not matter:
 * x(t) = (x₀ + (v₀ + ω·x₀)·t)·e^(−ω·t), with x measured from the goal. */
static void damp(double *value, double *velocity, double goal, double rate, double seconds) {
    double offset = *value - goal, growth = *velocity + rate * offset, kept = maths_exp(-rate * seconds);
    *value = goal + (offset + growth * seconds) * kept;
    *velocity = (*velocity - rate * growth * seconds) * kept;
}

static int smooth_damp(lua_State *lua) {
    double smooth_time = api_check_finite(lua, 4), seconds = api_check_finite(lua, 5);
    luaL_argcheck(lua, smooth_time >= 0, 4, "expected 0 or more");
    luaL_argcheck(lua, seconds >= 0, 5, "expected 0 or more");
    sandbox_charge(lua, 3 * WORK_CALL);
    double rate = 2 / fmax(smooth_time, 1e-6);
    if (!api_test(lua, 1, TAG_VECTOR)) {
        double value = api_check_finite(lua, 1), velocity = api_check_finite(lua, 3);
        damp(&value, &velocity, api_check_finite(lua, 2), rate, seconds);
        lua_pushnumber(lua, value);
        lua_pushnumber(lua, velocity);
        return 2;
    }
    Vec3 from = check_vector(lua, 1), goal = check_vector(lua, 2), speed = check_vector(lua, 3);
    double value[3] = {from.x, from.y, from.z}, velocity[3] = {speed.x, speed.y, speed.z};
    for (int i = 0; i < 3; i++) damp(&value[i], &velocity[i], vec3_at(goal, i), rate, seconds);
    push_vector(lua, vec3((float)value[0], (float)value[1], (float)value[2]));
    return 1 + push_vector(lua, vec3((float)velocity[0], (float)velocity[1], (float)velocity[2]));
}

const luaL_Reg math_functions[] = {
    {"sin", sine},
    {"cos", cosine},
    {"tan", tangent},
    {"asin", arc_sine},
    {"acos", arc_cosine},
    {"atan", arc_tangent},
    {"exp", exponential},
    {"log", logarithm},
    {"random", random_number},
    {"randomseed", seed_random},
    {NULL, NULL},
};

static const ApiMember math_members[] = {
    FUNCTION("pow", power, "base: number, exponent: number", "number", "The same as `^`."),
    FUNCTION("clamp", clamp, "x: number, low: number, high: number", "number", "The nearest number within the range."),
    FUNCTION("smoothDamp", smooth_damp,
             "value: number|Vector3, goal: number|Vector3, velocity: number|Vector3, smoothTime: number, dt: number",
             "any, any",
             "The value and its velocity `dt` later, on a spring that lags a moving goal by `smoothTime` and does not "
             "swing."),
};

const ApiType math_api = {"math", TAG_NONE, MEMBERS(math_members), .doc = "Additions to Lua's own."};
