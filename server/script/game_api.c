/* The server's members of `game`. */
#include "server/script/host.h"

#include <string.h>

static int get_stepped(lua_State *lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, scripts_of(lua)->server->stepped);
    return 1;
}

static int get_closing(lua_State *lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, scripts_of(lua)->server->closing);
    return 1;
}

void scripts_close(Scripts *scripts, const char *cause) {
    if (scripts->server->closers) return;
    lua_State *lua = scripts->sandbox->main;
    get_closing(lua);
    lua_pushstring(lua, cause);
    signal_fire_and_list(lua, 1);
    scripts->server->closers = luaL_ref(lua, LUA_REGISTRYINDEX);
    runtime_settle(scripts);
}

bool game_has_closed(Scripts *scripts) {
    if (!scripts->server->closers) return false;
    lua_State *lua = scripts->sandbox->main;
    int list = lua_gettop(lua) + 1;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, scripts->server->closers);
    bool waiting = false;
    for (lua_Integer i = 1; !waiting && lua_rawgeti(lua, list, i) == LUA_TTHREAD; i++, lua_pop(lua, 1))
        waiting = thread_may_go_on(scripts, lua_tothread(lua, -1));
    lua_settop(lua, list - 1);
    return !waiting;
}

static int get_allocated(lua_State *lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, scripts_of(lua)->server->allocated);
    return 1;
}

/* Pushes a table of at most `count` pairs, and returns where they ended. */
static const char *push_pairs(lua_State *lua, const char *key, const char *end, uint32_t count) {
    lua_newtable(lua);
    for (; count && key + strlen(key) + 1 < end; count--) {
        const char *value = key + strlen(key) + 1;
        lua_pushstring(lua, value);
        lua_setfield(lua, -2, key);
        key = value + strlen(value);
        if (key < end) key++;
    }
    return key;
}

/* A new table each time, so that no script changes what another reads. */
static int get_allocation(lua_State *lua) {
    const ServerScripts *server = scripts_of(lua)->server;
    if (!server->allocation) return push_value(lua, VALUE_NIL);
    size_t size;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, server->allocation);
    const char *text = lua_tolstring(lua, -1, &size), *end = text + size;
    lua_pop(lua, 1);
    sandbox_charge(lua, WORK_CALL + size);
    lua_newtable(lua);
    text = push_pairs(lua, text, end, server->label_count);
    lua_setfield(lua, -2, "labels");
    push_pairs(lua, text, end, UINT32_MAX);
    lua_setfield(lua, -2, "annotations");
    return 1;
}

void scripts_allocated(Scripts *scripts, const char *text, uint32_t size, uint32_t label_count) {
    if (scripts->server->allocation) return;
    lua_State *lua = scripts->sandbox->main;
    lua_pushlstring(lua, text, size);
    scripts->server->allocation = luaL_ref(lua, LUA_REGISTRYINDEX);
    scripts->server->label_count = label_count;
    get_allocated(lua);
    signal_fire(lua, get_allocation(lua));
    runtime_settle(scripts);
}

void scripts_advance_clock(Scripts *scripts, uint64_t clock_ms) {
    double *clock = &scripts->server->clock_ms;
    *clock = clock_ms ? fmin((double)clock_ms, 0x1p53) : *clock + 1000.0 / TICKS_PER_SECOND;
}

static int now(lua_State *lua) {
    return push_exact_value(lua, value_number(round(scripts_of(lua)->server->clock_ms) / 1000));
}

static int get_resumed(lua_State *lua) { return push_value(lua, value_bool(world_of(lua)->resumed)); }

static int shut_down(lua_State *lua) {
    sandbox_charge(lua, WORK_CALL);
    scripts_of(lua)->server->shutdown = true;
    return 0;
}

static const ApiMember game_members[] = {
    GETTER("resumed", get_resumed, "boolean", "Whether the world came from a save, with all that scripts had built."),
    GETTER("allocation", get_allocation, "{ labels: table<string, string>, annotations: table<string, string> }?",
           "What `allocated` fired with; nil until then."),
    METHOD("now", now, "", "number", "The wall clock at the start of this tick, in seconds since 1970."),
    METHOD("tween", tween_start,
           "instance: Instance, options: {seconds?: number, easing?: string, repeats?: number, reverses?: boolean}, "
           "goals: table",
           "Tween", "Moves numbers, vectors, CFrames and colours to their goals."),
    GETTER("camera", refuse_local_only, "Camera", "In a LocalScript: the player's view."),
    OWN_SIGNAL("frame", refuse_local_only, "dt: number", "In a LocalScript: before each frame is drawn."),
    METHOD("shutdown", shut_down, "", NULL, "Ends the match after this tick."),
    OWN_SIGNAL("stepped", get_stepped, "dt: number", "Before each step."),
    OWN_SIGNAL("allocated", get_allocated,
               "allocation: { labels: table<string, string>, annotations: table<string, string> }",
               "Agones has given this server to a match. It fires once, with the `labels` and `annotations`."),
    OWN_SIGNAL("closing", get_closing, "cause: string",
               "The server has begun to shut down. Players stay until the handlers have ended, or time is up."),
};

const ApiType game_api = {"Game", TAG_GAME, MEMBERS(game_members), .doc = "The running match: the global `game`.",
                          .shared = &shared_game_api};
