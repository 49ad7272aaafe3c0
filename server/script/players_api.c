#include "server/script/host.h"

static void announce(Scripts *scripts, const Player *player, const char *signal) {
    lua_State *lua = scripts->sandbox->main;
    if (push_heard_signal(scripts, scripts->players->instance, signal))
        signal_fire(lua, push_instance(lua, &player->instance));
}

void scripts_player_added(Scripts *scripts, const Player *player) { announce(scripts, player, "playerAdded"); }
void scripts_player_removing(Scripts *scripts, const Player *player) { announce(scripts, player, "playerRemoving"); }

static int get_players(lua_State *lua) {
    const Instance *players = check_instance(lua, 1, &players_class);
    lua_Integer count = 0;
    lua_newtable(lua);
    world_each_child(world_of(lua), child, players) {
        sandbox_charge(lua, WORK_VISIT);
        if (child->class == &player_class) append_instance(lua, child, &count);
    }
    return 1;
}

static int kick(lua_State *lua) {
    Player *player = check_instance(lua, 1, &player_class);
    sandbox_charge(lua, WORK_WRITE);
    players_kick(scripts_of(lua)->players, player, lua_isnoneornil(lua, 2) ? "kicked" : api_check_text(lua, 2));
    return 0;
}

static const ApiMember players_members[] = {
    METHOD("getPlayers", get_players, "", "Player[]", "In the order that they joined in."),
    SIGNAL("playerAdded", "player: Player", "Someone has joined."),
    SIGNAL("playerRemoving", "player: Player", "Someone is leaving; the Player is destroyed right after."),
};

static const ApiMember player_members[] = {
    METHOD("kick", kick, "reason?: string", NULL, "Disconnects them at the end of the tick, and tells them why."),
};

const ClassApi players_api = {&players_class, {"Players", TAG_NONE, MEMBERS(players_members)}};
const ClassApi player_api = {&player_class, {"Player", TAG_NONE, MEMBERS(player_members)}};
