/* The global `test`. */
#include "script/sandbox/library.h"
#include "server/testing/test.h"
#include "server/testing/test_run.h"

enum { MAX_COMPARED_DEPTH = 32, DEFAULT_WAIT_SECONDS = 10 };

static bool are_equal(lua_State *lua, int a, int b, int depth);

/* Whether each value of the first table is equal to that under the same key of the second. */
static bool is_within(lua_State *lua, int a, int b, int depth) {
    int top = lua_gettop(lua);
    bool within = true;
    for (lua_pushnil(lua); within && lua_next(lua, a); lua_settop(lua, top + 1)) {
        lua_pushvalue(lua, top + 1);
        lua_rawget(lua, b);
        within = are_equal(lua, top + 2, top + 3, depth + 1);
    }
    lua_settop(lua, top);
    return within;
}

static bool has_no_more_keys(lua_State *lua, int a, int b) {
    int top = lua_gettop(lua);
    bool found = true;
    for (lua_pushnil(lua); found && lua_next(lua, b); lua_settop(lua, top + 1)) {
        sandbox_charge(lua, WORK_CALL);
        lua_pushvalue(lua, top + 1);
        found = lua_rawget(lua, a) != LUA_TNIL;
    }
    lua_settop(lua, top);
    return found;
}

static bool are_equal(lua_State *lua, int a, int b, int depth) {
    sandbox_charge(lua, WORK_CALL);
    if (lua_compare(lua, a, b, LUA_OPEQ)) return true;
    if (!lua_istable(lua, a) || !lua_istable(lua, b)) return false;
    if (depth == MAX_COMPARED_DEPTH) sandbox_raise(lua, "tables are compared at most %d deep", MAX_COMPARED_DEPTH);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    return is_within(lua, a, b, depth) && has_no_more_keys(lua, a, b);
}

static const char *push_shown(lua_State *lua, int index) {
    if (lua_type(lua, index) == LUA_TSTRING) return lua_pushfstring(lua, "\"%s\"", lua_tostring(lua, index));
    lua_pushliteral(lua, "");
    library_show(lua, index);
    return lua_tostring(lua, -1);
}

static int expect_equal(lua_State *lua) {
    lua_settop(lua, 2);
    if (are_equal(lua, 1, 2, 0)) return 0;
    const char *expected = push_shown(lua, 2);
    sandbox_raise(lua, "expected %.450s, found %.450s", expected, push_shown(lua, 1));
}

static int expect_near(lua_State *lua) {
    double tolerance = api_check_finite(lua, 3), distance;
    if (lua_type(lua, 2) == LUA_TNUMBER)
        distance = fabs(api_check_finite(lua, 1) - api_check_finite(lua, 2));
    else
        distance = vec3_distance(check_finite_vector(lua, 1), check_finite_vector(lua, 2));
    if (distance <= tolerance) return 0;
    const char *expected = push_shown(lua, 2);
    sandbox_raise(lua, "expected %s within %g, found %s", expected, tolerance, push_shown(lua, 1));
}

static int judge_failure(lua_State *lua, int status, lua_KContext context) {
    (void)context;
    sandbox_charge(lua, WORK_CALL); /* it raises again if the script was stopped */
    if (status == LUA_OK || status == LUA_YIELD) sandbox_raise(lua, "expected an error, and there was none");
    const char *text = api_to_text(lua, -1, NULL), *wanted = lua_tostring(lua, 2);
    if (!strstr(text, wanted)) sandbox_raise(lua, "expected an error with \"%.200s\", found: %.600s", wanted, text);
    return 0;
}

static int expect_failure(lua_State *lua) {
    if (!lua_isfunction(lua, 1)) api_refuse_argument(lua, 1, "a function");
    api_check_text(lua, 2);
    lua_settop(lua, 2);
    lua_pushvalue(lua, 1);
    return judge_failure(lua, lua_pcallk(lua, 0, 0, 0, 0, judge_failure), 0);
}

/* The stack holds the condition, the seconds and the last tick. */
static int poll_condition(lua_State *lua, int status, lua_KContext context) {
    (void)status, (void)context;
    lua_settop(lua, 3);
    lua_pushvalue(lua, 1);
    lua_call(lua, 0, 1);
    if (lua_toboolean(lua, -1)) return 1;
    if ((double)world_of(lua)->tick < lua_tonumber(lua, 3)) return task_sleep(lua, poll_condition);
    sandbox_raise(lua, "the condition was not met within %g s", lua_tonumber(lua, 2));
}

static int wait_until(lua_State *lua) {
    if (!lua_isfunction(lua, 1)) api_refuse_argument(lua, 1, "a function");
    double seconds = lua_isnoneornil(lua, 2) ? DEFAULT_WAIT_SECONDS : api_check_finite(lua, 2);
    lua_settop(lua, 1);
    lua_pushnumber(lua, seconds);
    lua_pushnumber(lua, (double)world_of(lua)->tick + seconds * TICKS_PER_SECOND);
    return poll_condition(lua, LUA_OK, 0);
}

static int set_clock(lua_State *lua) {
    double seconds = api_check_finite(lua, 1);
    luaL_argcheck(lua, seconds >= 1 && seconds <= 1e11, 1, "expected seconds since 1970");
    scripts_advance_clock(scripts_of(lua), (uint64_t)round(1000 * seconds));
    return 0;
}

static int set_timeout(lua_State *lua) {
    double seconds = api_check_finite(lua, 1);
    luaL_argcheck(lua, seconds > 0 && seconds <= TEST_LONGEST_SECONDS, 1, "expected more than 0 s, and at most a day");
    test_of(lua)->last_tick = (uint64_t)ceil(seconds * TICKS_PER_SECOND);
    return 0;
}

static const ApiMember members[] = {
    FUNCTION("join", client_join,
             "name: string, options?: {userId?: integer, data?: table, claims?: table, position?: Vector3}",
             "TestClient",
             "Sleeps until that player is in the game. A refusal is an error. `data` replaces what is stored for them. "
             "Without a `userId`, a name is the same user at each join."),
    FUNCTION("equal", expect_equal, "found: any, expected: any", NULL,
             "An error unless they are equal. Tables are compared by what they hold."),
    FUNCTION("near", expect_near, "found: number|Vector3, expected: number|Vector3, tolerance: number", NULL,
             "An error if they are further apart than that."),
    FUNCTION("fails", expect_failure, "work: function, text: string", NULL,
             "An error unless the function raises one that holds the text."),
    FUNCTION("waitUntil", wait_until, "condition: function, seconds?: number", "any",
             "Sleeps until the function returns a true value, and returns that. After 10 s, or `seconds`, it is an "
             "error."),
    FUNCTION("stubHttp", http_stubs_add,
             "url: string, response?: {status?: integer, headers?: table<string, string>, body?: string, seconds?: "
             "number}",
             NULL, "Answers each request whose URL begins so, after `seconds`. The newest stub counts."),
    FUNCTION("httpRequests", http_stubs_take_requests, "",
             "{method: string, url: string, headers: table<string, string>, body: string}[]",
             "Those that scripts have made since this was last asked, up to the last tick."),
    FUNCTION("setClock", set_clock, "seconds: number", NULL, "Sets `game:now()`, which goes on from there."),
    FUNCTION("setTimeout", set_timeout, "seconds: number", NULL, "The game time by which this test must have ended."),
};

const ApiType test_api = {"test", TAG_NONE, MEMBERS(members), .doc = "Only under `tumble test`."};
