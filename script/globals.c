/* The globals, and `game`. */
#include "script/bindings.h"
#include "world/character/character.h"

static int get_tick(lua_State *lua) { return push_value(lua, value_integer((int64_t)world_of(lua)->tick)); }

static int get_time(lua_State *lua) {
    return push_exact_value(
        lua, value_number((double)(world_of(lua)->earlier_ticks + world_of(lua)->tick) / TICKS_PER_SECOND));
}

static int get_is_server(lua_State *lua) { return push_bool(lua, scripts_of(lua)->server); }

static const ApiMember game_members[] = {
    METHOD("bindToSimulation", module_bind_to_simulation, "step: fun(dt: number)", "Connection",
           "In a `shared` ModuleScript: calls `step(dt)` before each step, on the server and in predicting clients."),
    GETTER("isServer", get_is_server, "boolean", "False in a LocalScript, and where a client runs a shared module."),
    GETTER("tick", get_tick, "integer", "The number of steps taken since the server started."),
    GETTER("time", get_time, "number", "Seconds simulated. On the server it goes on from a save."),
};

const ApiType shared_game_api = {"Game", TAG_GAME, MEMBERS(game_members)};

static int get_workspace(lua_State *lua) { return push_instance(lua, world_of(lua)->workspace); }
static int get_storage(lua_State *lua) { return push_instance(lua, world_of(lua)->storage); }
static int get_players(lua_State *lua) { return push_instance(lua, scripts_of(lua)->players); }

static int get_starter(lua_State *lua) { return push_instance(lua, (Instance *)world_starter_player(world_of(lua))); }

static int make_game(lua_State *lua) {
    api_new(lua, TAG_GAME, sizeof(uint32_t), 0);
    return 1;
}

/* Those without a function are made by the sandbox, or for each script. */
static const ApiMember global_members[] = {
    CONSTANT("workspace", get_workspace, "Workspace", "All that is simulated."),
    CONSTANT("storage", get_storage, "Storage", "Templates and modules."),
    CONSTANT("script", NULL, "LuaSource", "The script or module that this code came from."),
    CONSTANT("input", NULL, "Input", "In a LocalScript: what the player holds."),
    CONSTANT("game", make_game, "Game", "The running match."),
    CONSTANT("Players", get_players, "Players", "Who is playing."),
    CONSTANT("StarterPlayer", get_starter, "StarterPlayer", "What each new character starts with."),
    FUNCTION(
        "require", module_require, "module: ModuleScript|string", "any",
        "The value that the module returns. A string is its path under `storage`, or a file: `lib.x` for `lib/x.lua`."),
    FUNCTION("print", NULL, "...: any", NULL, "Writes a line to the log, with tabs between the values."),
    FUNCTION("warn", NULL, "...: any", NULL, "Writes a warning to the log, with nothing between the values."),
};

const ApiType globals_api = {"_G", TAG_NONE, MEMBERS(global_members), .doc = "Each script has its own globals."};
