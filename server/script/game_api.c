/* The server's members of `game`. */
#include "server/script/host.h"

static int get_stepped(lua_State *lua) {
    lua_rawgeti(lua, LUA_REGISTRYINDEX, scripts_of(lua)->server->stepped);
    return 1;
}

static int shut_down(lua_State *lua) {
    sandbox_charge(lua, WORK_CALL);
    scripts_of(lua)->server->shutdown = true;
    return 0;
}

static const ApiMember game_members[] = {
    METHOD("tween", tween_start, "instance: Instance, options: table, goals: table", "Tween",
           "Moves numbers, vectors, CFrames and colours to their goals. Options: `seconds`, `easing`, `repeats`, "
           "`reverses`."),
    METHOD("shutdown", shut_down, "", NULL, "Ends the match after this tick."),
    OWN_SIGNAL("stepped", get_stepped, "dt: number", "Before each step."),
};

const ApiType game_api = {"Game", TAG_GAME, MEMBERS(game_members), .doc = "The running match: the global `game`.",
                          .shared = &shared_game_api};
